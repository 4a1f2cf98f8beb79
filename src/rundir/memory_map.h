#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "debuginfo/values/value_type.h"
#include "rundir/directory.h"
#include "symbolize/module.h"

// `bench.map`: where each kernel's variables are. docs/run-directory.md describes it.
namespace limn::rundir {

struct MapSymbol {
  std::string name;  // With its scopes, and its function if it is a static local.
  Address address = 0;
  bool is_constant = false;
  debuginfo::ValueType type;
};

struct KernelMap {
  Range stack;
  std::vector<MapSymbol> symbols;  // In address order.

  const MapSymbol* find(std::string_view name) const;

  // Returns the variable that has the byte at the address, or null.
  const MapSymbol* find_at(Address address) const;
};

// By compile id.
using MemoryMap = std::vector<KernelMap>;

// The variables of the kernel's own sources, without those of the libraries.
KernelMap map_kernel(const symbolize::Module& module,
                     std::span<const std::filesystem::path> sources);

// All variables that the debug info has, at their addresses in the file.
KernelMap map_program(const symbolize::Module& module);

std::string memory_map_json(const MemoryMap& map);

// These throw `Error`.
MemoryMap read_memory_map(std::string_view contents, const std::string& path);
MemoryMap load_memory_map(const Directory& directory);

// The whole name. One may leave out its outer scopes, if only one symbol is then meant.
std::string resolve_symbol(const MemoryMap& map, std::string_view name,
                           const std::string& directory);

}  // namespace limn::rundir
