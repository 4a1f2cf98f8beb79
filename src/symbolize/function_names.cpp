#include "symbolize/function_names.h"

#include "dwarf/entry_reader.h"

namespace limn::symbolize {
namespace {

uint64_t key_of(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

// nvcc copies a function into each kernel that calls it, as `$kernel$function`.
std::string_view without_kernel_prefix(std::string_view symbol) {
  const size_t end = symbol.starts_with('$') ? symbol.find('$', 1) : std::string_view::npos;
  return end == std::string_view::npos ? symbol : symbol.substr(end + 1);
}

}  // namespace

FunctionNames::FunctionNames(Arena& arena, Demangler cxx_demangler)
    : arena_(&arena),
      cxx_demangler_(cxx_demangler),
      scopes_(arena),
      by_entry_(arena),
      by_linkage_name_(arena) {}

// Linkers store each distinct string once, so a linkage name's address identifies it.
const FunctionName* FunctionNames::make(std::string_view name, std::string_view linkage_name,
                                        dwarf::EntryRef entry) const {
  const auto create = [&] { return arena_->make<FunctionName>(name, linkage_name, entry); };
  return linkage_name.empty() ? create()
                              : by_linkage_name_.get(key_of(linkage_name.data()), create);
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
  return make({}, without_kernel_prefix(symbol), {});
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
  if (function.name_.empty() || !function.entry_) {
    return function.linkage_name();
  }
  return function.scoped_.get([&] {
    ScratchText text(*arena_);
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
  const std::string_view text = try_demangle(function);
  return text.empty() ? scoped(function) : without_signature(text);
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
