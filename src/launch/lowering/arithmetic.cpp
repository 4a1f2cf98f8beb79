// Constants, and arithmetic and comparisons of integers and floats.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <functional>

#include "base/core/numbers.h"
#include "launch/lowering/lanes.h"
#include "launch/lowering/lowering.h"
#include "launch/lowering/shapes.h"

namespace limn::engine {
namespace {

template <typename Number, size_t>
using Repeated = Number;

template <typename Result, typename Number, size_t... Index>
Loop same_type_loop(auto lane, std::index_sequence<Index...> /*operands*/) {
  return loop_of<Result, Repeated<Number, Index>...>(lane);
}

// `Lane` takes `Count` numbers of the type `Narrow` or `Wide`, and returns one or a truth value.
template <typename Narrow, typename Wide, size_t Count, auto Lane, bool Compares>
Loop choose_loop(Scalar scalar) {
  constexpr auto indexes = std::make_index_sequence<Count>();
  return size_of(scalar) == sizeof(Wide)
             ? same_type_loop<std::conditional_t<Compares, uint8_t, Wide>, Wide>(Lane, indexes)
             : same_type_loop<std::conditional_t<Compares, uint8_t, Narrow>, Narrow>(Lane, indexes);
}

Values to_working_type(Lowering& lowering, const Values& operands, size_t count, bool are_floats,
                       Sign sign) {
  const Scalar scalar = operands[0].type.scalar;
  Values wide;
  for (const Value& each : std::span(operands).first(count)) {
    lowering.require(each.type.scalar == scalar);
    wide.push_back(are_floats ? resize_float(lowering, each, working_type(scalar))
                              : resize_integer(lowering, each, working_type(scalar), sign));
  }
  return wide;
}

template <size_t Count, auto Lane, Absorber Kind = Absorber::none>
Values float_op(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  const Values wide = to_working_type(lowering, operands, Count, /*are_floats=*/true, {});
  const Scalar scalar = wide[0].type.scalar;
  const Loop loop = choose_loop<float, double, Count, Lane, false>(scalar);
  return {resize_float(lowering, map(lowering, loop, scalar, wide, Kind), operands[0].type.scalar)};
}

template <Loop (*Fast)(), auto Lane>
Values exponential_op(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  const Values wide = to_working_type(lowering, operands, 1, /*are_floats=*/true, {});
  const Scalar scalar = wide[0].type.scalar;
  const Loop loop = scalar == Scalar::f32 ? Fast() : loop_of<double, double>(Lane);
  return {resize_float(lowering, map(lowering, loop, scalar, wide), operands[0].type.scalar)};
}

template <Sign Kind, size_t Count, auto Lane, bool Compares = false>
Loop integer_loop(Scalar scalar) {
  if constexpr (Kind == Sign::is_signed) {
    return choose_loop<int32_t, int64_t, Count, Lane, Compares>(scalar);
  } else {
    return choose_loop<uint32_t, uint64_t, Count, Lane, Compares>(scalar);
  }
}

template <Sign Kind, size_t Count, auto Lane, Absorber Absorption = Absorber::none>
Values integer_op(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  const Values wide = to_working_type(lowering, operands, Count, /*are_floats=*/false, Kind);
  const Scalar scalar = wide[0].type.scalar;
  const Value result =
      map(lowering, integer_loop<Kind, Count, Lane>(scalar), scalar, wide, Absorption);
  return {resize_integer(lowering, result, operands[0].type.scalar, Kind)};
}

template <auto Lane, Absorber Absorption = Absorber::none>
Values bitwise_op(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  const Scalar scalar = operands[0].type.scalar;
  lowering.require(is_integer(scalar) && operands[1].type.scalar == scalar);
  const Loop loop = for_lane_size(
      size_of(scalar), []<typename Bits>(Bits) { return loop_of<Bits, Bits, Bits>(Lane); });
  return {map(lowering, loop, scalar, {operands[0], operands[1]}, Absorption)};
}

// Triton's `flip` and `sort` swap lanes by `xor`. Marks would spread to sound lanes, so they end.
Values lower_exclusive_or(Lowering& lowering, const Op& op, const Values& operands) {
  const Values results = bitwise_op<std::bit_xor{}>(lowering, op, operands);
  if (lowering.is_tritons_own(op)) {
    lowering.emit(results, results, [](Frame& /*frame*/) {});
  }
  return results;
}

// A lane with a zero divisor gets 0, and a mark.
template <Sign Kind, auto Lane>
Values division_op(Lowering& lowering, const Op& op, const Values& operands) {
  const Value result = integer_op<Kind, 2, Lane>(lowering, op, operands)[0];
  const Value& divisor = operands[1];
  lowering.emit({result, divisor}, {}, [=](Frame& frame) {
    for_lane_size(divisor.lane_size, [&]<typename Bits>(Bits) {
      const std::span lanes(frame.lanes<Bits>(divisor), divisor.lanes);
      if (!frame.job().checks.division || std::ranges::count(lanes, 0) == 0) {
        return;
      }
      Mark* marks = frame.add_marks(result);
      for (size_t lane = 0; lane < lanes.size(); ++lane) {
        marks[lane] = lanes[lane] == 0 ? make_mark(Flaw::zero_divisor, frame.site()) : marks[lane];
      }
    });
  });
  return {result};
}

// Signed numbers wrap, as unsigned ones do.
template <typename Number>
constexpr Number negated(Number number) {
  return static_cast<Number>(-static_cast<std::make_unsigned_t<Number>>(number));
}

template <typename Number>
constexpr bool is_minus_one(Number number) {
  return std::is_signed_v<Number> && number == static_cast<Number>(-1);
}

constexpr auto quotient = []<typename T>(T left, T right) -> T {
  if (right == 0 || is_minus_one(right)) {
    return right == 0 ? 0 : negated(left);
  }
  return left / right;
};
constexpr auto remainder_of = []<typename T>(T left, T right) -> T {
  return right == 0 || is_minus_one(right) ? 0 : left % right;
};

// A shift by the width or more leaves only the sign, as on GPUs.
constexpr auto shift_left = []<typename T>(T number, T by) -> T {
  return by < 8 * sizeof(T) ? number << by : 0;
};
constexpr auto shift_right = []<typename T>(T number, T by) -> T {
  return by < 8 * sizeof(T) ? number >> by : 0;
};
constexpr auto shift_right_signed = []<typename T>(T number, T by) -> T {
  using Unsigned = std::make_unsigned_t<T>;
  return number >> std::min<Unsigned>(by, (8 * sizeof(T)) - 1);
};
constexpr auto high_product = []<typename T>(T left, T right) -> T {
  using Twice = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint64_t, __uint128_t>;
  return (Twice{left} * right) >> (8 * sizeof(T));
};
constexpr auto smaller = [](auto left, auto right) { return right < left ? right : left; };
constexpr auto larger = [](auto left, auto right) { return right > left ? right : left; };

// These two pass over a NaN, and the next two keep it.
constexpr auto smaller_number = [](auto left, auto right) {
  return std::isnan(left) ? right : smaller(left, right);
};
constexpr auto larger_number = [](auto left, auto right) {
  return std::isnan(left) ? right : larger(left, right);
};
constexpr auto smaller_or_nan = [](auto left, auto right) {
  return std::isnan(right) ? right : smaller(left, right);
};
constexpr auto larger_or_nan = [](auto left, auto right) {
  return std::isnan(right) ? right : larger(left, right);
};

Values lower_clamp(Lowering& lowering, const Op& op, const Values& operands) {
  constexpr auto clamp = [](auto number, auto least, auto most) {
    return smaller_number(larger_number(number, least), most);
  };
  constexpr auto clamp_or_nan = [](auto number, auto least, auto most) {
    return smaller_or_nan(larger_or_nan(number, least), most);
  };
  return op.attribute("propagateNan") == "all" ? float_op<3, clamp_or_nan>(lowering, op, operands)
                                               : float_op<3, clamp>(lowering, op, operands);
}

constexpr auto is_equal = [](auto left, auto right) { return left == right; };
constexpr auto is_unequal = [](auto left, auto right) { return left != right; };
constexpr auto is_below = [](auto left, auto right) { return left < right; };
constexpr auto is_at_most = [](auto left, auto right) { return left <= right; };

// `gt` and `ge` are `lt` and `le` with the operands swapped.
std::string_view without_direction(std::string_view relation, Values& operands) {
  if (relation != "gt" && relation != "ge") {
    return relation;
  }
  std::swap(operands[0], operands[1]);
  return relation == "gt" ? "lt" : "le";
}

Values lower_integer_comparison(Lowering& lowering, const Op& op, const Values& operands) {
  using enum Sign;
  lowering.require(!op.words.empty(), "the comparison has no predicate");
  const std::string_view predicate = op.words[0].text;
  const Sign sign = predicate.starts_with('s') ? is_signed : is_unsigned;
  Values wide = to_working_type(lowering, operands, 2, /*are_floats=*/false, sign);
  const std::string_view relation =
      without_direction(predicate.substr(predicate.size() == 3 ? 1 : 0), wide);
  using Chooser = Loop (*)(Scalar);
  const std::map<std::pair<std::string_view, Sign>, Chooser> loops = {
      {{"eq", is_unsigned}, integer_loop<is_unsigned, 2, is_equal, true>},
      {{"ne", is_unsigned}, integer_loop<is_unsigned, 2, is_unequal, true>},
      {{"lt", is_unsigned}, integer_loop<is_unsigned, 2, is_below, true>},
      {{"le", is_unsigned}, integer_loop<is_unsigned, 2, is_at_most, true>},
      {{"lt", is_signed}, integer_loop<is_signed, 2, is_below, true>},
      {{"le", is_signed}, integer_loop<is_signed, 2, is_at_most, true>}};
  const auto found = loops.find({relation, sign});
  lowering.require(found != loops.end(), "the comparison has an unknown predicate");
  return {map(lowering, found->second(wide[0].type.scalar), Scalar::i1, wide)};
}

template <auto Lane>
constexpr auto float_test = choose_loop<float, double, 2, Lane, true>;

// A predicate that starts with `u` holds if either is NaN. It is the opposite of one with `o`.
Values lower_float_comparison(Lowering& lowering, const Op& op, const Values& operands) {
  lowering.require(!op.words.empty(), "the comparison has no predicate");
  const std::string_view predicate = op.words[0].text;
  Values wide = to_working_type(lowering, operands, 2, /*are_floats=*/true, {});
  const std::map<std::string_view, std::string_view> opposites = {
      {"une", "eq"}, {"ueq", "ne"}, {"uge", "lt"}, {"ugt", "le"},
      {"ule", "gt"}, {"ult", "ge"}, {"uno", "rd"}};
  const auto opposite = opposites.find(predicate);
  const bool is_opposite = opposite != opposites.end();
  const std::map<std::string_view, Loop (*)(Scalar)> loops = {
      {"eq", float_test<is_equal>},
      {"lt", float_test<is_below>},
      {"le", float_test<is_at_most>},
      {"ne", float_test<[](auto left, auto right) { return std::islessgreater(left, right); }>},
      {"rd", float_test<[](auto left, auto right) { return !std::isunordered(left, right); }>}};
  const auto found =
      loops.find(without_direction(is_opposite ? opposite->second : predicate.substr(1), wide));
  lowering.require(found != loops.end(), "the comparison has an unknown predicate");
  const Value holds = map(lowering, found->second(wide[0].type.scalar), Scalar::i1, wide);
  const Loop invert = loop_of<uint8_t, uint8_t>([](uint8_t bit) { return bit ^ 1; });
  return {is_opposite ? map(lowering, invert, Scalar::i1, {holds}) : holds};
}

Loop selecting_loop(size_t size) {
  return for_lane_size(size, []<typename Bits>(Bits) {
    return loop_of<Bits, uint8_t, Bits, Bits>(
        [](uint8_t is_on, Bits on, Bits off) { return is_on != 0 ? on : off; });
  });
}

// A lane that is not chosen leaves its mark behind.
Values lower_select(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  const Value& on = operands[1];
  const Value& off = operands[2];
  const Value condition = broadcast(lowering, operands[0], on.type.shape);
  lowering.require(condition.type.scalar == Scalar::i1 && on.size() == off.size() &&
                   on.type.scalar == off.type.scalar);
  const Value result = lowering.make(on.type);
  const Loop select = selecting_loop(result.lane_size);
  const Loop select_marks = selecting_loop(sizeof(Mark));
  lowering.emit({condition, on, off}, {result}, [=](Frame& frame) {
    const auto apply = [&](Loop loop, void* to, const void* first, const void* second) {
      loop(to, std::array<const void*, 3>{frame.lanes(condition), first, second}.data(),
           result.lanes);
    };
    apply(select, frame.lanes(result), frame.lanes(on), frame.lanes(off));
    if (frame.marks(on) != nullptr || frame.marks(off) != nullptr) {
      apply(select_marks, frame.add_marks(result), frame.add_marks(on), frame.add_marks(off));
    }
    frame.inherit_marks(result, condition);
  });
  return {result};
}

// A float is in decimal, or else has its bits in hex.
uint64_t parse_literal(const Lowering& lowering, Scalar scalar, std::string_view text) {
  if (text == "true" || text == "false" || text.starts_with("0x")) {
    return text == "true" ? 1 : parse_hex(text).value_or(0);
  }
  if (is_float(scalar)) {
    double number = 0;
    lowering.require(std::from_chars(text.begin(), text.end(), number).ptr == text.end(),
                     "the constant is no number");
    return encode_float(scalar, number);
  }
  const bool is_negative = text.starts_with('-');
  const std::optional<uint64_t> size = parse_decimal(text.substr(is_negative ? 1 : 0));
  lowering.require(size.has_value(), "the constant is no number");
  return (is_negative ? -*size : *size) & (scalar == Scalar::i1 ? 1 : UINT64_MAX);
}

// It takes `5`, `[[1, 2], [3, 4]]`, or all lanes' bytes as `"0x0100"`.
std::string parse_lanes(const Lowering& lowering, Scalar scalar, std::string_view text) {
  std::string bytes;
  if (text.starts_with("\"0x") && scalar != Scalar::i1) {
    for (size_t at = 3; at + 2 < text.size(); at += 2) {
      bytes += static_cast<char>(parse_hex(text.substr(at, 2)).value_or(0));
    }
    return bytes;
  }
  constexpr std::string_view separators = "[], \r\n";
  for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;) {
    const std::string_view item = text.substr(at, text.find_first_of(separators, at) - at);
    const uint64_t bits = parse_literal(lowering, scalar, item);
    bytes += text_of<uint64_t>({&bits, 1}).substr(0, size_of(scalar));
    at += item.size();
  }
  return bytes;
}

Values lower_constant(Lowering& lowering, const Op& op, const Values& /*operands*/) {
  const Type type = op.types.empty() ? Type{.scalar = Scalar::i1} : lowering.result_type(op);
  std::string_view text = op.literal;
  if (constexpr std::string_view start = "dense<"; text.starts_with(start)) {
    text = text.substr(start.size(), text.size() - start.size() - 1);
  }
  const std::string bytes = parse_lanes(lowering, type.scalar, text);
  if (bytes.size() == size_of(type.scalar)) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), bytes.size());
    return {lowering.constant(type, bits)};
  }
  const Value result = lowering.make(type);
  lowering.require(bytes.size() == result.size(), "the constant has another number of lanes");
  lowering.emit({}, {result},
                [=](Frame& frame) { bytes.copy(frame.lanes<char>(result), bytes.size()); });
  return {result};
}

