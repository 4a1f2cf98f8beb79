limn_core_library(limn_base arena.cpp escape.cpp system_linux.cpp)
set_target_properties(limn_base PROPERTIES EXPORT_NAME internal_base)

if(LIMN_BUILD_COMMANDS)
  # The part that uses the heap, exceptions and threads.
  limn_library(limn_base_hosted loaded_module.cpp output.cpp parallel.cpp stream_input.cpp subprocess.cpp text.cpp)
  target_link_libraries(limn_base_hosted PUBLIC limn_base Threads::Threads ${CMAKE_DL_LIBS})
  file(RELATIVE_PATH module_folder /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR}/limn)
  target_compile_definitions(limn_base_hosted PRIVATE LIMN_MODULE_FOLDER="${module_folder}")
endif()
