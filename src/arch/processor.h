#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arch/meaning.h"
#include "arch/registers.h"
#include "arch/system_calls.h"

// All that differs from one processor to the next is in its `Processor`. Code outside this folder
// asks that table, and never tests which processor it has.
namespace limn::arch {

struct Processor {
  Meaning meaning_of(const Instruction& instruction) const { return decode(*this, instruction); }

  // Returns false for the table that stands in for all processors that have none.
  bool is_known() const { return !name.empty(); }

  // Returns the one name that a register has in a trace, so that traces from different logs can be
  // compared. A name that is not in the table is only put in lower case.
  std::string usual_register_name(std::string_view spelling) const;

  // Each processor has one table, so tables are compared by their addresses.
  bool operator==(const Processor& other) const { return this == &other; }

  std::string_view name;  // As in LLVM's triples.
  std::vector<std::string_view> other_names;
  uint16_t elf_machine = 0;
  uint8_t address_size = 0;  // In bytes.
  uint8_t word_size = 0;     // The size of a value for which a log gives none.

  RegisterSet registers;
  std::string_view stack_pointer;
  std::string_view link_register;  // It is empty if a call puts its return address on the stack.

  // These hold a function's first integer arguments, in order. Where the processor passes floats
  // in them, a result is in the first ones too.
  std::vector<std::string_view> argument_registers;

  // These hold its first float arguments. It is empty where a trace does not show which of several
  // conventions a program has.
  std::vector<std::string_view> float_argument_registers;

  Meaning (*decode)(const Processor& self, const Instruction& instruction) = nullptr;

  // With this, `decode` wants LLVM's disassembly, and knows much less without it.
  bool needs_disassembly = false;

  // Adds the extensions that an instruction shows, by its text or by the registers that it wrote.
  void (*note_extensions)(const Processor& self, const Instruction& instruction,
                          std::span<const Register* const> written, Extensions& extensions) =
      [](const Processor&, const Instruction&, std::span<const Register* const>, Extensions&) {};

  // Returns the size in bytes of the instruction with these bits, or 0 if they do not tell it.
  uint8_t (*size_of_instruction)(uint32_t bits) = [](uint32_t) { return uint8_t{0}; };

  // Returns whether a log may write `logged` for the instruction whose bytes, read as a
  // little-endian number, are `in_memory`.
  bool (*is_same_instruction)(const Processor& self, uint32_t logged, uint32_t in_memory) =
      [](const Processor&, uint32_t logged, uint32_t in_memory) { return logged == in_memory; };

  // Without this, a system call may write to any memory.
  std::optional<SystemCallConvention> system_calls;
};

// Each of these is a function in `processors/`, which returns the processor's table. Traces store a
// processor's place in this list, so a new one goes at the end.
// clang-format off
#define LIMN_PROCESSORS(each) \
  each(unknown)               \
  each(riscv32)               \
  each(riscv64)               \
  each(arm)                   \
  each(aarch64)               \
  each(x86_64)
// clang-format on

#define LIMN_DECLARE_PROCESSOR(function) const Processor& function();
LIMN_PROCESSORS(LIMN_DECLARE_PROCESSOR)
#undef LIMN_DECLARE_PROCESSOR

// Returns all tables, in the order of the list above.
std::span<const Processor* const> all_processors();

// Returns `unknown()` if no processor has this name.
const Processor& processor_called(std::string_view name);

}  // namespace limn::arch
