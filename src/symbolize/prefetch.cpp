#include "symbolize/prefetch.h"

#include <array>

#include "base/core/numbers.h"

// A lookup follows about nine pointers, each to memory that is not in the cache, and waiting for
// them is most of its time. Here a group of lookups takes each step together: every one asks for
// its next record and moves on, so their waits overlap.
namespace limn::symbolize {
namespace {

struct Lookup {
  Address address = 0;
  Location location;
  const dwarf::InlineTree* tree = nullptr;
  const dwarf::InlinedCall* call = nullptr;
};

void reach_function(const Module& module, Lookup& lookup) {
  Address limit = 0;
  lookup.location = module.locator().locate(lookup.address, limit);
  if (const FunctionRange* function = lookup.location.function) {
    __builtin_prefetch(function->value);
    __builtin_prefetch(reinterpret_cast<const char*>(function->value + 1) - 1);
  }
  if (const Sequence* sequence = lookup.location.sequence) {
    lookup.location.unit->lines().prefetch_bucket(*sequence, lookup.address);
  }
}

void reach_tables(Lookup& lookup) {
  if (const Sequence* sequence = lookup.location.sequence) {
    lookup.location.unit->lines().prefetch_rows(*sequence, lookup.address);
  }
  if (const FunctionRange* function = lookup.location.function) {
    lookup.tree = &function->value->inline_tree();
    lookup.tree->prefetch();
  }
}

void reach_call(Lookup& lookup) {
  Address limit = 0;
  lookup.call = lookup.tree != nullptr ? lookup.tree->innermost(lookup.address, limit) : nullptr;
  __builtin_prefetch(lookup.call);
}

template <typename Visit>
void for_each_known_name(const Lookup& lookup, Visit&& visit) {
  const auto visit_slot = [&](const CacheSlot& slot) {
    if (const auto* name = slot.peek<FunctionName>()) {
      visit(*name);
    }
  };
  for (const auto* call = lookup.call; call != nullptr; call = lookup.tree->outer(*call)) {
    visit_slot(call->name);
  }
  if (lookup.tree != nullptr) {
    visit_slot(lookup.location.function->value->name());
  }
}

}  // namespace

void prefetch(const Module& module, std::span<Located, prefetch_group_size> group) {
  if (module.source() != nullptr) {
    for (const Located& each : group) {
      module.source()->prefetch(each.address);
    }
    return;
  }
  std::array<Lookup, prefetch_group_size> lookups;
  for (size_t i = 0; i < lookups.size(); ++i) {
    lookups[i].address = group[i].address;
    if (module.program().code_section_at(group[i].address) != nullptr) {
      reach_function(module, lookups[i]);
    }
    group[i].location = lookups[i].location;
  }
  for (Lookup& lookup : lookups) {
    reach_tables(lookup);
  }
  for (Lookup& lookup : lookups) {
    reach_call(lookup);
  }
  for (const Lookup& lookup : lookups) {
    for_each_known_name(lookup, [](const FunctionName& name) { name.prefetch(); });
  }
  for (const Lookup& lookup : lookups) {
    for_each_known_name(lookup, [](const FunctionName& name) { name.prefetch_text(); });
  }
}

void prefetch(const Module& module, std::span<const std::string_view> queries,
              std::span<Located, prefetch_group_size> group) {
  constexpr Address nowhere = ~Address{0};
  for (size_t i = 0; i < group.size(); ++i) {
    group[i].address = i < queries.size() ? parse_hex(queries[i]).value_or(nowhere) : nowhere;
  }
  prefetch(module, group);
}

}  // namespace limn::symbolize
