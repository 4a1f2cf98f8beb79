#include "rundir/memory_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/host/error.h"
#include "base/host/text.h"
#include "dwarf/entry.h"
#include "rundir/kernel_file.h"
#include "rundir/type_json.h"
#include "symbolize/variable_index.h"

namespace limn::rundir {
namespace {

using symbolize::Module;

constexpr uint64_t map_version = 1;

std::vector<const dwarf::Unit*> all_units(const Module& module) {
  std::vector<const dwarf::Unit*> units;
  std::ranges::transform(module.units().units(), std::back_inserter(units),
                         &dwarf::CodeUnit::full_unit);
  std::erase(units, nullptr);
  return units;
}

// A flag may have changed the folders that the debug info has. GCC compiled the libraries.
bool is_unit_of(const dwarf::Unit& unit, std::span<const std::filesystem::path> sources) {
  const std::filesystem::path name = std::filesystem::path(unit.name()).filename();
  return std::ranges::count(sources, name, &std::filesystem::path::filename) != 0 &&
         !dwarf::find_inherited_field(unit.root(), dwarf::Attribute::producer)
              .string()
              .starts_with("GNU");
}

// Empty for a string literal, and for what Limn's own headers define.
std::string name_of(const Module& module, const dwarf::Variable& variable) {
  const std::string_view name = dwarf::read_names(variable.entry).name;
  const symbolize::FunctionName* scope =
      module.names().of_entry(variable.function ? variable.function : variable.entry);
  if (name.empty() || name.starts_with("limn_detail_") || scope == nullptr) {
    return "";
  }
  const std::string qualified(module.names().qualified(*scope));
  return variable.function ? qualified + "::" + std::string(name) : qualified;
}

// The optimiser may split a static variable or shrink it, and then its type no longer fits.
bool is_whole(const Module& module, const MapSymbol& symbol) {
  const uint64_t size = symbol.type.whole_size();
  const auto has_room = [&](const auto& entry) { return entry.range.size() >= size; };
  return size != 0 &&
         std::ranges::any_of(module.symbols().table().starting_at(symbol.address), has_room);
}

// Blocks of one function may each have a static variable of the same name.
void number_namesakes(std::vector<MapSymbol>& symbols) {
  std::map<std::string, size_t> counts;
  for (MapSymbol& symbol : symbols) {
    if (const size_t count = ++counts[symbol.name]; count > 1) {
      symbol.name += fmt::format(".{}", count);
    }
  }
}

KernelMap map_units(const Module& module, std::span<const dwarf::Unit* const> units) {
  KernelMap map;
  ScratchList<dwarf::Variable> variables(module.arena());
  for (const dwarf::Unit* unit : units) {
    dwarf::read_variables(*unit, dwarf::VariableKinds::fixed, variables);
  }
  for (const dwarf::Variable& variable : variables) {
    const dwarf::EntryRef type =
        dwarf::find_inherited_field(variable.entry, dwarf::Attribute::type).reference();
    MapSymbol symbol{.name = name_of(module, variable),
                     .address = variable.storage.address,
                     .type = debuginfo::read_value_type(module.names().scopes(), type)};
    if (!symbol.name.empty() && symbolize::is_live(module, variable) && is_whole(module, symbol)) {
      map.symbols.push_back(std::move(symbol));
    }
  }
  std::ranges::sort(map.symbols, {},
                    [](const MapSymbol& each) { return std::tie(each.address, each.name); });
  number_namesakes(map.symbols);
  return map;
}

// A map outlives the debug info that it was made from.
void forget_entries(debuginfo::ValueType& type) {
  type.pointer_entry = {};
  for (debuginfo::Member& member : type.members) {
    forget_entries(member.type);
  }
}

// An import's programs may be large, so their maps are made only when they are wanted.
MemoryMap map_imported(const Directory& directory) {
  MemoryMap map;
  for (const Manifest::Kernel& kernel : directory.manifest().kernels) {
    const auto session = directory.open_kernel(map.size());
    for (MapSymbol& symbol : map.emplace_back(map_program(session->module())).symbols) {
      symbol.address += kernel.load_offset;
      forget_entries(symbol.type);
    }
  }
  if (map.empty()) {
    throw Error(error_code::no_symbols, directory.path(), "has no symbols");
  }
  return map;
}

std::string symbol_json(const MapSymbol& symbol) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("name").string(symbol.name).key("addr").hex(symbol.address);
  json.key("is_constant").boolean(symbol.is_constant);
  write_type(json.key("type"), symbol.type);
  json.end_object();
  return text;
}

KernelMap read_kernel_map(const JsonField& field) {
  KernelMap kernel{.stack = {.begin = field.required("stack_start").address(),
                             .end = field.required("stack_end").address()}};
  const JsonField symbols = field.required("symbols");
  for (const JsonField& symbol : symbols.elements()) {
    kernel.symbols.push_back({.name = std::string(symbol.required("name").string()),
                              .address = symbol.required("addr").address(),
                              .is_constant = symbol.required("is_constant").boolean(),
                              .type = read_type(symbol.required("type"))});
  }
  return kernel;
}

}  // namespace

