# Sets LIMN_SYSTEM where the libraries can be built, and LIMN_CPU where limn::debug can. Any other
# target gets limn::device, which needs no C++.

include(${CMAKE_CURRENT_LIST_DIR}/limn-target.cmake)

set(LIMN_CPU "")
limn_find_system(LIMN_SYSTEM)
if(NOT LIMN_SYSTEM)
  message(STATUS "Limn has only limn::device here. The rest is for Linux, macOS, WASI and MinGW-w64.")
  return()
endif()

enable_language(CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  set(reason "${CMAKE_CXX_COMPILER} is GCC ${CMAKE_CXX_COMPILER_VERSION}, and Limn needs 12 or later")
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "${reason}. Name a newer one in CXX, or get one from conda-forge "
                        "with environment.yml; see docs/installing.md.")
  endif()
  message(STATUS "Limn has only limn::device here: ${reason}.")
  set(LIMN_SYSTEM "")
  return()
endif()
limn_find_cpu(LIMN_CPU)
set(LIMN_TARGET "${LIMN_SYSTEM}-${LIMN_CPU}")
set(limn_debug_targets linux-x86_64 linux-aarch64 linux-riscv64 windows-x86_64 macos-x86_64
                       macos-aarch64 wasi-wasm)
if(NOT LIMN_TARGET IN_LIST limn_debug_targets
   OR NOT (CMAKE_SIZEOF_VOID_P EQUAL 8 OR LIMN_SYSTEM STREQUAL wasi))
  set(LIMN_CPU "")
  string(JOIN ", " names ${limn_debug_targets})
  message(STATUS "limn::debug is left out. It is for ${names}.")
endif()