// Triton's passes use it for what is never read.
Values lower_undefined(Lowering& lowering, const Op& op, const Values& /*operands*/) {
  return {lowering.constant(lowering.result_type(op), 0)};
}

std::vector<Rule> integer_rules() {
  using enum Sign;
  return {
      {"arith.addi", 2, integer_op<is_unsigned, 2, std::plus{}>},
      {"arith.subi", 2, integer_op<is_unsigned, 2, std::minus{}>},
      {"arith.muli", 2, integer_op<is_unsigned, 2, std::multiplies{}, Absorber::zero>},
      {"arith.divsi", 2, division_op<is_signed, quotient>},
      {"arith.divui", 2, division_op<is_unsigned, quotient>},
      {"arith.remsi", 2, division_op<is_signed, remainder_of>},
      {"arith.remui", 2, division_op<is_unsigned, remainder_of>},
      {"arith.andi", 2, bitwise_op<std::bit_and{}, Absorber::zero>},
      {"arith.ori", 2, bitwise_op<std::bit_or{}, Absorber::truth>},
      {"arith.xori", 2, lower_exclusive_or},
      {"arith.shli", 2, integer_op<is_unsigned, 2, shift_left>},
      {"arith.shrui", 2, integer_op<is_unsigned, 2, shift_right>},
      {"arith.shrsi", 2, integer_op<is_signed, 2, shift_right_signed>},
      {"arith.minsi", 2, integer_op<is_signed, 2, smaller>},
      {"arith.maxsi", 2, integer_op<is_signed, 2, larger>},
      {"arith.minui", 2, integer_op<is_unsigned, 2, smaller>},
      {"arith.maxui", 2, integer_op<is_unsigned, 2, larger>},
      {"math.absi", 1, integer_op<is_signed, 1, [](auto x) { return x < 0 ? negated(x) : x; }>},
      {"tt.mulhiui", 2, integer_op<is_unsigned, 2, high_product>},
      {"arith.cmpi", 2, lower_integer_comparison},
  };
}

