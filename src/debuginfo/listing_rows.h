#pragma once

#include <functional>
#include <optional>

#include "debuginfo/model/model.h"
#include "debuginfo/model/source_files.h"

namespace limn::debuginfo {

// One line of a listing.
struct ListingRow {
  enum class Kind : uint8_t { function, block, source, instruction };

  Kind kind = Kind::instruction;
  const Instruction* instruction = nullptr;  // The one that the row is, or leads up to.
  size_t depth = 0;                          // How many inlined calls it is within.
  std::string_view name;  // A function's or a block's. It is empty outside any function.
  std::string_view role;  // A function's, such as `task 0` or `handler`.
  const Function* function = nullptr;    // A function row's, if the kernel lists one there.
  const Frame* frame = nullptr;          // A source row's. It is null where there is no source.
  std::optional<std::string_view> text;  // A source row's line, if its file is at hand.
  size_t batch = 0;  // The batch with the instruction. Only an instruction's own row says it.
};

// Calls `visit` for each row in order, on any thread but on one at a time. A source row comes
// wherever a frame's line changes.
void visit_listing_rows(const Kernel& kernel, SourceFiles& disk,
                        const std::function<void(const ListingRow&)>& visit);

// Does the same much sooner, without the text of the instructions and of the source.
void visit_bare_rows(const Kernel& kernel, const std::function<void(const ListingRow&)>& visit);

}  // namespace limn::debuginfo
