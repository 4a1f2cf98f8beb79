# nvcc refuses -f..., -Wl,... and -pthread, which the module `limn` needs for backtraces. So printing
# has a module of its own, with nothing but -I, -L and -l.
if(TARGET limn_print)
  configure_file(cmake/limn-print.pc.in limn-print.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/limn-print.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
