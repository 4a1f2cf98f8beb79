# GoogleTest checks the libraries from within. pytest compiles programs and runs the commands on them.

find_package(GTest CONFIG QUIET)
find_package(rapidcheck CONFIG QUIET)
limn_need(TESTS GTest_FOUND GoogleTest libgtest-dev gtest)
limn_need(TESTS rapidcheck_FOUND RapidCheck librapidcheck-dev rapidcheck)
limn_need(TESTS LIMN_BUILD_DISASSEMBLER "The disassembler" llvm-${llvm}-dev llvmdev)
if(LIMN_BUILD_MLIR AND NOT LIMN_SANITIZERS)
  find_program(LIMN_LIT NAMES lit.py lit HINTS ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)
  limn_need(TESTS LIMN_LIT lit llvm-${llvm}-tools lit)
endif()
limn_decide(TESTS "the tests")
# Debian's Python packages are for its own interpreter, which need not be the first on PATH.
find_program(LIMN_PYTHON python3 HINTS /usr/bin REQUIRED)

add_custom_target(thread_tests)

function(limn_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES" ${ARGN})
  limn_program(${name} ${test_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main)
  limn_compile_in_batches(${name})
  # Optimising a test takes far longer than running it.
  target_compile_options(${name} PRIVATE -O0 -g1)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  # RapidCheck would take a new seed each time.
  set_tests_properties(${name} PROPERTIES LABELS threads ENVIRONMENT RC_PARAMS=seed=1)
  add_dependencies(thread_tests ${name})
endfunction()

limn_test(base_test
  SOURCES base/containers_test.cpp base/decoded_text_test.cpp base/parallel_test.cpp base/text_test.cpp
  LIBRARIES limn_base_commands rapidcheck)
limn_test(symbolize_test
  SOURCES symbolize/demangle_test.cpp symbolize/symbolizer_test.cpp
  LIBRARIES limn_symbolize_llvm)

limn_test(trace_test
  SOURCES arch/processors_test.cpp debuginfo/locals_test.cpp query/session_test.cpp
          rundir/directory_test.cpp rundir/formats_test.cpp sim/crew_test.cpp
          sim/tasks_test.cpp trace/importers_test.cpp trace/core_formats_test.cpp trace/formats_test.cpp trace/store_test.cpp
  LIBRARIES limn_query rapidcheck)
# Linking the runner instead would have all of it built for the thread sanitizer.
target_sources(trace_test PRIVATE ../src/sim/grid/crew.cpp ../src/sim/grid/tasks.cpp)

limn_test(print_test
  SOURCES print/buffers_test.cpp
  LIBRARIES limn_print rapidcheck)
limn_test(debug_test
  SOURCES debug/backtrace_test.cpp debug/short_name_test.cpp dwarf/unwind_test.cpp
  LIBRARIES limn_debug)
# These tests look at their own code, as an optimiser leaves it.
target_compile_options(symbolize_test PRIVATE -O1)
target_compile_options(debug_test PRIVATE -O1)
if(LIMN_SANITIZERS)
  target_compile_definitions(debug_test PRIVATE WITH_SANITIZER)
endif()
set(plugins first_plugin second_plugin)
set(frame_sizes 24 88)
foreach(plugin room IN ZIP_LISTS plugins frame_sizes)
  add_library(${plugin} MODULE debug/plugin.cpp)
  target_compile_definitions(${plugin} PRIVATE PLUGIN_FUNCTION=${plugin} PLUGIN_ROOM=${room})
  string(TOUPPER ${plugin} macro)
  target_compile_definitions(debug_test PRIVATE ${macro}="$<TARGET_FILE:${plugin}>")
  add_dependencies(debug_test ${plugin})
endforeach()

set(selection "")
if(LIMN_SANITIZERS)
  set(selection --sanitized)
endif()
add_test(NAME commands COMMAND ${LIMN_PYTHON} -B -m pytest -q -n auto ${selection}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(commands PROPERTIES ENVIRONMENT LIMN_BUILD_DIR=${PROJECT_BINARY_DIR})

# Playwright drives the viewer's page in browsers. The server's answers are among the commands' tests.
if(LIMN_BUILD_VIEWER AND NOT LIMN_SANITIZERS)
  add_test(NAME page COMMAND npm run --silent test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
  set_tests_properties(page PROPERTIES ENVIRONMENT LIMN_BUILD_DIR=${PROJECT_BINARY_DIR})
endif()

if(LIMN_BUILD_MLIR AND NOT LIMN_SANITIZERS)
  add_test(NAME passes
           COMMAND ${LIMN_PYTHON} -B ${LIMN_LIT} -sv ${CMAKE_CURRENT_SOURCE_DIR}/mlir
                   -Dbuild=${PROJECT_BINARY_DIR} -Dtools=${LLVM_TOOLS_BINARY_DIR})
endif()
