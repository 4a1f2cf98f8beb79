#include "query/memory/updates.h"

#include "query/values/data_flow.h"

namespace limn::query {

std::optional<Update> Update::of(const trace::Step& step, const trace::Use& use) {
  using enum arch::Operation;
  using Kind = trace::Operand::Kind;
  const arch::Operation operation = step.site->operation;
  const bool is_simple = operation == add || operation == subtract || operation == bitwise_and ||
                         operation == bitwise_or || operation == bitwise_xor;
  if (!is_simple || use.kind() != Kind::store || use.has_value || !use.has_address ||
      use.slot->reach != 0) {
    return std::nullopt;
  }
  const trace::Use* first = find_use(step, [](const trace::Use& each) {
    return (each.slot->terms & arch::term_bit(0)) != 0 && each.kind() == Kind::load;
  });
  const trace::Use* second = find_use(step, [](const trace::Use& each) {
    return (each.slot->terms & arch::term_bit(1)) != 0 && each.kind() == Kind::read;
  });
  if (first == nullptr || first->address != use.address ||
      (second != nullptr && !second->has_value)) {
    return std::nullopt;
  }
  const uint64_t term = second != nullptr
                            ? second->value >> (8 * std::countr_one(second->slot->unused_bytes))
                            : step.site->constant;
  return Update{.operation = operation, .term = term, .size = use.slot->size};
}

uint64_t Update::applied_to(uint64_t before) const {
  using enum arch::Operation;
  switch (operation) {
    case add:
      return trace::low_bytes(before + term, size);
    case subtract:
      return trace::low_bytes(before - term, size);
    case bitwise_and:
      return trace::low_bytes(before & term, size);
    case bitwise_or:
      return trace::low_bytes(before | term, size);
    default:
      return trace::low_bytes(before ^ term, size);
  }
}

}  // namespace limn::query
