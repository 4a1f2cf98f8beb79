# OpenCL compiles at run time, so the library carries the device header's text.
set(header ${PROJECT_SOURCE_DIR}/include/limn/device/print.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} lines)
string(REPLACE "\\" "\\\\" lines "${lines}")
string(REPLACE "\"" "\\\"" lines "${lines}")
string(REPLACE "\n" "\",\n\"" lines "${lines}")
file(CONFIGURE OUTPUT print_header_lines.inc CONTENT "\"@lines@\"\n" @ONLY)

limn_library(limn_print
  argument_text.cpp
  buffer_image.cpp
  core_names.cpp
  crash_watch_linux.cpp
  decoder.cpp
  dump.cpp
  export.cpp
  field_text.cpp
  findings.cpp
  folding.cpp
  header_text.cpp
  losses.cpp
  pool.cpp
  print_buffers.cpp
  print_log.cpp
  record_json.cpp
  record_layout.cpp
  record_text.cpp
  tensor_text.cpp)
limn_export(limn_print print)
target_include_directories(limn_print PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(limn_print PUBLIC limn_base_hosted)
