#include "summary/records/linked_file.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

#include "base/core/cursor.h"
#include "base/core/path.h"
#include "object/elf.h"
#include "object/pe.h"
#include "object/symbols.h"

namespace limn::summary {
namespace {

std::optional<Address> find_symbol(const object::ObjectFile& file, std::string_view name) {
  std::optional<Address> address;
  object::for_each_symbol(file, [&](const object::Symbol& symbol) {
    if (symbol.section != nullptr && symbol.name == name) {
      address = symbol.address;
    }
  });
  return address;
}

bool has_symbol(const object::ObjectFile& file, std::string_view name) {
  return find_symbol(file, name).has_value();
}

bool has_main(const Unit& unit) {
  return std::ranges::any_of(unit.functions, [](const Function& function) {
    return function.has(Attribute::main) && function.has(Attribute::defined);
  });
}

// Windows calls it as it loads a library. On x86 it has the size of its arguments after `@`.
constexpr std::array<std::string_view, 2> library_entry = {"DllMain", "DllMain@12"};

bool defines(const Unit& unit, std::span<const std::string_view> names) {
  return std::ranges::any_of(unit.functions, [&](const Function& function) {
    return function.has(Attribute::defined) &&
           std::ranges::find(names, function.linkage_name) != names.end();
  });
}

// A linker names an object that has no symbol for its source by the object's own name, and the
// system's libraries are such. GCC adds a few sources of its own.
bool is_users_source(const std::filesystem::path& path) {
  static const std::set<std::string> extensions = {".c",   ".C",   ".cc",  ".cpp", ".cxx", ".c++",
                                                   ".f",   ".F",   ".for", ".f90", ".F90", ".f95",
                                                   ".F95", ".f03", ".F03", ".f08", ".F08"};
  static const std::set<std::string> added = {"crtstuff.c", "offloadstuff.c", "crtfastmath.c"};
  const std::string name = path.filename();
  const bool is_made_by_gcc =
      name.contains(".mkoffload") || name.contains(".target.") || name.ends_with("san_preinit.cpp");
  return extensions.contains(path.extension()) && !added.contains(name) && !is_made_by_gcc;
}

// Optimising at link time leaves one name for all the sources that took part.
bool is_from_link_time(std::string_view source) {
  return source == "<artificial>" || source == "ld-temp.o";
}

// Code that no summary calls can run only from such a table. One entry is the C runtime's own.
bool has_constructors(const object::ObjectFile& file) {
  const object::Section* table = file.find_section(".init_array");
  return table != nullptr && table->size > file.address_size;
}

std::set<std::string> sources_without_record(const object::ObjectFile& file,
                                             std::span<const Unit> units, const std::string& name) {
  // Sources in different folders may have one name.
  std::multiset<std::string> summarized;
  for (const Unit& unit : units) {
    summarized.insert(std::filesystem::path(unit.paths[0]).stem());
  }
  std::set<std::string> sources;
  bool names_sources = false;
  bool hides_sources = false;
  const auto symbols = object::SymbolList::best_of(file);
  for (uint64_t index = 0; index < symbols.size(); ++index) {
    const object::Symbol symbol = symbols.at(index);
    if (symbol.kind != object::SymbolKind::file) {
      continue;
    }
    hides_sources = hides_sources || is_from_link_time(symbol.name);
    if (is_users_source(symbol.name)) {
      names_sources = true;
      if (summarized.extract(std::filesystem::path(symbol.name).stem()).empty()) {
        sources.emplace(symbol.name);
      }
    }
  }
  if ((hides_sources || !names_sources) && has_constructors(file)) {
    sources.insert("any source that the symbols of " + name + " do not name");
  }
  return sources;
}

// Returns the symbols of a unit's code that may run before `main`. The compiler names that which
// initialises variables after the source, or after the first symbol that it defines.
std::set<std::string> start_up_symbols_of(const Unit& unit) {
  constexpr std::string_view initializers = "_GLOBAL__sub_I_";
  std::set<std::string> symbols = {std::string(initializers).append(base_name(unit.paths[0]))};
  for (const Function& function : unit.functions) {
    if (function.has(Attribute::defined)) {
      symbols.insert(function.linkage_name);
      symbols.insert(std::string(initializers) + function.linkage_name);
    }
  }
  return symbols;
}

// MinGW's two tables start with a word that is no function's, and end with a zero.
bool has_unknown_constructors(const object::ObjectFile& file, std::span<const Unit> units) {
  std::multiset<std::string, std::less<>> known;
  for (const Unit& unit : units) {
    known.merge(start_up_symbols_of(unit));
  }
  std::set<Address> unknown;
  for (const std::string_view name : {"__CTOR_LIST__", "__DTOR_LIST__"}) {
    const std::optional<Address> table = find_symbol(file, name);
    if (!table) {
      return true;
    }
    Cursor entries(object::pe::bytes_at(file, *table), file.order, file.address_size);
    while (const Address entry = entries.sized(file.address_size)) {
      unknown.insert(entry);
    }
  }
  object::for_each_symbol(file, [&](const object::Symbol& symbol) {
    // Sources in different folders may have one name, so each accounts for only one entry.
    if (const auto found = known.find(symbol.name);
        found != known.end() && unknown.erase(symbol.address) != 0) {
      known.erase(found);
    }
  });
  // One entry is that of GCC's runtime, whose own symbol lld leaves out.
  return unknown.size() > (has_symbol(file, "__gcc_register_frame") ? 1 : 0);
}

// A Windows program's symbols do not tell its own sources from those of the C runtime.
std::set<std::string> windows_code_without_record(const object::ObjectFile& file,
                                                  std::span<const Unit> units,
                                                  const std::string& name) {
  std::set<std::string> code;
  if (has_unknown_constructors(file, units)) {
    code.insert("the start-up code of " + name);
  }
  const auto has_entry = [](const Unit& unit) { return defines(unit, library_entry); };
  if (object::pe::is_library(file) && std::ranges::none_of(units, has_entry)) {
    code.insert("any `DllMain` of " + name);
  }
  return code;
}

void add_windows_symbols(const object::ObjectFile& file, Inputs& inputs) {
  object::pe::for_each_import(
      file, [&](const object::Symbol& symbol) { inputs.imports.emplace(symbol.name); });
  object::pe::for_each_export(
      file, [&](const object::Symbol& symbol) { inputs.exports.emplace(symbol.name); });
  if (object::pe::is_library(file)) {
    for (const std::string_view entry : library_entry) {
      inputs.exports.emplace(entry);
    }
  }
}

void add_dynamic_symbols(const object::ObjectFile& file, Inputs& inputs) {
  for (const object::Section& section : file.sections) {
    if (section.type != object::elf::section_type::dynsym) {
      continue;
    }
    const object::SymbolList symbols(file, section);
    for (uint64_t index = 0; index < symbols.size(); ++index) {
      // A library's variable may be copied into the program, and then it has a place there.
      const object::Symbol symbol = symbols.at(index);
      if (symbol.section == nullptr || symbol.kind == object::SymbolKind::data) {
        inputs.imports.emplace(symbol.name);
      }
      if (symbol.section != nullptr && !symbol.is_local) {
        inputs.exports.emplace(symbol.name);
      }
    }
  }
}

}  // namespace

bool is_shared_library(const object::ObjectFile& file) {
  if (file.format == object::Format::pe) {
    return !file.is_relocatable && object::pe::is_library(file);
  }
  return file.find_section(".dynamic") != nullptr && file.find_section(".interp") == nullptr &&
         !has_symbol(file, "main");
}

bool has_main_without_record(const object::ObjectFile& file, std::span<const Unit> units) {
  return std::ranges::none_of(units, [](const Unit& unit) { return has_main(unit); }) &&
         has_symbol(file, "main");
}

std::set<std::string> code_without_record(const object::ObjectFile& file,
                                          std::span<const Unit> units, const std::string& name) {
  if (file.format == object::Format::pe && !file.is_relocatable) {
    return windows_code_without_record(file, units, name);
  }
  if (file.find_section(".dynamic") != nullptr || file.find_section(".note.ABI-tag") != nullptr) {
    return sources_without_record(file, units, name);
  }
  // Firmware starts from assembly and a table of vectors. A tile's runtime calls only `main`, and
  // what it is given the address of.
  const bool is_tiles_kernel = has_symbol(file, "limn_detail_stack_top");
  if (file.is_relocatable || is_tiles_kernel) {
    return {};
  }
  return {"the start-up code of " + name};
}

void add_imports_and_exports(const object::ObjectFile& file, Inputs& inputs) {
  if (file.format == object::Format::elf) {
    add_dynamic_symbols(file, inputs);
  } else if (!file.is_relocatable) {
    add_windows_symbols(file, inputs);
  }
}

}  // namespace limn::summary
