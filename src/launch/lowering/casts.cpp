// Casts between numbers, and between numbers and pointers.

#include "launch/lowering/casts.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "launch/lowering/lanes.h"
#include "launch/lowering/lowering.h"

namespace limn::engine {
namespace {

template <Sign Kind>
Values lower_integer_cast(Lowering& lowering, const Op& op, const Values& operands) {
  return {resize_integer(lowering, operands[0], lowering.result_type(op).scalar, Kind)};
}

Values lower_float_cast(Lowering& lowering, const Op& op, const Values& operands) {
  const auto word = std::ranges::find_if(op.words, [](const Op::Word& each) {
    return each.text != "to" && !each.text.starts_with("fastmath");
  });
  const std::string_view rounding = word != op.words.end() ? word->text : op.attribute("rounding");
  const bool cuts = rounding == "rtz" || rounding == "toward_zero";
  lowering.require(cuts || rounding.empty() || rounding == "rtne" || rounding == "to_nearest_even",
                   "it has an unknown rounding");
  return {resize_float(lowering, operands[0], lowering.result_type(op).scalar,
                       cuts ? Rounding::toward_zero : Rounding::nearest_even)};
}

template <typename Narrow, typename Wide, typename Float>
Loop to_float_loop(Scalar from) {
  constexpr auto same = [](auto number) { return number; };
  return from == Scalar::i64 ? loop_of<Float, Wide>(same) : loop_of<Float, Narrow>(same);
}

// On the way to a narrow float, f32 would round some integers twice.
template <typename Narrow, typename Wide>
Values lower_integer_to_float(Lowering& lowering, const Op& op, const Values& operands) {
  const Sign sign = std::is_signed_v<Wide> ? Sign::is_signed : Sign::is_unsigned;
  const Scalar to = lowering.result_type(op).scalar;
  const Value wide =
      resize_integer(lowering, operands[0], working_type(operands[0].type.scalar), sign);
  const bool suits_f32 = to == Scalar::f32 ||
                         (to != Scalar::f64 && (to != Scalar::bf16 || operands[0].lane_size <= 2));
  const Value number =
      suits_f32
          ? map(lowering, to_float_loop<Narrow, Wide, float>(wide.type.scalar), Scalar::f32, {wide})
          : map(lowering, to_float_loop<Narrow, Wide, double>(wide.type.scalar), Scalar::f64,
                {wide});
  return {resize_float(lowering, number, to)};
}

// A number that is out of range gives the nearest integer, and NaN gives 0, as on GPUs.
template <typename Integer>
Loop to_integer_loop(Scalar from) {
  constexpr auto convert = []<typename Float>(Float number) -> Integer {
    using Limits = std::numeric_limits<Integer>;
    if (number >= static_cast<Float>(Limits::max())) {
      return Limits::max();
    }
    return static_cast<Integer>(
        std::isnan(number) ? 0 : std::max(number, static_cast<Float>(Limits::min())));
  };
  return from == Scalar::f64 ? loop_of<Integer, double>(convert) : loop_of<Integer, float>(convert);
}

template <typename Narrow, typename Wide>
Values lower_float_to_integer(Lowering& lowering, const Op& op, const Values& operands) {
  const Scalar to = lowering.result_type(op).scalar;
  lowering.require(is_integer(to), "it gives integers");
  const Value wide = resize_float(lowering, operands[0], working_type(operands[0].type.scalar));
  const Loop loop = to == Scalar::i64 ? to_integer_loop<Wide>(wide.type.scalar)
                                      : to_integer_loop<Narrow>(wide.type.scalar);
  return {resize_integer(lowering, map(lowering, loop, working_type(to), {wide}), to, {})};
}

Values lower_bitcast(Lowering& lowering, const Op& op, const Values& operands) {
  return {lowering.view(operands[0], lowering.result_type(op).with(operands[0].type.shape))};
}

template <typename Convert>
Value convert_pointers(Builder& builder, const Value& value, const Type& type, Convert convert) {
  const Value result = builder.make(type.with(value.type.shape));
  builder.emit({value}, {result}, [=](Frame& frame) {
    const uint64_t* lanes = frame.lanes<uint64_t>(value);
    std::transform(lanes, lanes + value.lanes, frame.lanes<uint64_t>(result),
                   std::bind_front(convert, &frame.job().tensors));
    frame.inherit_marks(result, value);
  });
  return result;
}

Values lower_pointer_to_integer(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  return {to_addresses(lowering, operands[0])};
}

Values lower_integer_to_pointer(Lowering& lowering, const Op& op, const Values& operands) {
  return {to_pointers(lowering, operands[0], lowering.result_type(op))};
}

template <typename Offset>
Loop offset_loop(size_t element_size) {
  return for_lane_size(element_size, []<typename Element>(Element) {
    return loop_of<Pointer, Pointer, Offset>([](Pointer pointer, int64_t offset) {
      return advance_pointer(pointer, offset, sizeof(Element));
    });
  });
}

Values lower_pointer_offset(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  const Value& pointers = operands[0];
  lowering.require(pointers.type.scalar == Scalar::pointer);
  const Value offsets =
      resize_integer(lowering, operands[1], working_type(operands[1].type.scalar), Sign::is_signed);
  const size_t size = size_of(pointers.type.pointee);
  const Loop loop =
      offsets.type.scalar == Scalar::i64 ? offset_loop<int64_t>(size) : offset_loop<int32_t>(size);
  return {lowering.view(map(lowering, loop, Scalar::pointer, {pointers, offsets}), pointers.type)};
}

}  // namespace

Value to_addresses(Builder& builder, const Value& pointers) {
  builder.require(pointers.type.scalar == Scalar::pointer);
  const Value addresses =
      convert_pointers(builder, pointers, {.scalar = Scalar::i64}, &Tensors::address_of);
  builder.emit({pointers, addresses}, {}, [=](Frame& frame) {
    for (uint64_t lane = 0; lane < pointers.lanes; ++lane) {
      if (is_lost(frame.bits_at(pointers, lane))) {
        frame.add_marks(addresses)[lane] = make_mark(Flaw::bad_address, frame.site());
      }
    }
  });
  return addresses;
}

Value to_pointers(Builder& builder, const Value& addresses, const Type& type) {
  builder.require(addresses.type.scalar == Scalar::i64 && type.scalar == Scalar::pointer);
  const Value pointers = convert_pointers(builder, addresses, type, &Tensors::pointer_to);
  builder.note_made_from_address(pointers);
  return pointers;
}

std::vector<Rule> cast_rules() {
  return {{"arith.extsi", 1, lower_integer_cast<Sign::is_signed>},
          {"arith.index_cast", 1, lower_integer_cast<Sign::is_signed>},
          {"arith.extui", 1, lower_integer_cast<Sign::is_unsigned>},
          {"arith.trunci", 1, lower_integer_cast<Sign::is_unsigned>},
          {"arith.extf", 1, lower_float_cast},
          {"arith.truncf", 1, lower_float_cast},
          {"tt.fp_to_fp", 1, lower_float_cast},
          {"arith.sitofp", 1, lower_integer_to_float<int32_t, int64_t>},
          {"arith.uitofp", 1, lower_integer_to_float<uint32_t, uint64_t>},
          {"arith.fptosi", 1, lower_float_to_integer<int32_t, int64_t>},
          {"arith.fptoui", 1, lower_float_to_integer<uint32_t, uint64_t>},
          {"arith.bitcast", 1, lower_bitcast},
          {"tt.bitcast", 1, lower_bitcast},
          {"tt.ptr_to_int", 1, lower_pointer_to_integer},
          {"tt.int_to_ptr", 1, lower_integer_to_pointer},
          {"tt.addptr", 2, lower_pointer_offset}};
}

}  // namespace limn::engine
