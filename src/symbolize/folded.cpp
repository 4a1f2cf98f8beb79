#include "symbolize/folded.h"

#include <algorithm>

#include "base/core/path.h"
#include "dwarf/entry_reader.h"
#include "symbolize/name_match.h"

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
        definitions.push_back(
            {.key = names.linkage_name.empty() ? identifier_of(names.name) : names.linkage_name,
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
  const std::span<const Definition> all = definitions();
  const Address start = symbol.range.begin;
  const auto rank = [&](const Definition& each) {
    return std::pair(range_of(*each.unit, each.entry, start) != nullptr,
                     base_name(each.entry.unit->name()) == base_name(symbol.source_file));
  };
  // `clang -g1` records no scopes, and no lines either.
  const auto fits_scopes = [&](const Definition& each) {
    const FunctionName* own = module_->names().of_entry(each.entry);
    return own != nullptr &&
           (own->linkage_name() == name.linkage_name() || dwarf::read_names(each.entry).line == 0 ||
            module_->names().have_same_scopes(name, *own));
  };
  const Definition* best = nullptr;
  for (const std::string_view key :
       {without_clone_suffix(symbol.name), identifier_of(module_->names().full(name))}) {
    for (const Definition& each : std::ranges::equal_range(all, key, {}, &Definition::key)) {
      if (fits_scopes(each) && !has_code_elsewhere(*each.unit, each.entry, start) &&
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

bool FoldedFunctions::is_listed(const FrameView& frame, const FrameView& answer,
                                const Frames& others) const {
  const auto is_same = [&](const FrameView& other) {
    // A constructor has several symbols, and several entries, which all demangle alike.
    return (frame.entry && frame.entry == other.entry) ||
           (other.function != nullptr && looks_mangled(other.function->linkage_name()) &&
            module_->names().full(*other.function) == module_->names().full(*frame.function));
  };
  return is_same(answer) || std::ranges::any_of(others, is_same);
}

// gold drops the symbols of folded static functions, but leaves their entries at the address.
void FoldedFunctions::add_from_unit(const Location& location, Address address, const Frames& frames,
                                    Frames& others) const {
  location.unit->functions().visit(address, [&](const FunctionRange& each) {
    if (&each == location.function || each.range != location.function->range ||
        each.range.begin == 0) {
      return;
    }
    const FrameView frame =
        frame_in({.unit = location.unit, .entry = each.value->entry()}, address, false);
    const FrameView named{.function = module_->name_of(*each.value),
                          .file = frame.file,
                          .line = frame.line,
                          .column = frame.column,
                          .entry = each.value->entry()};
    if (named.function != nullptr && !is_listed(named, frames.back(), others)) {
      others.push_back(named);
    }
  });
}

void FoldedFunctions::add_from_symbol(const Symbols::Entry& symbol, Address address,
                                      const Frames& frames, Frames& others) const {
  const FrameView& answer = frames.back();
  const FunctionName* name = module_->symbols().function_of(symbol);
  if (name == nullptr || symbol.kind != object::SymbolKind::function ||
      name->linkage_name() == answer.function->linkage_name() ||
      is_listed({.function = name}, answer, others)) {
    return;
  }
  if (!answer.entry) {
    others.push_back({.function = name});
  } else if (const Definition* definition = find_definition(symbol, *name)) {
    FrameView frame = frame_in(*definition, address, frames.size() > 1);
    frame.function = name;
    frame.entry = definition->entry;
    if (!is_listed(frame, answer, others)) {
      others.push_back(frame);
    }
  }
}

void FoldedFunctions::find(Address address, const Frames& frames, Frames& others) const {
  others.clear();
  if (module_->source() != nullptr && module_->source()->find_folded(address, others)) {
    return;
  }
  others.clear();
  if (frames.empty() || frames.back().function == nullptr || module_->files().debug == nullptr ||
      module_->files().debug->code_section_at(address) == nullptr) {
    return;
  }
  Address limit = 0;
  const Location location = module_->locator().locate(address, limit);
  const dwarf::Unit* unit = location.unit != nullptr ? location.unit->unit() : nullptr;
  // Without an entry, the lines are withheld just when several functions claim them.
  const bool has_rivals = location.function == nullptr && location.sequence != nullptr &&
                          frames.back().line == 0 &&
                          module_->locator().has_rival_sequences(location, address);
  if (unit == nullptr || unit->language() == dwarf::Language::assembly ||
      (location.function == nullptr && !has_rivals)) {
    return;
  }
  const auto symbols = module_->symbols().table().starting_at(frames.back().function_start);
  for (const Symbols::Entry& symbol : symbols.first(symbols.size() > 1 ? symbols.size() : 0)) {
    add_from_symbol(symbol, address, frames, others);
  }
  if (location.function != nullptr) {
    add_from_unit(location, address, frames, others);
  }
}

}  // namespace limn::symbolize
