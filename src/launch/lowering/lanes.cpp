#include "launch/lowering/lanes.h"

#include <algorithm>
#include <cmath>

namespace limn::engine {
namespace {

constexpr size_t max_lane_operands = 4;

void absorb_marks(const Frame& frame, const Value& result, const Values& operands,
                  Absorber absorber) {
  Mark* marks = frame.marks(result);
  for (uint64_t lane = 0; marks != nullptr && lane < result.lanes; ++lane) {
    const auto absorbs = [&](const Value& each) {
      return is_zero_at(frame, each, lane) == (absorber == Absorber::zero);
    };
    const auto absorbs_soundly = [&](const Value& each) {
      const Mark* own = frame.marks(each);
      return (own == nullptr || own[lane] == 0) && absorbs(each);
    };
    if (marks[lane] != 0 && absorbs(result) && std::ranges::any_of(operands, absorbs_soundly)) {
      marks[lane] = 0;
    }
  }
}

template <typename From>
Loop resizing_loop(size_t size) {
  return for_lane_size(size, []<typename To>(To) {
    return loop_of<To, From>(
        [](From number) { return static_cast<std::make_signed_t<To>>(number); });
  });
}

}  // namespace

bool is_zero_at(const Frame& frame, const Value& value, uint64_t lane) {
  const uint64_t bits = frame.bits_at(value, lane);
  return is_float(value.type.scalar) ? decode_float(value.type.scalar, bits) == 0 : bits == 0;
}

bool is_nan_at(const Frame& frame, const Value& value, uint64_t lane) {
  return is_float(value.type.scalar) &&
         std::isnan(decode_float(value.type.scalar, frame.bits_at(value, lane)));
}

void trace_nans(Frame& frame, const Value& result, FunctionRef<bool(uint64_t lane)> had_nan) {
  std::string& is_nan = frame.worker().nan_lanes;
  is_nan.assign(result.lanes, 0);
  if (is_float(result.type.scalar)) {
    const void* lanes = frame.lanes(result);
    nan_loop(result.type.scalar)(is_nan.data(), &lanes, result.lanes);
  }
  if (frame.marks(result) == nullptr && !is_nan.contains('\1')) {
    return;
  }
  Mark* marks = frame.add_marks(result);
  for (uint64_t lane = 0; lane < result.lanes; ++lane) {
    if (is_nan[lane] == 0 && flaw_of(marks[lane]) == Flaw::nan) {
      marks[lane] = 0;
    } else if (is_nan[lane] != 0 && marks[lane] == 0 && !had_nan(lane)) {
      marks[lane] = make_mark(Flaw::nan, frame.site());
    }
  }
}

void pass_marks_on(Frame& frame, const Value& result, const Values& operands) {
  for (const Value& each : operands) {
    frame.inherit_marks(result, each);
  }
  if (frame.worker().traces_nans &&
      (is_float(result.type.scalar) || frame.marks(result) != nullptr)) {
    trace_nans(frame, result, [&](uint64_t lane) {
      return std::ranges::any_of(operands,
                                 [&](const Value& each) { return is_nan_at(frame, each, lane); });
    });
  }
}

Value map(Builder& builder, Loop loop, Scalar result_scalar, const Values& operands,
          Absorber absorber) {
  const Value result = builder.make(operands[0].type.with(result_scalar));
  builder.require(
      operands.size() <= max_lane_operands &&
      std::cmp_equal(std::ranges::count(operands, result.lanes, &Value::lanes), operands.size()));
  builder.emit(operands, {result}, [=](Frame& frame) {
    std::array<const void*, max_lane_operands> lanes{};
    for (size_t index = 0; index < operands.size(); ++index) {
      lanes[index] = frame.lanes(operands[index]);
    }
    loop(frame.lanes(result), lanes.data(), result.lanes);
    pass_marks_on(frame, result, operands);
    if (absorber == Absorber::zero ||
        (absorber == Absorber::truth && result_scalar == Scalar::i1)) {
      absorb_marks(frame, result, operands, absorber);
    }
  });
  return result;
}

// An `i1` is 0 or 1, which stands for -1 if it is signed.
Value resize_integer(Builder& builder, const Value& value, Scalar to, Sign sign) {
  const Scalar from = value.type.scalar;
  builder.require(is_integer(from) && is_integer(to), "it takes integers");
  if (from == to) {
    return value;
  }
  if (to == Scalar::i1) {
    const Loop lowest_bit = loop_of<uint8_t, uint8_t>([](uint8_t bits) { return bits & 1; });
    return map(builder, lowest_bit, to, {resize_integer(builder, value, Scalar::i8, sign)});
  }
  if (from == Scalar::i1 && sign == Sign::is_signed) {
    const Loop negate = loop_of<uint8_t, uint8_t>([](uint8_t bit) { return -bit; });
    return resize_integer(builder, map(builder, negate, Scalar::i8, {value}), to, sign);
  }
  const Loop loop = for_lane_size(value.lane_size, [&]<typename From>(From) {
    return sign == Sign::is_signed && size_of(to) > sizeof(From)
               ? resizing_loop<std::make_signed_t<From>>(size_of(to))
               : resizing_loop<From>(size_of(to));
  });
  return map(builder, loop, to, {value});
}

// f32 holds each narrower float exactly, so going through it rounds only once.
Value resize_float(Builder& builder, const Value& value, Scalar to, Rounding rounding) {
  const Scalar from = value.type.scalar;
  builder.require(is_float(from) && is_float(to), "it takes floats");
  if (from == to) {
    return value;
  }
  if (from < Scalar::f32) {
    return resize_float(builder, map(builder, widening_loop(from), Scalar::f32, {value}), to,
                        rounding);
  }
  const Loop loop = to == Scalar::f64 ? loop_of<double, float>([](float number) { return number; })
                                      : narrowing_loop(from, to, rounding);
  return map(builder, loop, to, {value});
}

}  // namespace limn::engine
