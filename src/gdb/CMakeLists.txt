limn_library(limn_gdb connection.cpp debuggee.cpp description.cpp epilogue.cpp signals.cpp stub.cpp)
target_link_libraries(limn_gdb PUBLIC limn_query)

configure_file(limn.gdb ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/limn/limn.gdb COPYONLY)
install(FILES limn.gdb DESTINATION ${CMAKE_INSTALL_DATADIR}/limn)
