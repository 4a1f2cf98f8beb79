limn_core_library(limn_base arena.cpp escape.cpp system_linux.cpp)
set_target_properties(limn_base PROPERTIES EXPORT_NAME internal_base)

# The part that uses the heap, exceptions and threads.
limn_library(limn_base_hosted element.cpp npy.cpp number_set.cpp output.cpp stream_input.cpp text.cpp)
set_target_properties(limn_base_hosted PROPERTIES EXPORT_NAME internal_base_hosted)
target_link_libraries(limn_base_hosted PUBLIC limn_base Threads::Threads)

if(LIMN_BUILD_COMMANDS)
  target_sources(limn_base_hosted PRIVATE loaded_module.cpp parallel.cpp subprocess.cpp)
  target_link_libraries(limn_base_hosted PUBLIC ${CMAKE_DL_LIBS})
  file(RELATIVE_PATH module_folder /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR}/limn)
  target_compile_definitions(limn_base_hosted PRIVATE LIMN_MODULE_FOLDER="${module_folder}")
endif()
