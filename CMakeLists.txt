cmake_minimum_required(VERSION 3.25)
project(limn VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Shows compiled code as the source it came from")

option(LIMN_BUILD_COMMANDS "Build limn, limn-addr2line and limn-symbolizer" ${PROJECT_IS_TOP_LEVEL})
option(LIMN_BUILD_DISASSEMBLER "Build the LLVM module that `debuginfo` and `listing` load"
       ${LIMN_BUILD_COMMANDS})
option(LIMN_BUILD_TESTS "Build the tests" OFF)
option(LIMN_BUILD_FUZZERS "Build the libFuzzer targets; needs Clang" OFF)
option(LIMN_WITH_ZLIB "Read sections compressed with zlib, if zlib is found" ON)
option(LIMN_WITH_ZSTD "Read sections compressed with zstd, if zstd is found" ON)
option(LIMN_WITH_ISAL "Inflate with ISA-L in the commands, if it is found" ON)
option(LIMN_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)
set(LIMN_SANITIZERS "" CACHE STRING "The value for -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# pkg-config finds P/lib/pkgconfig, and the commands find P/lib/limn, wherever P is moved.
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries are installed")
endif()
include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src/base)
add_subdirectory(src/object)
add_subdirectory(src/dwarf)
add_subdirectory(src/symbolize)
if(LIMN_BUILD_COMMANDS)
  add_subdirectory(src/debuginfo)
  add_subdirectory(src/cli)
endif()
include(cmake/install.cmake)

if(LIMN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LIMN_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
