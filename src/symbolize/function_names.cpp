#include "symbolize/function_names.h"

#include <charconv>

#include "dwarf/entry_reader.h"
#include "symbolize/name_match.h"

namespace limn::symbolize {
namespace {

uint64_t key_of(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

// nvcc copies a function into each kernel that calls it, as `$kernel$function`. With `-rdc`, it
// makes a static function unique as `__nv_static_N_`, N characters, `_` and the name.
std::string_view without_cuda_prefixes(std::string_view symbol) {
  constexpr std::string_view static_mark = "__nv_static_";
  if (const size_t end = symbol.starts_with('$') ? symbol.find('$', 1) : 0;
      end < symbol.size() && end != 0) {
    symbol.remove_prefix(end + 1);
  }
  if (!symbol.starts_with(static_mark)) {
    return symbol;
  }
  size_t size = 0;
  const char* end = symbol.data() + symbol.size();
  const std::string_view rest(std::from_chars(symbol.data() + static_mark.size(), end, size).ptr,
                              end);
  return size < rest.size() && size + 2 < rest.size() ? rest.substr(size + 2) : symbol;
}

// gfortran calls a module's procedure `__module_MOD_name`.
bool add_fortran_name(std::string_view symbol, ScratchText& text) {
  constexpr std::string_view mark = "_MOD_";
  const size_t at = symbol.starts_with("__") ? symbol.find(mark, 3) : std::string_view::npos;
  if (at != std::string_view::npos) {
    text.add(symbol.substr(2, at - 2));
    text.add("::");
    text.add(symbol.substr(at + mark.size()));
  }
  return at != std::string_view::npos;
}

}  // namespace

FunctionNames::FunctionNames(Arena& arena, Demangler cxx_demangler)
    : arena_(&arena),
      cxx_demangler_(cxx_demangler),
      scopes_(arena),
      by_entry_(arena),
      by_linkage_name_(arena) {}

// Linkers store each distinct string once, so a linkage name's address and size identify it.
const FunctionName* FunctionNames::make(std::string_view name, std::string_view linkage_name,
                                        dwarf::EntryRef entry) const {
  const auto create = [&] {
    return arena_->make<FunctionName>(name, without_cuda_prefixes(linkage_name), entry);
  };
  if (linkage_name.empty()) {
    return create();
  }
  const FunctionName* known = by_linkage_name_.get(
      key_of(linkage_name.data()) + (uint64_t{linkage_name.size()} << 48), create);
  // GCC numbers `auto` parameters anew in each unit, so one linkage name can have several names.
  const bool is_same = known == nullptr || name.empty() || known->name().data() == name.data() ||
                       known->name() == name;
  return is_same ? known : create();
}

const FunctionName* FunctionNames::of_entry(dwarf::EntryRef entry) const {
  // Thousands of calls may share one origin, so that is what is remembered.
  dwarf::EntryReader reader(entry);
  if (reader.next() && reader.tag() == dwarf::Tag::inlined_subroutine) {
    dwarf::EntryRef origin;
    reader.read([&](dwarf::Attribute name, const dwarf::Value& value) {
      origin = name == dwarf::Attribute::abstract_origin ? entry.unit->reference(value) : origin;
    });
    entry = origin ? origin : entry;
  }
  return by_entry_.get(key_of(entry.unit->bytes().data() + entry.offset), [&] {
    const dwarf::EntryNames names = dwarf::read_names(entry);
    return make(names.name, names.linkage_name, names.declaration);
  });
}

const FunctionName* FunctionNames::of_symbol(std::string_view symbol) const {
  return make({}, symbol, dwarf::EntryRef());
}

const FunctionName* FunctionNames::with_symbol(const FunctionName& function,
                                               std::string_view symbol) const {
  return arena_->make<FunctionName>(function.name_, symbol, function.entry_);
}

std::string_view FunctionNames::try_demangle(const FunctionName& function) const {
  return function.demangled_.get([&] {
    ScratchText text(*arena_);
    const bool done = demangle(function.linkage_name(), cxx_demangler_, text);
    return done ? arena_->copy(text.view()) : std::string_view();
  });
}

std::string_view FunctionNames::scoped(const FunctionName& function) const {
  return function.scoped_.get([&] {
    ScratchText text(*arena_);
    if (function.name_.empty() || !function.entry_) {
      const std::string_view symbol = function.linkage_name();
      return add_fortran_name(symbol, text) ? arena_->copy(text.view()) : symbol;
    }
    dwarf::add_qualified_name(scopes_, function.entry_, text);
    return text.size() > function.name_.size() ? arena_->copy(text.view()) : function.name_;
  });
}

std::string_view FunctionNames::demangled(const FunctionName& function) const {
  const std::string_view text = try_demangle(function);
  return text.empty() ? function.linkage_name() : text;
}

std::string_view FunctionNames::full(const FunctionName& function) const {
  const std::string_view text = try_demangle(function);
  return text.empty() ? scoped(function) : text;
}

std::string_view FunctionNames::qualified(const FunctionName& function) const {
  return function.qualified_.get([&] {
    const std::string_view text = try_demangle(function);
    return text.empty() ? scoped(function) : without_signature(text);
  });
}

bool FunctionNames::have_same_scopes(const FunctionName& symbol,
                                     const FunctionName& function) const {
  return are_alike_but_for_arguments(qualified(symbol), scoped(function));
}

std::string_view without_clone_suffix(std::string_view symbol) {
  // Rust's legacy names have dots of their own, before the hash that ends them.
  const size_t hash = symbol.starts_with("_ZN") ? symbol.rfind("17h") : std::string_view::npos;
  return symbol.substr(0, symbol.find_first_of(".@", hash == std::string_view::npos ? 1 : hash));
}

bool is_symbol_of(std::string_view symbol, const FunctionName& function) {
  const std::string_view stem = without_clone_suffix(symbol);
  if (stem == without_clone_suffix(function.linkage_name())) {
    return true;
  }
  if (!looks_mangled(stem) || looks_mangled(function.linkage_name())) {
    return false;
  }
  // GCC records no linkage name for a C++ function that is local to its file. The symbol spells out
  // such a function's name, unless that is an operator.
  std::string_view word = function.name().substr(0, function.name().find('<'));
  if (word.starts_with('~')) {
    word.remove_prefix(1);
  }
  return word.empty() || word.starts_with("operator") ||
         stem.contains(FixedString<256>::of(word.size(), word).view());
}

}  // namespace limn::symbolize
