limn_library(limn_view
  access.cpp
  answer_pack.cpp
  editions.cpp
  export.cpp
  left_out.cpp
  opening.cpp
  page.cpp
  server.cpp)
target_link_libraries(limn_view PUBLIC limn_protocol)

if(LIMN_BUILD_VIEWER)
  add_library(limn_http MODULE http_module.cpp)
  limn_configure(limn_http)
  set_target_properties(limn_http PROPERTIES PREFIX "" OUTPUT_NAME http)
  target_link_libraries(limn_http PRIVATE PkgConfig::limn_httplib Threads::Threads)
endif()
