#pragma once

#include "query/steps/frames.h"
#include "query/values/value.h"

namespace limn::query {

// One instruction that the value went through.
struct Hop {
  KeptStep step;
  Value value;
  std::optional<size_t> use;  // The index of the operand that has the value.
  std::string call;           // Without one, the step makes this call, as `__divdf3(1.0, 0.0)`.
  // For a step within a library, this is the user's call that has led there.
  const trace::Site* caller = nullptr;
  uint64_t omitted = 0;  // The hops after this one that only repeat instructions of earlier ones.
  std::string caveat;    // Why the value may not be this step's, or not all of it.
};

// The way of a value, from the latest hop back to the earliest.
struct Origin {
  std::vector<Hop> hops;
  std::string ending;  // Why it goes no further back.
};

// The value that a question is about.
struct AskedValue {
  Moment moment;  // The value is where it says just before this.
  Value value;
  std::string name;  // What the user has called it; it may be empty.
};

// These throw `Error`. A register's name may be followed by a lane, as in `xmm0[2]`.
AskedValue value_in_register(Run& run, const Moment& moment, std::string_view name);
AskedValue value_in_memory(Run& run, const Moment& moment, Address address, ElementType type);
AskedValue value_of_operand(const KeptStep& kept, size_t index);

// A variable has an origin if it is known, and is in one register or one word of memory.
bool has_origin(const debuginfo::Local& local);
AskedValue value_of_local(Run& run, const KeptStep& step, const StackFrame& frame,
                          const debuginfo::Local& local);

// Returns the type of a variable that is one number. Any other is taken for an integer.
ElementType number_type_of(const debuginfo::ValueType& type);

// Follows copies, loads, stores and messages. A NaN or an infinity is also followed through
// arithmetic, to the instruction that made it from finite numbers. Throws `Error`.
Origin origin_of(Run& run, const AskedValue& asked);

// Returns the step that sent the last word which the tile has received by `step`, that one
// included. Throws `Error` if there is none.
KeptStep find_sender(Run& run, TileId tile, uint64_t step);

}  // namespace limn::query
