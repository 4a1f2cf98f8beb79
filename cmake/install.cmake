# The installation is relocatable: every file finds the others relative to itself.

include(CMakePackageConfigHelpers)

install(DIRECTORY include/limn DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS limn_symbolize limn_dwarf limn_object limn_print limn_device limn_base_hosted
                limn_base EXPORT limn-targets)
set(pc_own_libraries -llimn_symbolize -llimn_dwarf -llimn_object -llimn_print -llimn_base_hosted
                     -llimn_base)
if(TARGET limn_debug)
  install(TARGETS limn_debug EXPORT limn-targets)
  list(PREPEND pc_own_libraries -Wl,--eh-frame-hdr -llimn_debug)
  list(APPEND pc_own_libraries -ldl)
  set(pc_compile_flags -fasynchronous-unwind-tables)
endif()
if(TARGET limn-preload)
  install(TARGETS limn-preload DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/limn)
install(EXPORT limn-targets NAMESPACE limn:: DESTINATION ${package_folder})
write_basic_package_version_file(limn-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/limn-config.cmake cmake/limn-summary.cmake
              ${PROJECT_BINARY_DIR}/limn-config-version.cmake
        DESTINATION ${package_folder})

# The libraries are static, so what they need is in Libs and not in Libs.private.
get_property(decompressors GLOBAL PROPERTY limn_needs_limn_object)
string(JOIN " " pc_libraries ${pc_own_libraries} ${decompressors})
if(LIMN_HAVE_DEMANGLE_CALLBACK)
  string(APPEND pc_libraries " -lstdc++ -lsupc++")
endif()
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/limn.pc.in limn.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/limn.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
if(LIMN_BUILD_COMMANDS)
  install(TARGETS limn limn-addr2line limn-symbolizer)
  install(DIRECTORY schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/limn)
endif()
foreach(part limn_disassembler limn_http limn-sim)
  if(TARGET ${part})
    install(TARGETS ${part} DESTINATION ${CMAKE_INSTALL_LIBDIR}/limn)
  endif()
endforeach()
