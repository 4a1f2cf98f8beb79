#pragma once

#include "base/core/function_ref.h"
#include "launch/engine/floats.h"
#include "launch/lowering/builder.h"

// Steps that treat each lane by itself, and the casts that all rules use.
namespace limn::engine {

// Says which value decides the result if one operand has it soundly, whatever the other is.
enum class Absorber : uint8_t { none, zero, truth };

// Returns the result of a loop over operands of one shape. It has their marks.
Value map(Builder& builder, Loop loop, Scalar result, const Values& operands,
          Absorber absorber = Absorber::none);

// Gives each lane of a result the marks that follow from that lane of the operands.
void pass_marks_on(Frame& frame, const Value& result, const Values& operands);

// Gives a lane that has become NaN its mark, and takes that from one that is no longer NaN.
// `had_nan` says whether a lane's operands had one.
void trace_nans(Frame& frame, const Value& result, FunctionRef<bool(uint64_t lane)> had_nan);

bool is_zero_at(const Frame& frame, const Value& value, uint64_t lane);
bool is_nan_at(const Frame& frame, const Value& value, uint64_t lane);

enum class Sign : uint8_t { is_signed, is_unsigned };

Value resize_integer(Builder& builder, const Value& value, Scalar to, Sign sign);
Value resize_float(Builder& builder, const Value& value, Scalar to,
                   Rounding rounding = Rounding::nearest_even);

// Arithmetic is done in 32 or 64 bits, and its result is then rounded or cut.
constexpr Scalar working_type(Scalar scalar) {
  return std::max(scalar, is_float(scalar) ? Scalar::f32 : Scalar::i32);
}

}  // namespace limn::engine
