#include "query/values/value.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace limn::query {

std::optional<uint64_t> bits_in(const trace::Use& use, size_t byte, size_t size) {
  if (!use.has_value || byte >= trace::word_size) {
    return std::nullopt;
  }
  return trace::low_bytes(use.value >> (8 * byte), size);
}

std::optional<Value> value_in_registers(const trace::Catalog& catalog,
                                        const trace::CoreState& state, ElementType type,
                                        std::span<const std::string_view> names) {
  const std::optional<trace::RegisterId> low = catalog.registers().find_word(names.front(), 0);
  const std::optional<trace::RegisterId> top = catalog.registers().find_word(names.back(), 0);
  if (!low || !top) {
    return std::nullopt;
  }
  const bool is_split = names.size() == 2;
  Value value{
      .name = *top, .size = static_cast<uint8_t>(size_of(type) / names.size()), .type = type};
  if (state.value_of(*low).size != 0 && state.value_of(*top).size != 0) {
    const uint64_t high = is_split ? state.value_of(*top).bits << 32 : 0;
    value.bits = high | trace::low_bytes(state.value_of(*low).bits, value.size);
  }
  if (is_split && !is_float(type)) {
    value.name = *low;
    value.type = type == ElementType::i64 ? ElementType::i32 : ElementType::u32;
    value.bits =
        value.bits ? std::optional(trace::low_bytes(*value.bits, value.size)) : std::nullopt;
  }
  return value;
}

Value Value::of_lane(const trace::Step& step, const trace::Use& use, size_t byte) {
  const Element lane = use.lane_at(byte);
  Value value{.size = static_cast<uint8_t>(size_of(lane.type)),
              .type = lane.type,
              .bits = use.has_value ? std::optional(lane.bits) : std::nullopt};
  // Only the high half of a double in two integer registers has a position and no format.
  if (use.slot->is_register() && use.slot->position == value.size &&
      use.slot->format == arch::Format()) {
    value.type = ElementType::f64;
    const auto low = std::ranges::find_if(step.uses, [&](const trace::Use& each) {
      return each.kind() == use.kind() && each.slot->terms == use.slot->terms &&
             each.slot->position == 0;
    });
    const bool is_known = value.bits && low != step.uses.end() && low->has_value;
    value.bits = is_known ? std::optional(*value.bits << 32 | low->value) : std::nullopt;
  }
  return value.moved_to(use, byte);
}

Value Value::moved_to(const trace::Use& use, size_t byte) const {
  Value moved = *this;
  const Holder elsewhere = use.slot->is_memory() ? Holder::in_memory : Holder::in_message;
  moved.holder = use.slot->is_register() ? Holder::in_register : elsewhere;
  moved.name = use.slot->name;
  moved.first_byte = use.slot->is_memory() ? 0 : byte;
  moved.address = use.has_address ? std::optional(use.address + (use.slot->is_memory() ? byte : 0))
                                  : std::nullopt;
  return moved;
}

// A float stays one as long as its top is followed.
Value Value::narrowed(size_t offset, size_t count) const {
  Value part = *this;
  part.size = count;
  if (holder == Holder::in_memory) {
    part.address = address ? std::optional(*address + offset) : std::nullopt;
  } else {
    part.first_byte += offset;
  }
  if (!is_float(type) || offset + count != size) {
    part.size = std::bit_floor(count);
    part.type = arch::unsigned_type(part.size);
    const std::optional<uint64_t> own = followed_bits();
    part.bits =
        own ? std::optional(trace::low_bytes(*own >> (8 * offset), part.size)) : std::nullopt;
  }
  return part;
}

std::optional<uint64_t> Value::followed_bits() const {
  return bits ? std::optional(*bits >> (8 * (size_of(type) - size))) : std::nullopt;
}

bool Value::is_nan() const {
  return is_non_finite() && std::isnan(number()->to_double());
}

}  // namespace limn::query
