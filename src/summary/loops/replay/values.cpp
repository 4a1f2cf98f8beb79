// The replayer's part for values.

#include <algorithm>

#include "summary/loops/replay/replayer.h"

namespace limn::summary::loops {
namespace {

// What is subtracted from is added to.
std::vector<Accumulation> accumulations_after(Op op, const Value& left, const Value& right) {
  const Op operation = op == Op::subtract ? Op::add : op;
  std::vector<Accumulation> all;
  if (op == Op::divide || op == Op::remainder) {
    return all;
  }
  for (const Value* side : {&left, &right}) {
    for (const Accumulation& each : side->accumulations) {
      const bool is_truth = each.operation == Op::negation && (op == Op::both || op == Op::either);
      if ((each.operation == Op::block || each.operation == operation || is_truth) &&
          (op != Op::subtract || side == &left)) {
        all.push_back({.read = each.read, .operation = operation});
      }
    }
  }
  return all;
}

}  // namespace

Polynomial Replayer::number_of(const Value& value) {
  return value.kind == Value::Kind::integer && !value.number.is_lost() ? value.number
                                                                       : new_symbol();
}

Polynomial Replayer::truth_of(const Value& value) {
  return history_.symbols.truth_of(number_of(value));
}

// A negative number is a huge one without its sign. In a loop's test that would be an overrun.
bool Replayer::is_not_negative(const Value& value) const {
  return rehearsal_ == nullptr && value.kind == Value::Kind::integer &&
         history_.prover_for(state_.scope).is_at_most(0, value.number);
}

Value Replayer::evaluate(const Node& node) {
  switch (node.op) {
    case Op::integer:
      return Value::of(node.number);
    case Op::load: {
      const Place place = locate(node.parts[0]);
      site_.line = node.line;
      return load(place, node.number);
    }
    case Op::address: {
      Place place = locate(node.parts[0]);
      if (node.number != 0 && place.shape != nullptr) {
        place = packed(place);
      }
      return Value::pointer_to(place);
    }
    case Op::widen:
      return Value::of(number_of(run(node.parts[0])));
    case Op::cast: {
      Value pointer = run(node.parts[0]);
      if (pointer.kind == Value::Kind::pointer) {
        pointer.place = member_of(pointer.place, cast_member, shares_bytes);
      }
      return pointer;
    }
    case Op::both:
    case Op::either:
    case Op::negation:
      return evaluate_logic(node);
    case Op::less:
    case Op::at_most:
    case Op::equal: {
      const Value left = run(node.parts[0]);
      const Value right = run(node.parts[1]);
      const bool may_wrap = node.number != 0 && &node != loop_test_ &&
                            !(is_not_negative(left) && is_not_negative(right));
      return compare(node.op, may_wrap ? Value() : left, right);
    }
    case Op::call:
      return call(node);
    case Op::allocation:
      evaluate_opaque(node);
      return memory_.allocate();
    case Op::opaque:
      return evaluate_opaque(node);
    default:
      return evaluate_arithmetic(node);
  }
}

Value Replayer::evaluate_opaque(const Node& node) {
  Time birth = node.parts.empty() ? memory_.now() : 0;
  for (const Node& part : node.parts) {
    const Value value = run(part);
    birth =
        std::max(birth, value.kind == Value::Kind::integer ? value.number.birth() : memory_.now());
  }
  // Where it is of floating point, it is no integer; but then nothing asks for its number.
  return Value::of(history_.symbols.add(birth));
}

Value Replayer::evaluate_arithmetic(const Node& node) {
  constexpr std::array operations = {Op::add,       Op::subtract, Op::multiply, Op::divide,
                                     Op::remainder, Op::minimum,  Op::maximum,  Op::bit_and,
                                     Op::bit_or,    Op::bit_xor};
  if (!contains(operations, node.op)) {
    return {};
  }
  Value value = run(node.parts[0]);
  for (const Node& part : std::span(node.parts).subspan(1)) {
    value = combine(node.op, value, run(part));
  }
  return value;
}

Value Replayer::combine(Op op, const Value& left, const Value& right) {
  Value value{.accumulations = accumulations_after(op, left, right)};
  if (left.kind != Value::Kind::integer || right.kind != Value::Kind::integer) {
    return value;
  }
  Symbols& symbols = history_.symbols;
  const Polynomial& one = left.number;
  const Polynomial& other = right.number;
  value.kind = Value::Kind::integer;
  switch (op) {
    case Op::add:
      value.number = one + other;
      break;
    case Op::subtract:
      value.number = one - other;
      break;
    case Op::multiply:
      value.number = one * other;
      break;
    case Op::divide:
      value.number = symbols.quotient(one, other);
      break;
    case Op::remainder:
      value.number = symbols.remainder(one, other);
      break;
    case Op::minimum:
      value.number = symbols.minimum(one, other);
      break;
    case Op::maximum:
      value.number = symbols.maximum(one, other);
      break;
    default:
      value.number = symbols.add(std::max(one.birth(), other.birth()));
  }
  value.number = number_of(value);
  return value;
}

Value Replayer::evaluate_logic(const Node& node) {
  // To `&&` and `||`, `x != 0` is `x`.
  if (const Node& test = node.parts[0]; node.op == Op::negation && test.op == Op::equal &&
                                        test.parts[1].op == Op::integer &&
                                        test.parts[1].number == 0) {
    const Value tested = run(test.parts[0]);
    Value value = Value::of(truth_of(tested));
    value.accumulations = accumulations_after(Op::negation, tested, {});
    return value;
  }
  const Value left = run(node.parts[0]);
  const Polynomial first = truth_of(left);
  if (node.op == Op::negation) {
    return Value::of(1 - first);
  }
  // `a || b` is `!(!a && !b)`.
  const auto adjusted = [&](const Polynomial& truth) {
    return node.op == Op::both ? truth : 1 - truth;
  };
  if (adjusted(first) == 0 && rehearsal_ == nullptr) {
    return Value::of(first);
  }
  State skipped = state_;
  enter_scope(adjusted(first));
  const Value right = run(node.parts[1]);
  merge(std::move(skipped));
  Value value =
      Value::of(adjusted(history_.symbols.both(adjusted(first), adjusted(truth_of(right)))));
  // Whether the second part is evaluated depends on the first, which only matters if it has
  // effects.
  if (!node.parts[1].has_effects) {
    value.accumulations = accumulations_after(node.op, left, right);
  }
  return value;
}

Value Replayer::compare(Op op, const Value& left, const Value& right) {
  const auto is_pointer = [](const Value& value) {
    return value.kind == Value::Kind::pointer || value.kind == Value::Kind::allocation;
  };
  std::optional<Polynomial> difference;
  if (left.kind == Value::Kind::integer && right.kind == left.kind) {
    difference = right.number - left.number;
  } else if (is_pointer(left) && is_pointer(right)) {
    difference = distance_between(target_of(right).path, target_of(left).path);
  }
  if (!difference || difference->is_lost()) {
    difference = new_symbol();
  }
  Symbols& symbols = history_.symbols;
  return Value::of(op == Op::equal
                       ? symbols.is_zero(*difference)
                       : symbols.is_not_negative(*difference - (op == Op::less ? 1 : 0)));
}

}  // namespace limn::summary::loops
