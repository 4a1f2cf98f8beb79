#pragma once

#include "launch/engine/loops.h"
#include "launch/ttir/type.h"

// Conversions between the kinds of float. A lane of fewer than 32 bits is kept as its bits.
namespace limn::engine {

enum class Rounding : uint8_t { nearest_even, toward_zero };

double decode_float(Scalar scalar, uint64_t bits);

// An 8-bit float that is rounded to the nearest stops at its largest number, as on NVIDIA's GPUs.
uint64_t encode_float(Scalar scalar, double number, Rounding rounding = Rounding::nearest_even);

// Returns the loop from a narrow float to f32.
Loop widening_loop(Scalar from);

// Returns the loop from f32 or f64 to a float of fewer bits.
Loop narrowing_loop(Scalar from, Scalar to, Rounding rounding);

// Returns the loop that gives a byte for each lane, which is 1 for a NaN.
Loop nan_loop(Scalar scalar);

// These are within 2 units in the last place, and several times as fast as the C library's.
Loop exp_loop();
Loop exp2_loop();

}  // namespace limn::engine
