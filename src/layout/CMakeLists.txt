limn_library(limn_layout
  build.cpp
  compiler.cpp
  extensions.cpp
  ir_dump.cpp
  kernel_info.cpp
  layout_file.cpp
  parse_toml.cpp
  toolchain.cpp)
target_include_directories(limn_layout SYSTEM PRIVATE ${LIMN_TOML_INCLUDE_DIR})
target_compile_definitions(limn_layout PRIVATE LIMN_VERSION="${PROJECT_VERSION}")
target_link_libraries(limn_layout PUBLIC limn_rundir limn_summary)

# What kernels are compiled with.
set(runtime ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/limn/runtime)
file(GLOB_RECURSE files RELATIVE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/runtime/*)
foreach(file IN LISTS files)
  configure_file(${PROJECT_SOURCE_DIR}/runtime/${file} ${runtime}/${file} COPYONLY)
endforeach()
foreach(header include/limn/device/print.h include/limn/device/tile.h)
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${runtime}/${header} COPYONLY)
endforeach()
install(DIRECTORY ${runtime} DESTINATION ${CMAKE_INSTALL_DATADIR}/limn)
