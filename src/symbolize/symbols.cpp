#include "symbolize/symbols.h"

#include <algorithm>

#include "object/plt.h"
#include "symbolize/name_match.h"

namespace limn::symbolize {

object::SymbolTable Symbols::read_table() const {
  const auto stored = source_ != nullptr ? source_->symbols() : std::nullopt;
  return stored ? object::SymbolTable(*arena_, *stored) : object::SymbolTable(*arena_, files_);
}

const Symbols::Entry* Symbols::find_plt_stub(Address address, Address& limit) const {
  const object::Section* section =
      files_.empty() ? nullptr : files_.back()->code_section_at(address);
  if (section == nullptr || !object::is_plt(*section)) {
    return nullptr;
  }
  const auto read = [&] {
    return object::SymbolTable(*arena_, object::list_plt_stubs(*arena_, *files_.back(), table()));
  };
  return plt_stubs_.get(read).find(address, limit);
}

std::string_view Symbols::full_name_of(const Entry& entry) const {
  const FunctionName* function = function_of(entry);
  return function != nullptr ? names_->full(*function) : "";
}

std::span<const Symbols::Named> Symbols::list_names(bool demangled) const {
  ScratchList<Named> names(*arena_);
  for (const Entry& entry : table().entries()) {
    const std::string_view unversioned = entry.name.substr(0, entry.name.find('@'));
    if (!demangled) {
      names.push_back({.name = unversioned, .entry = &entry});
      continue;
    }
    // A function's name means its start, and not the parts that were split from it.
    if (!entry.name.contains(".cold") && !entry.name.contains("part.")) {
      names.push_back({.name = identifier_of(full_name_of(entry)), .entry = &entry});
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
  if (!found.empty()) {
    return;
  }
  const auto identifiers = identifiers_.get([&] { return list_names(/*demangled=*/true); });
  const auto alike = std::ranges::equal_range(identifiers, identifier_of(name), {}, &Named::name);
  for (const NameMatch wanted : {NameMatch::whole, NameMatch::partial}) {
    for (const Named& each : alike) {
      const bool is_new = found.empty() || found.back()->range.begin != each.entry->range.begin;
      if (is_new && match_name(name, full_name_of(*each.entry)) == wanted) {
        found.push_back(each.entry);
      }
    }
    if (!found.empty()) {
      return;
    }
  }
}

}  // namespace limn::symbolize
