#include "symbolize/folded.h"

#include <algorithm>

#include "base/path.h"
#include "dwarf/entry_reader.h"

namespace limn::symbolize {
namespace {

using dwarf::Attribute;

// An entry that only declares a function, or is only the pattern for inlined copies, never had
// code.
bool defines_code(dwarf::EntryReader& reader) {
  bool is_definition = true;
  reader.read([&](Attribute name, const dwarf::Value& /*value*/) {
    is_definition =
        is_definition && name != Attribute::declaration && name != Attribute::inline_kind;
  });
  return is_definition;
}

// For GCC's file-local C++ functions, which have no linkage name.
std::string_view last_word_of(std::string_view qualified) {
  const size_t scope_end = qualified.rfind("::");
  return scope_end == std::string_view::npos ? qualified : qualified.substr(scope_end + 2);
}

// The range of the function with this entry that holds `address`, if the debug info kept it.
const FunctionRange* range_of(const dwarf::CodeUnit& unit, dwarf::EntryRef entry, Address address) {
  const FunctionRange* found = nullptr;
  unit.functions().visit(address, [&](const FunctionRange& each) {
    found = each.value->entry() == entry && each.range.begin != 0 ? &each : found;
  });
  return found;
}

bool has_code_elsewhere(const dwarf::CodeUnit& unit, dwarf::EntryRef entry, Address start) {
  return range_of(unit, entry, start) == nullptr &&
         std::ranges::any_of(unit.functions().items(), [&](const FunctionRange& each) {
           return each.value->entry() == entry && each.range.begin != 0;
         });
}

}  // namespace

std::span<const FoldedFunctions::Definition> FoldedFunctions::list_definitions() const {
  ScratchList<Definition> definitions(module_->arena());
  for (const dwarf::CodeUnit* code : module_->units().units()) {
    const dwarf::Unit* unit = code->full_unit();
    // The GNU assembler describes each alias as a function of its own.
    if (unit == nullptr || unit->language() == dwarf::Language::assembly) {
      continue;
    }
    dwarf::EntryReader reader(unit->root());
    while (reader.next()) {
      if (reader.tag() == dwarf::Tag::subprogram && defines_code(reader)) {
        const dwarf::EntryNames names = dwarf::read_names(reader.entry());
        definitions.push_back({.key = names.linkage_name.empty() ? names.name : names.linkage_name,
                               .unit = code,
                               .entry = reader.entry()});
      }
    }
  }
  std::ranges::sort(definitions, {}, [](const Definition& each) {
    return std::pair(each.key, each.unit->offset());
  });
  return definitions.keep();
}

// Static functions in several units may share a name. The right one still claims the address, or
// is in the file that the symbol table names.
const FoldedFunctions::Definition* FoldedFunctions::find_definition(
    const Symbols::Entry& symbol, const FunctionName& name) const {
  const std::span<const Definition> all = definitions_.get([&] { return list_definitions(); });
  const Address start = symbol.range.begin;
  const auto rank = [&](const Definition& each) {
    return std::pair(range_of(*each.unit, each.entry, start) != nullptr,
                     base_name(each.entry.unit->name()) == base_name(symbol.source_file));
  };
  const Definition* best = nullptr;
  for (const std::string_view key :
       {without_clone_suffix(symbol.name), last_word_of(module_->names().qualified(name))}) {
    for (const Definition& each : std::ranges::equal_range(all, key, {}, &Definition::key)) {
      if (!has_code_elsewhere(*each.unit, each.entry, start) &&
          (best == nullptr || rank(each) > rank(*best))) {
        best = &each;
      }
    }
    if (best != nullptr) {
      break;
    }
  }
  return best;
}

FrameView FoldedFunctions::frame_in(const Definition& definition, Address address,
                                    bool is_in_inlined_code) const {
  const Location location{
      .unit = definition.unit,
      .function = range_of(*definition.unit, definition.entry, address),
      .sequence = Locator::sequence_of(*definition.unit, definition.entry, address)};
  // Without the function's own inlined calls, a row in inlined code would belong to some callee.
  if (location.sequence != nullptr && (location.function != nullptr || !is_in_inlined_code)) {
    ScratchList<FrameView> frames(module_->arena());
    Address limit = 0;
    module_->add_frames(location, address, frames, limit);
    if (!frames.empty()) {
      return frames.back();
    }
  }
  return definition_of(definition.entry);
}

void FoldedFunctions::find(Address address, const Frames& frames, Frames& others) const {
  others.clear();
  if (frames.empty() || !frames.back().entry || frames.back().function == nullptr) {
    return;
  }
  const FrameView& answer = frames.back();
  const FunctionNames& names = module_->names();
  const std::span<const Symbols::Entry> symbols =
      module_->symbols().table().starting_at(answer.function_start);
  if (symbols.size() < 2) {
    return;
  }
  for (const Symbols::Entry& symbol : symbols) {
    const FunctionName* name = names.of_symbol(without_clone_suffix(symbol.name));
    // A constructor has several symbols, which all demangle alike.
    const auto is_known = [&](const FrameView& frame) {
      return names.full(*frame.function) == names.full(*name);
    };
    if (name == nullptr || symbol.kind != object::SymbolKind::function ||
        (looks_mangled(symbol.name) &&
         (is_known(answer) || std::ranges::any_of(others, is_known)))) {
      continue;
    }
    const Definition* definition = find_definition(symbol, *name);
    const auto is_listed = [&](const FrameView& frame) { return frame.entry == definition->entry; };
    if (definition != nullptr && !is_listed(answer) && std::ranges::none_of(others, is_listed)) {
      FrameView frame = frame_in(*definition, address, frames.size() > 1);
      frame.function = name;
      frame.entry = definition->entry;
      others.push_back(frame);
    }
  }
}

}  // namespace limn::symbolize
