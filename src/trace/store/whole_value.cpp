#include "trace/store/whole_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/host/element.h"

namespace limn::trace {
namespace {

constexpr Slot slot_of_missing_word{.source = Slot::Source::unknown, .size = word_size};

// Visits the register that `first` is a word of, unless an earlier use has done that. A write is of
// the whole register. A read goes as far as the highest word that is read.
void visit_wide_operand(const RegisterCatalog& registers, const Step& step, const Use& first,
                        VisitValue visit) {
  const Register& whole = registers.register_of(first.slot->name);
  const bool is_write = first.kind() == Operand::Kind::write;
  std::vector<Use> words;
  const Use* lowest = &first;
  for (const Use& use : step.uses) {
    const bool is_operand = use.kind() == first.kind();
    const bool is_unwritten = is_write && use.kind() == Operand::Kind::state;
    if ((!is_operand && !is_unwritten) || &registers.register_of(use.slot->name) != &whole) {
      continue;
    }
    if (is_operand && &use < &first) {
      return;
    }
    const size_t index = registers.word_of(use.slot->name);
    words.resize(std::max(words.size(), index + 1), {.slot = &slot_of_missing_word});
    words[index] = use;
    lowest = is_operand && index < registers.word_of(lowest->slot->name) ? &use : lowest;
  }
  // One float stands alone if the instruction computes just that, or the log has never shown the
  // rest.
  const bool is_scalar = is_write && words[0].kind() == Operand::Kind::write &&
                         step.site->operation != arch::Operation::other;
  if (words[0].as_float() &&
      (is_scalar || std::ranges::none_of(std::span(words).subspan(1), &Use::has_value))) {
    words.resize(1);
  }
  visit(WholeValue(*lowest, words));
}

// Returns how many of the uses are words of the access that the first one starts.
size_t size_of_access(std::span<const Use> uses) {
  size_t count = 1;
  while (count < uses.size() && uses[count].kind() == uses[0].kind() &&
         uses[count].slot->size == word_size &&
         uses[count].slot->position == uses[0].slot->position + (count * word_size)) {
    ++count;
  }
  return count;
}

Slot slot_in_state(const RegisterCatalog& registers, RegisterId id, RegisterValue value) {
  const bool is_bare_float = value.format == arch::Format() && registers.word_of(id) == 0 &&
                             registers.register_of(id).is(arch::Register::Kind::floating);
  const arch::Format format =
      is_bare_float ? arch::Format{arch::float_type(value.size)} : value.format;
  return {.kind = Operand::Kind::state,
          .size = value.size,
          .format = arch::fit_to_size(format, value.size),
          .name = id};
}

}  // namespace

std::optional<std::string> WholeValue::to_hex() const {
  if (!std::ranges::all_of(words_, &Use::has_value)) {
    return std::nullopt;
  }
  if (words_.size() == 1) {
    return fmt::format("{:#x}", words_[0].value);
  }
  std::string text = "0x";
  for (const Use& word : std::views::reverse(words_)) {
    text += fmt::format("{:016x}", word.value);
  }
  return text;
}

// An instruction that writes one number to a vector register leaves zeros above it.
bool WholeValue::is_vector() const {
  const arch::Format format = words_[0].slot->format;
  const auto has_more = [](const Use& word) {
    return (word.has_value && word.value != 0) || word.slot->format.float_size() != 0;
  };
  return format.is_vector || (words_.size() > 1 && format == arch::Format()) ||
         std::ranges::any_of(words_.subspan(1), has_more);
}

ElementType WholeValue::lane_type() const {
  const arch::Format format = use_.slot->format;
  return format.is_vector || format.float_size() != 0 ? format.type : ElementType::u64;
}

std::vector<std::optional<Element>> WholeValue::lanes() const {
  const ElementType type = lane_type();
  const size_t size = size_of(type);
  std::vector<std::optional<Element>> lanes;
  for (const Use& word : words_) {
    for (size_t offset = 0; offset < word_size; offset += size) {
      const Element lane{.type = type, .bits = low_bytes(word.value >> (8 * offset), size)};
      lanes.push_back(word.has_value ? std::optional(lane) : std::nullopt);
    }
  }
  return lanes;
}

void for_each_operand(const Catalog& catalog, const Step& step, VisitValue visit) {
  const RegisterCatalog& registers = catalog.registers();
  for (std::span<const Use> rest = step.uses; !rest.empty();) {
    const Use& use = rest[0];
    const std::span<const Use> words = rest.first(use.slot->is_memory() ? size_of_access(rest) : 1);
    rest = rest.subspan(words.size());
    if (use.kind() == Operand::Kind::state) {
      continue;
    }
    if (use.slot->is_register() && registers.register_of(use.slot->name).words.size() > 1) {
      visit_wide_operand(registers, step, use, visit);
    } else {
      visit(WholeValue(use, words));
    }
  }
}

void for_each_register(const Catalog& catalog, const CoreState& state, VisitValue visit) {
  for (const Register* each : catalog.registers().in_natural_order()) {
    std::vector<Slot> slots(each->words.size(), slot_of_missing_word);
    std::vector<Use> words;
    for (const std::optional<RegisterId> id : each->words) {
      const RegisterValue value = id ? state.value_of(*id) : RegisterValue();
      Slot& slot = slots[words.size()];
      slot = value.size != 0 ? slot_in_state(catalog.registers(), *id, value) : slot;
      words.push_back({.slot = &slot, .value = value.bits, .has_value = value.size != 0});
    }
    if (const auto known = std::ranges::find_if(words, &Use::has_value); known != words.end()) {
      visit(WholeValue(*known, words));
    }
  }
}

}  // namespace limn::trace
