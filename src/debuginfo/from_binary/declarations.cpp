#include "debuginfo/from_binary/declarations.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/host/parallel.h"
#include "debuginfo/from_binary/binary_instructions.h"
#include "debuginfo/values/types.h"
#include "dwarf/entry.h"
#include "symbolize/variable_index.h"

namespace limn::debuginfo {
namespace {

using dwarf::Attribute;
using dwarf::EntryRef;
using symbolize::Module;

const void* identity_of(EntryRef entry) {
  return entry ? entry.unit->bytes().data() + entry.offset : nullptr;
}

// Reads one unit. Each inlined copy of a function repeats its variables, and most
// variables share a few types, so both are remembered.
class UnitReader {
 public:
  UnitReader(const Module& module, TextPool& pool) : module_(module), pool_(pool) {}

  std::vector<Declaration> declarations;

  void read(const dwarf::Unit& unit, const EntrySet& shown, bool is_whole_program) {
    ScratchList<dwarf::Variable> variables(module_.arena());
    dwarf::read_variables(unit, dwarf::VariableKinds::fixed_and_registers, variables);
    for (const dwarf::Variable& variable : variables) {
      const bool is_shown = !variable.function || shown.contains(variable.real_function);
      if (variable.storage.kind == dwarf::Storage::Kind::registers) {
        if (is_shown && is_new(variable.entry)) {
          add(variable, std::nullopt);
        }
      } else if ((is_shown || is_whole_program) && symbolize::is_live(module_, variable)) {
        add(variable, place_of(module_.program(), variable.storage.address));
      }
    }
  }

 private:
  struct Shape {
    std::string_view element;
    std::string_view source_element;
    std::vector<Dimension> dimensions;
  };

  bool is_new(EntryRef variable) {
    const EntryRef origin = dwarf::find_field(variable, Attribute::abstract_origin).reference();
    return !origin || origins_.insert(identity_of(origin)).second;
  }

  const Shape& shape_of(EntryRef type) {
    const auto [found, is_unknown] = shapes_.try_emplace(identity_of(type));
    if (is_unknown) {
      const TypeShape shape = describe_type(module_.names().scopes(), type);
      found->second.element = pool_.keep(shape.element);
      if (dwarf::tag_of(shape.entry) == dwarf::Tag::base_type) {
        found->second.source_element =
            pool_.keep(dwarf::find_field(shape.entry, Attribute::name).string());
      }
      for (const uint64_t extent : shape.extents) {
        const std::string name = fmt::format("n{}", found->second.dimensions.size());
        found->second.dimensions.push_back({.name = pool_.keep(name), .extent = extent});
      }
    }
    return found->second;
  }

  std::string_view qualified_name(EntryRef entry) const {
    const symbolize::FunctionName* name = module_.names().of_entry(entry);
    return name != nullptr ? module_.names().qualified(*name) : "";
  }

  void add(const dwarf::Variable& variable, std::optional<Place> place) {
    const std::string_view name = dwarf::read_names(variable.entry).name;
    if (name.empty()) {
      return;
    }
    const Shape& shape =
        shape_of(dwarf::find_inherited_field(variable.entry, Attribute::type).reference());
    declarations.push_back(
        {.name = variable.function ? name : qualified_name(variable.entry),
         .type = shape.element,
         .source_type = shape.source_element,
         .place = place,
         .dimensions = shape.dimensions,
         .section = place ? std::optional(MemorySection::data) : std::nullopt,
         .is_register = !place,
         .function = variable.function ? qualified_name(variable.function) : ""});
  }

  const Module& module_;
  TextPool& pool_;
  std::unordered_set<const void*> origins_;
  std::unordered_map<const void*, Shape> shapes_;
};

// Without debug info, a variable is as many bytes as its symbol says.
std::vector<Declaration> read_symbols(const Module& module) {
  std::vector<Declaration> declarations;
  for (const symbolize::Symbols::Entry& symbol : module.symbols().table().entries()) {
    const symbolize::FunctionName* name = module.names().of_symbol(symbol.name);
    if (symbol.kind == object::SymbolKind::data && symbol.has_size && name != nullptr) {
      declarations.push_back({.name = module.names().qualified(*name),
                              .type = "u8",
                              .place = place_of(module.program(), symbol.range.begin),
                              .dimensions = {{.name = "n0", .extent = symbol.range.size()}},
                              .section = MemorySection::data});
    }
  }
  return declarations;
}

// A function's name can be long, and its variables mostly share the text.
std::strong_ordering compare_declarations(const Declaration& left, const Declaration& right) {
  const bool shares_function = left.function.data() == right.function.data() &&
                               left.function.size() == right.function.size();
  const auto order_of = [&](const Declaration& each) {
    return std::tuple(each.is_register, each.place,
                      shares_function ? std::string_view() : each.function, each.name, each.type);
  };
  return order_of(left) <=> order_of(right);
}

}  // namespace

size_t DeclarationReader::Hash::operator()(const Declaration& declaration) const {
  return std::hash<std::string_view>()(declaration.name) ^
         (std::hash<const char*>()(declaration.function.data()) * golden_ratio) ^
         declaration.place.value_or(Place()).address;
}

bool DeclarationReader::IsSame::operator()(const Declaration& left,
                                           const Declaration& right) const {
  const auto key_of = [](const Declaration& each) {
    return std::tuple(each.function.data(), each.function.size(), each.type.data(),
                      each.source_type.data(), each.name, each.place);
  };
  return key_of(left) == key_of(right);
}

void DeclarationReader::read_early(const dwarf::Unit& unit, EntrySet shown) {
  UnitReader reader(module_, pool_);
  reader.read(unit, shown, is_whole_program_);
  UnitResult result{.shown = std::move(shown)};
  result.counts.reserve(reader.declarations.size());
  const std::scoped_lock lock(mutex_);
  for (Declaration& declaration : reader.declarations) {
    size_t& count = distinct_[std::move(declaration)];
    ++count;
    result.counts.push_back(&count);
  }
  const UnitResult earlier = std::exchange(units_[&unit], std::move(result));
  for (size_t* count : earlier.counts) {
    --*count;
  }
}

std::vector<Declaration> DeclarationReader::finish(const EntrySet& shown) {
  if (module_.units().file().section(dwarf::SectionId::info).size() == 0) {
    return read_symbols(module_);
  }
  std::vector<std::pair<const dwarf::Unit*, EntrySet>> misread;
  for (const auto& [unit, result] : units_) {
    EntrySet own(shown.lower_bound({.unit = unit}),
                 shown.upper_bound({.unit = unit, .offset = UINT64_MAX}));
    if (own != result.shown) {
      misread.emplace_back(unit, std::move(own));
    }
  }
  run_in_parallel(misread.size(), [&](size_t index, size_t /*worker*/) {
    read_early(*misread[index].first, std::move(misread[index].second));
  });
  std::vector<const Declaration*> sorted;
  for (const auto& [declaration, count] : distinct_) {
    if (count != 0) {
      sorted.push_back(&declaration);
    }
  }
  std::ranges::sort(sorted, [](const Declaration* left, const Declaration* right) {
    const std::strong_ordering order = compare_declarations(*left, *right);
    return order != 0 ? order < 0 : left->source_type < right->source_type;
  });
  std::vector<Declaration> declarations;
  declarations.reserve(sorted.size());
  for (const Declaration* declaration : sorted) {
    if (declarations.empty() || compare_declarations(declarations.back(), *declaration) != 0) {
      declarations.push_back(*declaration);
    }
  }
  return declarations;
}

}  // namespace limn::debuginfo
