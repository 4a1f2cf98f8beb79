#pragma once

#include "launch/engine/frame.h"
#include "launch/engine/loops.h"

// A kernel's accesses to its tensors, with their checks.
namespace limn::engine {

struct AccessOperands {
  Value pointers;
  std::optional<Value> mask;
};

struct Load : AccessOperands {
  std::optional<Value> other;
  Value result;
  bool is_volatile = false;

  void operator()(Frame& frame) const;
};

struct Store : AccessOperands {
  Value values;
  Loop find_nans = nullptr;  // It is null unless they are floats.

  void operator()(Frame& frame) const;
};

struct Atomic : AccessOperands {
  // Returns the bits that take the place of `old`.
  using Change = uint64_t (*)(Scalar scalar, uint64_t old, uint64_t given);

  Change change = nullptr;  // Without one, the given value takes its place.
  Value values;
  std::optional<Value> expected;  // With this, only an element that has it is changed.
  Value result;
  bool acquires = false;
  bool releases = false;

  void operator()(Frame& frame) const;
};

}  // namespace limn::engine
