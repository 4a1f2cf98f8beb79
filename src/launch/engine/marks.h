#pragma once

#include "launch/checks/finding.h"
#include "launch/ttir/type.h"

// A lane whose value is not to be trusted has a mark, which says why and where that began. Marks go
// along with values, and are reported only where a value is used: a lane that a mask or a `where`
// leaves out is no fault. A value has no marks at all until one of its lanes gets one.
namespace limn::engine {

// Where two meet, the later in this list stays.
enum class Flaw : uint8_t { none, nan, masked_off, poison, bad_index, bad_address, zero_divisor };

using Mark = uint32_t;

constexpr int site_bits = 28;

constexpr Mark make_mark(Flaw flaw, Site site) {
  return (static_cast<Mark>(flaw) << site_bits) | site;
}

// From this on, the use of a lane ends the launch. Below it, a store is warned of.
constexpr Mark least_error_mark = make_mark(Flaw::bad_index, 0);

constexpr Flaw flaw_of(Mark mark) {
  return static_cast<Flaw>(mark >> site_bits);
}

constexpr Site site_of(Mark mark) {
  return mark & ((Mark{1} << site_bits) - 1);
}

// Returns the bits with which the Python package fills `torch.empty`: a NaN, or an unlikely number.
// Types of one byte, and 16-bit integers, have no value to spare.
constexpr std::optional<uint64_t> poison_for(Scalar scalar) {
  switch (scalar) {
    case Scalar::f16:
    case Scalar::bf16:
      return 0x7fe5;
    case Scalar::i32:
    case Scalar::f32:
      return 0x7fe57fe5;
    case Scalar::i64:
    case Scalar::f64:
      return 0x7ffd7fe57fe57fe5;
    default:
      return std::nullopt;
  }
}

}  // namespace limn::engine
