#include "symbolize/symbols.h"

#include <algorithm>

namespace limn::symbolize {

std::span<const Symbols::Named> Symbols::list_names(bool demangled) const {
  ScratchList<Named> names(*arena_);
  for (const Entry& entry : table().entries()) {
    const std::string_view unversioned = entry.name.substr(0, entry.name.find('@'));
    if (!demangled) {
      names.push_back({.name = unversioned, .entry = &entry});
      continue;
    }
    const FunctionName* function = names_->of_symbol(entry.name);
    if (function != nullptr && !entry.name.contains(".cold")) {
      names.push_back({.name = names_->full(*function), .entry = &entry});
      names.push_back({.name = names_->qualified(*function), .entry = &entry});
    }
  }
  std::ranges::sort(names, {}, [](const Named& each) { return std::pair(each.name, each.entry); });
  return names.keep();
}

void Symbols::add_matches(std::span<const Named> names, std::string_view name,
                          ArenaList<const Entry*>& found) {
  for (const Named& match : std::ranges::equal_range(names, name, {}, &Named::name)) {
    if (found.empty() || found.back()->range.begin != match.entry->range.begin) {
      found.push_back(match.entry);
    }
  }
}

bool Symbols::has(std::string_view name) const {
  return std::ranges::binary_search(exact_names(), name, {}, &Named::name);
}

void Symbols::find(std::string_view name, ArenaList<const Entry*>& found) const {
  find_exact(name, found);
  if (found.empty()) {
    add_matches(demangled_names_.get([&] { return list_names(/*demangled=*/true); }), name, found);
  }
}

}  // namespace limn::symbolize
