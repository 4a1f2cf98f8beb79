#include "query/compare/step_comparison.h"

#include <map>
#include <ranges>

#include "query/values/data_flow.h"

namespace limn::query {
namespace {

using trace::RegisterValue;
using trace::Site;
using trace::Use;
using Kind = trace::Operand::Kind;

const Use* find_write(const Step& step, trace::RegisterId name) {
  return find_use(
      step, [&](const Use& use) { return use.kind() == Kind::write && use.slot->name == name; });
}

RegisterValue value_after(const StepComparison::Side& side, trace::RegisterId name) {
  if (const Use* write = find_write(side.step, name)) {
    return as_register(*write);
  }
  return side.step.site->has(Site::hides_writes) ? RegisterValue() : side.state.value_of(name);
}

// One log may show a general register widened, with zeros or by its sign. Of other registers, one
// may show just a part.
bool are_equal(RegisterValue left, RegisterValue right, bool is_general) {
  const auto [narrow, wide] = std::ranges::minmax({left, right}, {}, &RegisterValue::size);
  if (trace::low_bytes(narrow.bits ^ wide.bits, narrow.size) != 0) {
    return false;
  }
  const uint64_t high_mask =
      trace::low_bytes(UINT64_MAX, wide.size) & ~trace::low_bytes(UINT64_MAX, narrow.size);
  const uint64_t high = wide.bits & high_mask;
  return !is_general || high == 0 || high == high_mask;
}

// Logs may split a wide store differently, so stores are compared byte by byte.
using StoredBytes = std::map<Address, std::optional<uint8_t>>;

// Returns nothing if the address of any store is unknown.
std::optional<StoredBytes> bytes_stored_by(const Step& step) {
  StoredBytes bytes;
  for (const Use& use : step.uses) {
    if (use.kind() != Kind::store) {
      continue;
    }
    if (!use.has_address) {
      return std::nullopt;
    }
    for (size_t index = 0; index < use.slot->size; ++index) {
      bytes[use.address + index] =
          use.has_value ? std::optional<uint8_t>(use.value >> (8 * index)) : std::nullopt;
    }
  }
  return bytes;
}

bool is_send(const Use& use) {
  return use.kind() == Kind::send;
}

}  // namespace

StepComparison::Facts::Facts(const trace::Catalog& own, const trace::Catalog& other)
    : catalog(own) {
  const trace::RegisterCatalog& registers = own.registers();
  for (size_t id = 0; id < registers.id_count(); ++id) {
    other_ids.push_back(other.registers().find_word(registers.name_of(id), registers.word_of(id)));
    is_general.push_back(registers.register_of(id).is(arch::Register::Kind::general));
  }
  const auto is_logged_store = [](const trace::Slot& slot) {
    return slot.kind == Kind::store && slot.stores_address();
  };
  logs_stores = std::ranges::any_of(own.sites(), [&](const Site& site) {
    return std::ranges::any_of(site.slots, is_logged_store);
  });
}

std::string_view StepComparison::compare_writes(const Facts& facts, const Side& writer,
                                                const Side& other, uint64_t& count) {
  for (const Use& use : writer.step.uses) {
    if (use.kind() != Kind::write || !use.has_value) {
      continue;
    }
    const std::optional<trace::RegisterId> id = facts.other_ids[use.slot->name];
    const bool is_general = facts.is_general[use.slot->name];
    const RegisterValue value = id ? value_after(other, *id) : RegisterValue();
    const bool is_missing = is_general && use.slot->source == trace::Slot::Source::stored &&
                            other.step.site->has(Site::lists_all_results) &&
                            (!id || find_write(other.step, *id) == nullptr);
    count += value.size != 0 ? 1 : 0;
    if (value.size != 0 ? !are_equal(as_register(use), value, is_general) : is_missing) {
      return facts.catalog.registers().name_of(use.slot->name);
    }
  }
  return "";
}

bool StepComparison::have_same_stores(const Step& first, const Step& second) {
  const std::optional<StoredBytes> left = bytes_stored_by(first);
  const std::optional<StoredBytes> right = bytes_stored_by(second);
  if (!left || !right || (left->empty() && right->empty())) {
    return true;
  }
  if (left->empty() || right->empty()) {
    const Step& without = left->empty() ? first : second;
    const Facts& facts = left->empty() ? first_ : second_;
    return !facts.logs_stores || !without.site->has(Site::lists_all_results);
  }
  ++compared_values_;
  return std::ranges::equal(*left, *right, [](const auto& one, const auto& other) {
    return one.first == other.first && (!one.second || !other.second || one.second == other.second);
  });
}

bool StepComparison::have_same_sends(const Step& first, const Step& second) {
  if (find_use(first, is_send) == nullptr || find_use(second, is_send) == nullptr) {
    return true;
  }
  ++compared_values_;
  const auto are_same = [](const Use& one, const Use& other) {
    return trace::peer_of(one.address) == trace::peer_of(other.address) &&
           (!one.has_value || !other.has_value || have_same_bits(one, other));
  };
  std::vector<Use> left;
  std::vector<Use> right;
  std::ranges::copy_if(first.uses, std::back_inserter(left), is_send);
  std::ranges::copy_if(second.uses, std::back_inserter(right), is_send);
  return std::ranges::equal(left, right, are_same);
}

std::string_view StepComparison::find_difference(const Side& first, const Side& second) {
  uint64_t counted_already = 0;
  if (const auto name = compare_writes(first_, first, second, compared_values_); !name.empty()) {
    return name;
  }
  if (const auto name = compare_writes(second_, second, first, counted_already); !name.empty()) {
    return name;
  }
  if (!have_same_stores(first.step, second.step)) {
    return "the store";
  }
  return have_same_sends(first.step, second.step) ? "" : "the message";
}

}  // namespace limn::query
