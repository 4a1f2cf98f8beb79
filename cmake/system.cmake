# Sets LIMN_SYSTEM where the libraries can be built, and LIMN_CPU where limn::debug can. The compiler
# is asked, since its flags may choose either. Any other target gets limn::device, which needs no C++.

include(CheckSourceCompiles)

# Sets `result` to the first of the names whose macro is defined, or to nothing, and `result_MACRO`
# to that macro.
function(limn_choose_by_macro result language names macros)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(${result} "" PARENT_SCOPE)
  foreach(name macro IN ZIP_LISTS names macros)
    check_source_compiles(${language} "int value = ${macro};" LIMN_${language}_IS_${name})
    if(LIMN_${language}_IS_${name})
      set(${result} ${name} PARENT_SCOPE)
      set(${result}_MACRO ${macro} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

set(language C)
if(CMAKE_CXX_COMPILER_LOADED)
  set(language CXX)
endif()
set(LIMN_CPU "")
limn_choose_by_macro(LIMN_SYSTEM ${language} "linux;windows;macos;wasi"
                     "__linux__;__MINGW32__;__APPLE__;__wasi__")
if(NOT LIMN_SYSTEM)
  message(STATUS "Limn has only limn::device here. The rest is for Linux, macOS, WASI and MinGW-w64.")
  return()
endif()

enable_language(CXX)
limn_choose_by_macro(LIMN_CPU CXX "x86_64;aarch64;riscv64;wasm" "__x86_64__;__aarch64__;__riscv;__wasm__")
set(limn_debug_targets linux-x86_64 linux-aarch64 linux-riscv64 windows-x86_64 macos-x86_64
                       macos-aarch64 wasi-wasm)
if(NOT "${LIMN_SYSTEM}-${LIMN_CPU}" IN_LIST limn_debug_targets
   OR NOT (CMAKE_SIZEOF_VOID_P EQUAL 8 OR LIMN_SYSTEM STREQUAL wasi))
  set(LIMN_CPU "")
  string(JOIN ", " names ${limn_debug_targets})
  message(STATUS "limn::debug is left out. It is for ${names}.")
endif()
