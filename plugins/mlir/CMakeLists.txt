# The dialects and passes, in three forms: limn-opt, a plugin for mlir-opt, and the compiler that
# `limn launch` loads.

set(generated "")
function(limn_tablegen dialect part generator)
  set(kinds decls defs)
  set(endings h cpp)
  foreach(kind ending IN ZIP_LISTS kinds endings)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${dialect}_${part}.${ending}.inc)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${LIMN_MLIR_TBLGEN} -gen-${generator}-${kind} ${ARGN} -I ${LIMN_MLIR_INCLUDE_DIR}
              ${CMAKE_CURRENT_SOURCE_DIR}/${dialect}.td -o ${output}
      DEPENDS ${dialect}.td
      VERBATIM)
    list(APPEND generated ${output})
  endforeach()
  set(generated ${generated} PARENT_SCOPE)
endfunction()

foreach(dialect annotation hacc hfusion hivm memref_ext)
  limn_tablegen(${dialect} dialect dialect -dialect=${dialect})
endforeach()
foreach(dialect annotation hfusion hivm memref_ext)
  limn_tablegen(${dialect} ops op)
endforeach()
foreach(dialect hacc hfusion hivm)
  limn_tablegen(${dialect} attributes attrdef -attrdefs-dialect=${dialect})
endforeach()
limn_tablegen(hivm enums enum)
add_custom_target(limn_mlir_headers DEPENDS ${generated})

function(limn_mlir_part target)
  limn_plugin_part(${target} 20)
  add_dependencies(${target} limn_mlir_headers)
  target_include_directories(${target} SYSTEM PRIVATE ${LIMN_MLIR_INCLUDE_DIR} ${LLVM_INCLUDE_DIRS}
                                                      ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # MLIR does the work. Optimising the calls to it would only treble the time to build.
  target_compile_options(${target} PRIVATE -O0)
  # What takes the place of these deprecated calls is not in MLIR 19.
  target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  target_compile_definitions(${target} PRIVATE NDEBUG LIMN_VERSION="${PROJECT_VERSION}")
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

add_library(limn_mlir STATIC EXCLUDE_FROM_ALL
  attributes.cpp
  control_flow.cpp
  cores.cpp
  cube_prints.cpp
  device_functions.cpp
  dialects.cpp
  element_types.cpp
  hacc_dialect.cpp
  hfusion_attributes.cpp
  hfusion_to_hivm.cpp
  hivm_to_linalg.cpp
  ir_text.cpp
  library_calls.cpp
  marks.cpp
  out_of_range.cpp
  own_flags.cpp
  passes.cpp
  reductions.cpp
  registry.cpp
  split.cpp
  split_plan.cpp
  to_llvm.cpp
  to_loops.cpp
  triton_calls.cpp
  value_flow.cpp
  verifiers.cpp)
# TableGen gives each dialect's attributes functions of the same names.
set_source_files_properties(hacc_dialect.cpp hfusion_attributes.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(limn-opt opt_main.cpp)
add_library(limn_mlir_plugin MODULE plugin.cpp)
add_library(limn_mlir_compiler MODULE
  checks/accesses.cpp
  checks/hooks.cpp
  checks/launch_ops.cpp
  checks/value_marks.cpp
  compiler.cpp
  signature.cpp)
foreach(target limn_mlir limn-opt limn_mlir_plugin limn_mlir_compiler)
  limn_mlir_part(${target})
endforeach()

# mlir-opt has a copy of MLIR within it, and the plugin must use that one.
target_link_libraries(limn_mlir_plugin PRIVATE limn_mlir)
target_link_libraries(limn-opt PRIVATE limn_mlir ${LIMN_MLIR_LIBRARY} LLVM)
# Only Debian has the execution engine within MLIR's shared library. A linker takes nothing from the
# archive that an earlier library has.
find_library(LIMN_MLIR_ENGINE libMLIRExecutionEngine.a PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
target_link_libraries(limn_mlir_compiler PRIVATE limn_mlir ${LIMN_MLIR_LIBRARY}
  $<$<BOOL:${LIMN_MLIR_ENGINE}>:${LIMN_MLIR_ENGINE}> LLVM)
target_link_options(limn_mlir_compiler PRIVATE LINKER:--no-undefined)
set_target_properties(limn_mlir_plugin PROPERTIES PREFIX "" OUTPUT_NAME mlir_plugin)
set_target_properties(limn_mlir_compiler PROPERTIES PREFIX "" OUTPUT_NAME mlir_compiler)
install(TARGETS limn-opt)
install(TARGETS limn_mlir_plugin limn_mlir_compiler DESTINATION ${CMAKE_INSTALL_LIBDIR}/limn)
