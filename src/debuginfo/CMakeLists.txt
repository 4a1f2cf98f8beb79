limn_library(limn_debuginfo
  from_binary/binary_instructions.cpp
  from_binary/code_map.cpp
  from_binary/code_reader.cpp
  from_binary/control_flow.cpp
  from_binary/cubin_disassembler.cpp
  from_binary/declarations.cpp
  from_binary/declared_tasks.cpp
  from_binary/disassembler.cpp
  from_binary/from_binary.cpp
  from_binary/stubs.cpp
  from_binary/tasks.cpp
  from_binary/unit_survey.cpp
  listing.cpp
  listing_rows.cpp
  model/join_kernels.cpp
  model/model.cpp
  model/path_map.cpp
  model/read_json.cpp
  model/read_records.cpp
  model/read_tile_map.cpp
  model/selection.cpp
  model/source_files.cpp
  model/write_instructions.cpp
  model/write_json.cpp
  values/locals.cpp
  values/locals_frame.cpp
  values/locals_owner.cpp
  values/locals_scope.cpp
  values/locals_value.cpp
  values/type_parts.cpp
  values/types.cpp
  values/value_text.cpp
  values/value_type.cpp)
target_link_libraries(limn_debuginfo PUBLIC limn_symbolize limn_base_commands)

if(LIMN_BUILD_DISASSEMBLER)
  add_library(limn_disassembler MODULE from_binary/llvm_disassembler.cpp
                                       from_binary/llvm_operand_reader.cpp)
  limn_configure(limn_disassembler)
  # Clang rejects LLVM 19's headers as C++23.
  set_target_properties(limn_disassembler PROPERTIES PREFIX "" OUTPUT_NAME disassembler
                                                     CXX_STANDARD 20)
  target_include_directories(limn_disassembler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(limn_disassembler PRIVATE LLVM)
endif()
