# What all of Limn's targets have in common.

if(LIMN_SANITIZERS)
  add_compile_options(-fsanitize=${LIMN_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  if(LIMN_SKIPPED_SANITIZERS)
    add_compile_options(-fno-sanitize=${LIMN_SKIPPED_SANITIZERS})
  endif()
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${LIMN_SANITIZERS})
endif()
if(LIMN_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# The build tree has the shape of an installation, so programs find their modules in both.
function(limn_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src
                                               ${PROJECT_SOURCE_DIR}/include)
  # Designated initializers leave members out on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic
                                           -Wno-missing-field-initializers)
  # GCC sees faults that are not there in the inlined code of strings, vectors and optionals. The
  # builds with Clang's warnings and sanitizers look for the real ones.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
      target_compile_options(${target} PRIVATE -Wno-array-bounds -Wno-dangling-pointer
                                               -Wno-dangling-reference)
    endif()
    if(CMAKE_CXX_COMPILER_VERSION MATCHES "^13\\.")
      target_compile_options(${target} PRIVATE -Wno-stringop-overflow)
    endif()
  endif()
  if(LIMN_SYSTEM STREQUAL windows)
    target_compile_definitions(${target} PRIVATE NOMINMAX= WIN32_LEAN_AND_MEAN)
  endif()
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 23
    CXX_STANDARD_REQUIRED ON
    CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF
    CXX_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    COMPILE_WARNING_AS_ERROR ${LIMN_WARNINGS_AS_ERRORS}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/limn)
endfunction()

# Most of a file's time goes into the headers and templates that its neighbours use too, so a target's
# files are compiled in batches. Their file-local names must therefore differ. The checks' builds
# start from nothing, and take each target as one batch.
function(limn_compile_in_batches target)
  set(size 16)
  if(LIMN_BATCH_ALL_TARGETS)
    set(size 0)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LIMN_UNITY_BUILD}
                                             UNITY_BUILD_BATCH_SIZE ${size})
  # GCC takes a batch's files for headers.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# For a target that users would get larger or slower in batches.
function(limn_compile_file_by_file target)
  if(NOT LIMN_BATCH_ALL_TARGETS)
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  endif()
endfunction()

# For a target whose loops the tests run millions of times. Under the sanitizers, optimising it
# takes less time than it saves.
function(limn_optimise_for_tests target)
  if(LIMN_SANITIZERS MATCHES address)
    target_compile_options(${target} PRIVATE -O1)
  endif()
endfunction()

# Within another project, only the libraries that it links are built.
function(limn_library target)
  add_library(${target} STATIC ${ARGN})
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT LIMN_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  limn_configure(${target})
  limn_compile_in_batches(${target})
endfunction()

set(limn_public_includes $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# Makes a library public, as limn::NAME.
function(limn_export target name)
  add_library(limn::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} INTERFACE cxx_std_17)
  target_include_directories(${target} INTERFACE ${limn_public_includes})
  # A project that has only C links with its C compiler.
  foreach(runtime IN LISTS limn_cxx_runtimes)
    target_link_libraries(${target} INTERFACE $<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${runtime}>>)
  endforeach()
endfunction()

function(limn_program target)
  add_executable(${target} ${ARGN})
  limn_configure(${target})
endfunction()

# For code that runs in signal handlers, and on systems without exceptions.
function(limn_core_library target)
  limn_library(${target} ${ARGN})
  target_compile_options(${target} PRIVATE -fno-exceptions)
endfunction()
