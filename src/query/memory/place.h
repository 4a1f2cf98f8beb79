#pragma once

#include "query/session.h"
#include "query/steps/frames.h"

namespace limn::query {

// What a source expression such as `c[i][2]` or `cell.next->heat` stands for.
struct Place {
  std::optional<Address> address;  // A variable in a register has none.
  debuginfo::ValueType type;       // It has no size for a bare address.

  // These are set if the expression is a local variable, or a part of one.
  std::optional<StackFrame> frame;
  size_t frame_index = 0;
  std::optional<debuginfo::Local> local;  // It is set only for the whole variable.
};

// A name is that of a local variable of `frame`, if that is given, or of a global one, or else of a
// local one of the innermost frame that has it. Pointers and indexes have the values that they have
// in `state`. Throws `Error`.
Place evaluate_place(Session& session, const TileState& state, std::string_view expression,
                     std::optional<size_t> frame = std::nullopt);

// Returns the steps for which the place is there: those of its call for a local variable.
Range lifetime_of(Run& run, const TileState& state, const Place& place);

}  // namespace limn::query
