limn_library(limn_rundir
  commit.cpp
  directory.cpp
  grid.cpp
  hash.cpp
  image.cpp
  kernel_file.cpp
  lock.cpp
  manifest.cpp
  memory_map.cpp
  npy_layout.cpp
  read_report.cpp
  report.cpp
  report_text.cpp
  snapshot.cpp
  symbol_array.cpp
  type_json.cpp
  unfinished.cpp
  update.cpp
  value_file.cpp
  values.cpp
  wait_causes.cpp)
target_include_directories(limn_rundir SYSTEM PRIVATE ${LIMN_XXHASH_INCLUDE_DIR})
target_link_libraries(limn_rundir PUBLIC limn_debuginfo limn_print)
