#include "object/symbol_table.h"

#include <algorithm>
#include <tuple>

#include "base/core/arena_list.h"

namespace limn::object {
namespace {

using Entry = SymbolTable::Entry;

bool names_something(const ObjectFile& file, const Symbol& symbol) {
  const bool is_named_kind = symbol.kind == SymbolKind::function ||
                             symbol.kind == SymbolKind::data || symbol.kind == SymbolKind::label;
  return is_named_kind && symbol.section != nullptr && !symbol.name.empty() &&
         (symbol.section->is_loaded || symbol.section->is_code) &&
         symbol.section->range().contains(symbol.address) && !symbol.name.starts_with(".L") &&
         !is_mapping_symbol(file, symbol);
}

void collect(const ObjectFile& file, ArenaList<Entry>& entries) {
  std::string_view source_file;
  for_each_symbol(file, [&](const Symbol& symbol) {
    if (symbol.kind == SymbolKind::file) {
      source_file = symbol.name;
    }
    if (symbol.kind == SymbolKind::boundary) {
      entries.push_back({.range = {.begin = symbol.address}, .kind = symbol.kind});
    }
    if (!names_something(file, symbol)) {
      return;
    }
    const uint64_t room = symbol.section->range().end - symbol.address;
    const uint64_t size = symbol.size == 0 ? room : std::min(symbol.size, room);
    entries.push_back({.name = symbol.name,
                       .source_file = symbol.is_local ? source_file : std::string_view(),
                       .range = {.begin = symbol.address, .end = symbol.address + size},
                       .kind = symbol.kind,
                       .has_size = symbol.size != 0,
                       .is_local = symbol.is_local,
                       .is_weak = symbol.is_weak,
                       .is_code = symbol.section->is_code,
                       .is_cuda_kernel = symbol.is_cuda_kernel});
  });
}

// Among aliases, the name that a person would expect sorts first: `malloc`, not `__libc_malloc`.
bool is_better_alias(const Entry& left, const Entry& right) {
  const auto rank = [](const Entry& entry) {
    return std::tuple(!entry.has_size, entry.kind == SymbolKind::label, entry.is_local,
                      entry.name.find_first_not_of('_'), entry.is_weak, entry.name);
  };
  return rank(left) < rank(right);
}

void end_unsized_at_next(std::span<Entry> entries) {
  Address next = ~Address{0};
  for (size_t i = entries.size(); i-- > 0;) {
    if (i + 1 < entries.size() && entries[i + 1].range.begin != entries[i].range.begin) {
      next = entries[i + 1].range.begin;
    }
    if (!entries[i].has_size) {
      entries[i].range.end = std::min(entries[i].range.end, next);
    }
  }
}

std::span<const Entry> list_entries(Arena& arena, std::span<const ObjectFile* const> files) {
  // Fresh pages cost more than all else here, so the list is neither grown nor copied.
  ArenaList<Entry> entries(arena);
  size_t expected = 0;
  for (const ObjectFile* file : files) {
    expected += SymbolList::best_of(*file).size();
  }
  entries.reserve(expected);
  for (const ObjectFile* file : files) {
    collect(*file, entries);
  }
  std::ranges::sort(entries, [](const Entry& left, const Entry& right) {
    return left.range.begin != right.range.begin ? left.range.begin < right.range.begin
                                                 : is_better_alias(left, right);
  });
  const auto repeats = std::ranges::unique(entries, [](const Entry& left, const Entry& right) {
    return left.range.begin == right.range.begin && left.name == right.name;
  });
  entries.truncate(entries.size() - repeats.size());
  end_unsized_at_next(entries.items());
  const auto boundaries = std::ranges::remove(entries, SymbolKind::boundary, &Entry::kind);
  entries.truncate(entries.size() - boundaries.size());
  return entries.items();
}

}  // namespace

SymbolTable::SymbolTable(Arena& arena, std::span<const ObjectFile* const> files)
    : SymbolTable(arena, list_entries(arena, files)) {}

SymbolTable::SymbolTable(Arena& arena, std::span<const Entry> entries) : entries_(entries) {
  ScratchList<RangeIndex<const Entry*>::Item> items(arena);
  items.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    if (items.empty() || items.back().range.begin != entry.range.begin ||
        (entry.has_size && entry.range.end > items.back().range.end)) {
      items.push_back({.range = entry.range, .value = &entry});
    }
  }
  index_ = RangeIndex<const Entry*>(items);
}

// A symbol with a size beats a label within it; among equals, the innermost wins.
const Entry* SymbolTable::find(Address address, Address& limit) const {
  const Entry* best = nullptr;
  const auto rank = [](const Entry* entry) {
    return std::tuple(entry->has_size, entry->range.begin, ~entry->range.end);
  };
  const Address next_change = index_.visit(address, [&](const auto& item) {
    if (best == nullptr || rank(item.value) > rank(best)) {
      best = item.value;
    }
  });
  limit = std::min(limit, next_change);
  return best;
}

std::span<const Entry> SymbolTable::starting_at(Address address) const {
  return std::ranges::equal_range(entries_, address, {},
                                  [](const Entry& entry) { return entry.range.begin; });
}

}  // namespace limn::object
