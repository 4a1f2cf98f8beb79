limn_core_library(limn_dwarf
  abbreviations.cpp
  code_unit.cpp
  entry.cpp
  entry_reader.cpp
  file.cpp
  form.cpp
  function_table.cpp
  inline_tree.cpp
  line_header.cpp
  line_program.cpp
  line_table.cpp
  locations.cpp
  names.cpp
  package.cpp
  ranges.cpp
  scopes.cpp
  sections.cpp
  split_units.cpp
  unit.cpp
  unit_header.cpp
  unit_index.cpp
  unit_list.cpp
  variables.cpp)
set_target_properties(limn_dwarf PROPERTIES EXPORT_NAME internal_dwarf)
target_link_libraries(limn_dwarf PUBLIC limn_object)
