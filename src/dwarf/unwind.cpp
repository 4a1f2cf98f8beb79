#include "dwarf/unwind.h"

namespace limn::dwarf {
namespace {

using Kind = Rule::Kind;

Computed evaluate_rule(const FrameSection& section, Rule rule, const FrameState& frame,
                       std::optional<uint64_t> first) {
  Cursor cursor(section.bytes, section.order, rule.value);
  return evaluate(cursor.take(cursor.uleb()), frame, first);
}

Computed recover(const FrameRules& rules, size_t number, Address cfa, const FrameState& frame) {
  const Rule rule = rules.row.registers[number];
  switch (rule.kind) {
    case Kind::unchanged:
      return frame.read_register(number);
    case Kind::saved_at_offset:
      return frame.read_memory(cfa + rule.value, frame.address_size);
    case Kind::is_offset:
      return frame.wrapped(cfa + rule.value);
    case Kind::in_register:
      return frame.read_register(rule.value);
    case Kind::saved_at_expression: {
      const Computed place = evaluate_rule(rules.section, rule, frame, cfa);
      return place ? frame.read_memory(*place, frame.address_size) : place;
    }
    case Kind::is_expression:
      return evaluate_rule(rules.section, rule, frame, cfa);
    case Kind::undefined:
      break;
  }
  return std::unexpected(Obstacle::unknown_register);
}

}  // namespace

Computed find_cfa(const FrameRules& rules, const FrameState& frame) {
  const Row& row = rules.row;
  if (row.cfa.kind == Kind::is_expression) {
    return evaluate_rule(rules.section, row.cfa, frame, std::nullopt);
  }
  if (row.cfa.kind != Kind::is_offset) {
    return std::unexpected(Obstacle::malformed);
  }
  const Computed base = frame.read_register(row.cfa_register);
  return base ? frame.wrapped(*base + row.cfa.value) : base;
}

Computed unwind(const FrameRules& rules, size_t stack_pointer, Registers& registers,
                Target& target) {
  if (rules.row.registers[rules.return_address_register].kind == Kind::undefined) {
    return 0;
  }
  const FrameState frame{
      .registers = registers, .target = target, .address_size = rules.section.address_size};
  const Computed cfa = find_cfa(rules, frame);
  const Computed return_address =
      cfa ? recover(rules, rules.return_address_register, *cfa, frame) : cfa;
  if (!return_address) {
    return return_address;
  }
  Registers caller = registers;
  caller.set(stack_pointer, *cfa);
  for (size_t number = 0; number < Registers::count; ++number) {
    if (rules.row.registers[number].kind != Kind::unchanged) {
      const Computed value = recover(rules, number, *cfa, frame);
      caller.set(number, value ? std::optional(*value) : std::nullopt);
    }
  }
  registers = caller;
  return return_address;
}

}  // namespace limn::dwarf
