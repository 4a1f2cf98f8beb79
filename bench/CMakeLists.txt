# The programs that scripts/bench times. They are built as users build theirs.

function(limn_benchmark name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  limn_configure(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${name} PRIVATE -O2 -g -fomit-frame-pointer)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(benchmarks ${name})
endfunction()

add_custom_target(benchmarks)

limn_benchmark(printing printing.cpp limn::print OpenCL)
target_compile_definitions(printing PRIVATE BENCH_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

limn_benchmark(backtraces_limn backtraces.cpp limn::debug)
limn_benchmark(backtraces_libunwind backtraces.cpp unwind)
limn_benchmark(backtraces_glibc backtraces.cpp)
limn_benchmark(backtraces_libbacktrace backtraces.cpp backtrace)
foreach(peer libunwind glibc libbacktrace)
  string(TOUPPER ${peer} name)
  target_compile_definitions(backtraces_${peer} PRIVATE WITH_${name})
  # The linter sees the file once, as Limn's program.
  set_target_properties(backtraces_${peer} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