const MapSymbol* KernelMap::find(std::string_view name) const {
  const auto found = std::ranges::find(symbols, name, &MapSymbol::name);
  return found != symbols.end() ? &*found : nullptr;
}

KernelMap map_kernel(const Module& module, std::span<const std::filesystem::path> sources) {
  const KernelFile file(module.program());
  std::vector<const dwarf::Unit*> units = all_units(module);
  std::erase_if(units, [&](const dwarf::Unit* unit) { return !is_unit_of(*unit, sources); });
  KernelMap map = map_units(module, units);
  map.stack = file.stack;
  for (MapSymbol& symbol : map.symbols) {
    symbol.is_constant = file.fixed.range.contains(symbol.address);
  }
  return map;
}

KernelMap map_program(const Module& module) {
  return map_units(module, all_units(module));
}

const MapSymbol* KernelMap::find_at(Address address) const {
  const auto after = std::ranges::upper_bound(symbols, address, {}, &MapSymbol::address);
  if (after == symbols.begin()) {
    return nullptr;
  }
  const MapSymbol& symbol = *std::prev(after);
  return address - symbol.address < symbol.type.whole_size() ? &symbol : nullptr;
}

std::string memory_map_json(const MemoryMap& map) {
  std::string text;
  JsonWriter json(text, JsonStyle::indented);
  json.begin_object().key("version").number(map_version).key("kernels").begin_array();
  for (size_t id = 0; id < map.size(); ++id) {
    json.begin_object().key("ucid").string(fmt::to_string(id));
    json.key("stack_start").hex(map[id].stack.begin).key("stack_end").hex(map[id].stack.end);
    json.key("symbols").begin_array();
    for (const MapSymbol& symbol : map[id].symbols) {
      json.raw(symbol_json(symbol));
    }
    json.end_array().end_object();
  }
  json.end_array().end_object();
  return text + '\n';
}

MemoryMap read_memory_map(std::string_view contents, const std::string& path) {
  MemoryMap map;
  read_json_fields(contents, path, [&](const JsonField& root) {
    check_format_version(root.required("version"));
    const JsonField kernels = root.required("kernels");
    std::ranges::transform(kernels.elements(), std::back_inserter(map), read_kernel_map);
  });
  return map;
}

std::string resolve_symbol(const MemoryMap& map, std::string_view name,
                           const std::string& directory) {
  std::set<std::string> matches;
  for (const KernelMap& kernel : map) {
    for (const MapSymbol& symbol : kernel.symbols) {
      if (symbol.name == name) {
        return symbol.name;
      }
      if (symbol.name.ends_with("::" + std::string(name))) {
        matches.insert(symbol.name);
      }
    }
  }
  if (matches.empty()) {
    throw Error(error_code::no_such_symbol, directory,
                fmt::format("no symbol is called '{}'", name));
  }
  if (matches.size() > 1) {
    throw Error(directory, fmt::format("'{}' could be {}", name, joined(matches, " or ")));
  }
  return *matches.begin();
}

MemoryMap load_memory_map(const Directory& directory) {
  if (directory.manifest().is_imported) {
    return map_imported(directory);
  }
  const std::string path = directory.path_of(map_name);
  MemoryMap map = read_memory_map(as_text(directory.read(map_name)), path);
  if (map.size() != directory.manifest().kernels.size()) {
    throw Error(path, "its kernels are not those of the manifest");
  }
  return map;
}

}  // namespace limn::rundir
