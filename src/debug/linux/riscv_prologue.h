#pragma once

#include <optional>

#include "dwarf/frame_rules.h"

// Before version 13, GCC gives C functions on RISC-V no call-frame information, so much of glibc
// has none, `abort` and `assert` included. Compilers set up frames in few ways, though, and these
// functions read the rules from RV64 instructions. The result is a guess, for the caller to check.
// Offsets count from the start of `code`.
namespace limn::debug::riscv {

// For a function that made the call which returns to `offset`.
std::optional<dwarf::Row> row_after_call(Bytes code, size_t offset);

// For a function that is about to run the instruction at `offset`.
std::optional<dwarf::Row> row_at_instruction(Bytes code, size_t offset);

bool follows_call(Bytes code, size_t offset);

}  // namespace limn::debug::riscv
