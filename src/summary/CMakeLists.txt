limn_library(limn_summary
  bindings.cpp
  candidates.cpp
  follow_pointers.cpp
  inputs.cpp
  library.cpp
  link_units.cpp
  merge.cpp
  names.cpp
  offload.cpp
  plugins.cpp
  program.cpp
  questions.cpp
  read_json.cpp
  record_reader.cpp
  settle_attributes.cpp
  write_json.cpp)
target_link_libraries(limn_summary PUBLIC limn_debuginfo)
