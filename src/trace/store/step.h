#pragma once

#include <span>

#include "limn/element.hpp"
#include "trace/store/site.h"

namespace limn::trace {

// What a slot had in one step.
struct Use {
  const Slot* slot = nullptr;
  uint64_t value = 0;
  Address address = 0;  // Only an access or a message has one.
  bool has_value = false;
  bool has_address = false;

  Operand::Kind kind() const { return slot->kind; }

  // Returns the bytes that an access touches, or may touch.
  Range range() const {
    return {.begin = address, .end = address + (slot->reach != 0 ? slot->reach : slot->size)};
  }

  // Returns nothing unless the value is known and is a single float.
  std::optional<Element> as_float() const;

  // Returns the float or the integer that starts at this byte of the word, by the slot's format.
  Element lane_at(size_t byte) const;

  // Returns a bit for each byte at which a lane starts that the instruction uses.
  uint8_t lane_starts() const;
};

struct Step {
  const Site* site = nullptr;
  uint64_t number = 0;
  uint64_t time = 0;
  std::optional<uint64_t> task;
  std::optional<Address> trap_address;
  bool follows_gap = false;  // Steps before it were left out.
  std::span<const Use> uses;
};

}  // namespace limn::trace
