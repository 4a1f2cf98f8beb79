#pragma once

#include "trace/store/step.h"

// An *update* is an instruction such as x86's `add [total], edi`. It stores a value that no
// register has, so a log of registers tells it only by way of the value that was there before.
namespace limn::query {

// The change that an update makes.
struct Update {
  // Returns nothing unless the use is such a store, and its other term is known.
  static std::optional<Update> of(const trace::Step& step, const trace::Use& use);

  uint64_t applied_to(uint64_t before) const;

  arch::Operation operation = arch::Operation::add;
  uint64_t term = 0;
  uint8_t size = 0;
};

}  // namespace limn::query
