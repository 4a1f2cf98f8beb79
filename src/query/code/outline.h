#pragma once

#include <deque>
#include <span>

#include "query/code/row_table.h"
#include "symbolize/module.h"

// The list of a kernel's functions, with names that tell them apart.
namespace limn::query {

// A stretch of one function's code, or a function that exists only inlined.
struct FunctionEntry {
  std::string_view name;  // As frames have it.
  // What tells it from the other entries of that name: its parameters if theirs differ, and then
  // any notes in brackets. So it is empty, or like `(int) const`, ` [cold]` or `(int) [b.c, cold]`.
  std::string distinction;
  std::string role;
  InstructionId instruction = 0;
  uint32_t size = 0;  // In instructions; 0 for one that exists only inlined.

  std::string label() const { return std::string(name) + distinction; }
};

// An instruction that has a frame of some function. The first one in each file is among them.
struct Sighting {
  std::string_view function;
  std::string_view file;
  debuginfo::Place place;
  InstructionId instruction = 0;
  uint32_t frame = 0;  // 0 is the innermost.
};

// The heading of a stretch of code in the listing.
struct Heading {
  FunctionEntry entry;
  const debuginfo::Function* function = nullptr;  // Null if the kernel lists none there.
  debuginfo::Place place;
  // These tell of its first instruction's outermost frame.
  std::string_view file;
  uint32_t outermost_frame = 0;
};

// Fills in the headings' distinctions, and returns their entries together with those of the
// functions that exist only inlined. Those of `main_file` come first, then those that have a
// source, and each kind by name. `module` is the kernel's ELF file, and may be null. Only it tells
// the parameters of inlined functions, and which parts are cold.
std::vector<FunctionEntry> make_outline(std::span<Heading> headings,
                                        const std::deque<Sighting>& sightings,
                                        std::string_view main_file,
                                        const symbolize::Module* module);

}  // namespace limn::query
