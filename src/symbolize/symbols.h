#pragma once

#include <span>
#include <string_view>

#include "base/core/arena_list.h"
#include "object/symbol_table.h"
#include "symbolize/frame_source.h"

namespace limn::symbolize {

// A module's symbols, from all its files. They are read on first use, which many lookups never
// need.
class Symbols {
 public:
  using Entry = object::SymbolTable::Entry;

  // The program is the last of `files`. `source` may be null.
  Symbols(Arena& arena, std::span<const object::ObjectFile* const> files,
          const FunctionNames& names, const FrameSource* source)
      : arena_(&arena), files_(files), names_(&names), source_(source) {}

  const object::SymbolTable& table() const {
    return table_.get([&] { return read_table(); });
  }

  // Returns the stub at `address`, which is called as in `puts@plt`, or null. `limit` is lowered to
  // where that may change. Stubs are not in the table, so that `puts` never means one.
  const Entry* find_plt_stub(Address address, Address& limit) const;

  // The function that a symbol is, or is a part or a copy of. Null only when memory runs out.
  const FunctionName* function_of(const Entry& entry) const {
    return names_->of_symbol(without_clone_suffix(entry.name));
  }
  std::string_view full_name_of(const Entry& entry) const;

  // Returns whether a symbol is spelled exactly `name`.
  bool has(std::string_view name) const;

  // Adds those that are, one for each address.
  void find_exact(std::string_view name, ArenaList<const Entry*>& found) const {
    add_matches(exact_names(), name, found);
  }

  // Finds the symbols of that name, or else those whose source names match it best.
  void find(std::string_view name, ArenaList<const Entry*>& found) const;

 private:
  struct Named {
    std::string_view name;
    const Entry* entry = nullptr;
  };

  object::SymbolTable read_table() const;
  std::span<const Named> list_names(bool demangled) const;
  std::span<const Named> exact_names() const {
    return exact_names_.get([&] { return list_names(/*demangled=*/false); });
  }
  static void add_matches(std::span<const Named> names, std::string_view name,
                          ArenaList<const Entry*>& found);

  Arena* arena_;
  std::span<const object::ObjectFile* const> files_;
  const FunctionNames* names_;
  const FrameSource* source_;
  Lazy<object::SymbolTable> table_;
  Lazy<object::SymbolTable> plt_stubs_;
  Lazy<std::span<const Named>> exact_names_;
  Lazy<std::span<const Named>> identifiers_;
};

}  // namespace limn::symbolize
