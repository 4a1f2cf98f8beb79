#pragma once

#include "query/memory/addresses.h"

// Opens a variable level by level: a structure into its members, an array into its elements, and a
// pointer into what it points to. These throw `Error`.
namespace limn::query {

// A variable, or a part of one.
struct VariablePart {
  std::string name;        // Within its whole, as `[3]` or `heat`.
  std::string expression;  // As `cell->row[3]`. It is empty for a part that has no address.
  debuginfo::ValueType type;
  std::string text;                   // Its value, in which long arrays are cut.
  std::optional<std::string> string;  // The characters that it has or points to.
  bool opens = false;
};

struct OpenedPart {
  VariablePart whole;
  uint64_t count = 0;  // How many parts it has.
  std::vector<VariablePart> parts;
};

struct PartsQuestion {
  NamedAddress place;
  size_t frame = 0;
  std::vector<uint64_t> path;  // The index of a part at each level from the place on.
  Range wanted;                // The parts to list.
};

OpenedPart open_part(Session& session, const TileState& state, const PartsQuestion& question);

// Returns a local variable as it is just before `moment`. Only its `string` and `opens` are set.
VariablePart glance_at_local(Run& run, const Moment& moment, const debuginfo::Local& local);

}  // namespace limn::query
