#pragma once

#include <optional>

#include "base/host/element.h"
#include "trace/store/core_state.h"

namespace limn::query {

// A number, and where it is at some moment. It may be one lane of a register, and it may have been
// split, as a double is in two 32-bit registers. Then only its top part is followed, which has a
// float's sign and exponent.
struct Value {
  enum class Holder : uint8_t { in_register, in_memory, in_message };

  // Returns the lane that starts at a byte of a use. The step may have the rest of a split double.
  static Value of_lane(const trace::Step& step, const trace::Use& use, size_t byte);

  // Returns this number as a use holds it from one of its bytes on.
  Value moved_to(const trace::Use& use, size_t byte) const;

  // Returns the part of the number that starts `offset` bytes into what is followed.
  Value narrowed(size_t offset, size_t count) const;

  std::optional<Element> number() const {
    return bits ? std::optional(Element{.type = type, .bits = *bits}) : std::nullopt;
  }
  std::optional<uint64_t> followed_bits() const;
  Range range() const { return {.begin = address.value_or(0), .end = address.value_or(0) + size}; }
  bool is_split() const { return size != size_of(type); }
  bool is_non_finite() const { return bits && is_float(type) && !is_finite(*number()); }
  bool is_nan() const;

  Holder holder = Holder::in_register;
  trace::RegisterId name = trace::zero_register;
  std::optional<Address> address;  // That of its first followed byte, or that of its message.
  uint8_t first_byte = 0;          // Where the followed bytes start in the register or the message.
  uint8_t size = 0;                // How many bytes are followed.

  ElementType type = ElementType::u64;
  std::optional<uint64_t> bits;  // Those of the whole number.
};

// Returns the number in one register, or in two of which the first has its low half. Of two, a
// float's top is followed, and an integer's low half, which says more. Returns nothing if the trace
// has no such register.
std::optional<Value> value_in_registers(const trace::Catalog& catalog,
                                        const trace::CoreState& state, ElementType type,
                                        std::span<const std::string_view> names);

// Returns the bytes that a use has at a place, if it has a value.
std::optional<uint64_t> bits_in(const trace::Use& use, size_t byte, size_t size);

}  // namespace limn::query
