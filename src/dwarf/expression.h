#pragma once

#include <expected>
#include <optional>

#include "base/cursor.h"
#include "dwarf/target.h"

namespace limn::dwarf {

// Why a value could not be worked out. It is a code and not a `Failure`, to spare a signal
// handler's stack.
enum class Obstacle : uint8_t { unknown_register, unreadable_memory, malformed };

using Computed = std::expected<uint64_t, Obstacle>;

// One frame of a target, as an expression sees it.
struct FrameState {
  const Registers& registers;
  Target& target;
  uint8_t address_size = 0;

  Computed read_register(uint64_t number) const;
  Computed read_memory(Address address, uint8_t size) const;

  // Arithmetic has the width of an address.
  uint64_t wrapped(uint64_t value) const {
    return address_size >= sizeof value ? value : value & ((uint64_t{1} << (8 * address_size)) - 1);
  }
};

// Runs an expression of the kind that call-frame information has: one that computes a number from
// constants, registers and memory. `first` is on the stack at the start.
Computed evaluate(Cursor expression, const FrameState& frame, std::optional<uint64_t> first);

}  // namespace limn::dwarf
