#include "trace/store/step.h"

#include "base/host/element.h"

namespace limn::trace {

std::optional<Element> Use::as_float() const {
  const size_t size = slot->format.float_size();
  if (!has_value || size == 0) {
    return std::nullopt;
  }
  if (slot->may_be_boxed && arch::is_boxed_single(value)) {
    return Element{.type = ElementType::f32, .bits = low_bytes(value, sizeof(float))};
  }
  return Element{.type = slot->format.type, .bits = low_bytes(value, size)};
}

Element Use::lane_at(size_t byte) const {
  if (const std::optional<Element> single = byte == 0 ? as_float() : std::nullopt) {
    return *single;
  }
  const bool is_plain = slot->format == arch::Format();
  const ElementType type = is_plain ? arch::unsigned_type(slot->size) : slot->format.type;
  return {.type = type, .bits = low_bytes(value >> (8 * byte), size_of(type))};
}

uint8_t Use::lane_starts() const {
  uint8_t starts = 1;
  const size_t lane_size = size_of(slot->format.type);
  for (size_t byte = 0; slot->format.is_vector && byte + lane_size <= slot->size;
       byte += lane_size) {
    starts |= 1U << byte;
  }
  return starts & ~slot->unused_bytes;
}

}  // namespace limn::trace