std::vector<Rule> float_rules() {
  constexpr auto square_root = [](auto x) { return std::sqrt(x); };
  return {
      {"arith.addf", 2, float_op<2, std::plus{}>},
      {"arith.subf", 2, float_op<2, std::minus{}>},
      {"arith.mulf", 2, float_op<2, std::multiplies{}, Absorber::zero>},
      {"arith.divf", 2, float_op<2, std::divides{}>},
      {"tt.precise_divf", 2, float_op<2, std::divides{}>},
      {"arith.remf", 2, float_op<2, [](auto x, auto y) { return std::fmod(x, y); }>},
      {"arith.negf", 1, float_op<1, std::negate{}>},
      {"arith.minnumf", 2, float_op<2, smaller_number>},
      {"arith.maxnumf", 2, float_op<2, larger_number>},
      {"arith.minimumf", 2, float_op<2, smaller_or_nan>},
      {"arith.maximumf", 2, float_op<2, larger_or_nan>},
      {"tt.clampf", 3, lower_clamp},
      {"math.fma", 3, float_op<3, [](auto x, auto y, auto z) { return std::fma(x, y, z); }>},
      {"math.absf", 1, float_op<1, [](auto x) { return std::abs(x); }>},
      {"math.floor", 1, float_op<1, [](auto x) { return std::floor(x); }>},
      {"math.ceil", 1, float_op<1, [](auto x) { return std::ceil(x); }>},
      {"math.sqrt", 1, float_op<1, square_root>},
      {"tt.precise_sqrt", 1, float_op<1, square_root>},
      {"math.rsqrt", 1, float_op<1, [](auto x) { return 1 / std::sqrt(x); }>},
      {"math.exp", 1, exponential_op<exp_loop, [](double x) { return std::exp(x); }>},
      {"math.exp2", 1, exponential_op<exp2_loop, [](double x) { return std::exp2(x); }>},
      {"math.log", 1, float_op<1, [](auto x) { return std::log(x); }>},
      {"math.log2", 1, float_op<1, [](auto x) { return std::log2(x); }>},
      {"math.sin", 1, float_op<1, [](auto x) { return std::sin(x); }>},
      {"math.cos", 1, float_op<1, [](auto x) { return std::cos(x); }>},
      {"math.erf", 1, float_op<1, [](auto x) { return std::erf(x); }>},
      {"arith.cmpf", 2, lower_float_comparison},
  };
}

}  // namespace

std::vector<Rule> arithmetic_rules() {
  std::vector<Rule> rules = {{"arith.constant", 0, lower_constant},
                             {"ub.poison", 0, lower_undefined},
                             {"arith.select", 3, lower_select}};
  std::ranges::copy(integer_rules(), std::back_inserter(rules));
  std::ranges::copy(float_rules(), std::back_inserter(rules));
  return rules;
}

}  // namespace limn::engine
