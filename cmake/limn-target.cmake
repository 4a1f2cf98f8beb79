# Finds the system and the processor that a project is compiled for. The compiler is asked, since its
# flags may choose either. CMake's own checks would not do: they take the project's CMAKE_REQUIRED_*
# variables, and cache any failure as the answer.

# Sets `result` to the NAME of the first `NAME=MACRO` whose macro is defined, or to nothing.
function(limn_choose_by_macro result)
  set(source "#if 0\n")
  foreach(choice IN LISTS ARGN)
    string(REGEX REPLACE "(.*)=(.*)" "#elif defined(\\2)\n#error limn_choice=\\1\n" test ${choice})
    string(APPEND source "${test}")
  endforeach()
  string(APPEND source "#else\n#error limn_choice=\n#endif\n")

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/limn-target)
  if(CMAKE_CXX_COMPILER_LOADED)
    set(file ${folder}/choice.cpp)
  else()
    set(file ${folder}/choice.c)
  endif()
  file(WRITE ${file} "${source}")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(limn_choice_compiles ${folder} ${file} OUTPUT_VARIABLE output)
  unset(limn_choice_compiles CACHE)
  if(output MATCHES "limn_choice=([a-z0-9_]*)")
    set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  else()
    message(WARNING "Limn cannot ask the compiler for its target:\n${output}")
    set(${result} "" PARENT_SCOPE)
  endif()
endfunction()

macro(limn_find_system result)
  limn_choose_by_macro(${result} linux=__linux__ windows=__MINGW32__ macos=__APPLE__ wasi=__wasi__)
endmacro()

macro(limn_find_cpu result)
  limn_choose_by_macro(${result} x86_64=__x86_64__ aarch64=__aarch64__ riscv64=__riscv wasm=__wasm__)
endmacro()
