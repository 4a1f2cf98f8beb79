#pragma once

#include <string_view>

#include "base/core/arena_map.h"
#include "dwarf/names.h"
#include "symbolize/demangle/demangle.h"

namespace limn::symbolize {

// What a function is called. Its longer spellings are worked out on first use, by `FunctionNames`.
class FunctionName {
 public:
  FunctionName(std::string_view name, std::string_view linkage_name, dwarf::EntryRef entry)
      : name_(name), linkage_name_(linkage_name), entry_(entry) {}

  // For a function whose name with its scopes is known already; see `FunctionNames::scoped`.
  FunctionName(std::string_view name, std::string_view linkage_name, std::string_view scoped)
      : name_(name), linkage_name_(linkage_name) {
    scoped_.get([&] { return scoped; });
  }

  // Returns the source's name without scopes: `at`. It is empty if only the symbol table knows the
  // function.
  std::string_view name() const { return name_; }

  // Returns the name that the linker knows: `_ZN4Grid2atEi`. It is `name()` where the debug info
  // gives no other.
  std::string_view linkage_name() const { return linkage_name_.empty() ? name_ : linkage_name_; }

  // These ask for the record, and then for its text, without waiting for them.
  void prefetch() const {
    __builtin_prefetch(&name_);
    __builtin_prefetch(&demangled_);
  }
  void prefetch_text() const {
    const std::string_view* demangled = demangled_.peek();
    const std::string_view text =
        demangled != nullptr && !demangled->empty() ? *demangled : linkage_name();
    prefetch_bytes(as_bytes(text), /*most_lines=*/8);
  }

 private:
  friend class FunctionNames;

  std::string_view name_;
  std::string_view linkage_name_;
  Lazy<std::string_view> demangled_;
  dwarf::EntryRef entry_;
  Lazy<std::string_view> scoped_;
  Lazy<std::string_view> qualified_;
};

// Makes each function's name once, however many units and inlined calls repeat it.
// Any thread may use it. Calls return null only when memory runs out.
class FunctionNames {
 public:
  FunctionNames(Arena& arena, Demangler cxx_demangler);

  // For the entry of a function or of an inlined call.
  const FunctionName* of_entry(dwarf::EntryRef entry) const;
  const FunctionName* of_symbol(std::string_view symbol) const;
  // For a function whose entries lack the linkage name that its symbol has.
  const FunctionName* with_symbol(const FunctionName& function, std::string_view symbol) const;

  // `Grid::at(int)`, or the linkage name if it is not mangled. This is what addr2line prints.
  std::string_view demangled(const FunctionName& function) const;

  // `Grid::at(int)`. Without a mangled name, the source's name with its scopes.
  std::string_view full(const FunctionName& function) const;

  // `Grid::at`.
  std::string_view qualified(const FunctionName& function) const;

  // `Grid::at`, from the debug info alone. It stands in for a name that cannot be demangled.
  std::string_view scoped(const FunctionName& function) const;

  // Returns whether a symbol's name has the scopes that the debug info gives a function.
  bool have_same_scopes(const FunctionName& symbol, const FunctionName& function) const;

  const dwarf::Scopes& scopes() const { return scopes_; }

 private:
  std::string_view try_demangle(const FunctionName& function) const;
  const FunctionName* make(std::string_view name, std::string_view linkage_name,
                           dwarf::EntryRef entry) const;

  Arena* arena_;
  Demangler cxx_demangler_;
  dwarf::Scopes scopes_;
  mutable ArenaMap<const FunctionName> by_entry_;
  mutable ArenaMap<const FunctionName> by_linkage_name_;
};

// The symbol without what compilers append to the parts and copies of a function: `f` for `f.cold`.
std::string_view without_clone_suffix(std::string_view symbol);

// Returns whether `symbol` can be the symbol of the function with these names, or of a part of it.
bool is_symbol_of(std::string_view symbol, const FunctionName& function);

}  // namespace limn::symbolize
