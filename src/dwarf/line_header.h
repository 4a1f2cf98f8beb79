#pragma once

#include <span>
#include <string_view>

#include "dwarf/unit.h"

namespace limn::dwarf {

// What comes before a line program: its parameters and its files.
struct LineHeader {
  Encoding encoding;
  uint8_t instruction_size = 1;
  int8_t line_base = 0;
  uint8_t line_range = 1;
  uint8_t opcode_base = 1;
  Bytes operand_counts;               // Of the standard opcodes, from 1.
  std::span<const SourceFile> files;  // By the numbers that rows and entries use.
  uint64_t cuda_names_base = 0;       // Where nvcc's names of inlined functions start.
  Cursor program;
  uint64_t end = 0;  // Where the next table starts.
};

// `unit` is null for a table that no unit refers to.
Expected<LineHeader> read_line_header(const File& file, const Unit* unit, uint64_t offset);

}  // namespace limn::dwarf
