#pragma once

#include <span>
#include <string_view>

#include "base/core/arena.h"
#include "base/core/range_index.h"
#include "object/symbols.h"

namespace limn::object {

// The symbols that name code and data, by address.
class SymbolTable {
 public:
  struct Entry {
    std::string_view name;
    std::string_view source_file;  // Known for some local symbols.
    Range range;                   // A symbol with no size reaches to the next one.
    SymbolKind kind = SymbolKind::other;
    bool has_size = false;
    bool is_local = false;
    bool is_weak = false;
    bool is_code = false;
    bool is_cuda_kernel = false;
  };

  SymbolTable() = default;
  // `files` describe one program: its own file, its debug file.
  SymbolTable(Arena& arena, std::span<const ObjectFile* const> files);
  // The entries are as `entries()` would give them, and outlive the table.
  SymbolTable(Arena& arena, std::span<const Entry> entries);

  // The symbol that best names `address`, or null. `limit` is lowered to where that may change.
  const Entry* find(Address address, Address& limit) const;

  const Entry* find(Address address) const {
    Address limit = 0;
    return find(address, limit);
  }

  // Those that start at `address`, the best name first.
  std::span<const Entry> starting_at(Address address) const;

  // In address order.
  std::span<const Entry> entries() const { return entries_; }

 private:
  std::span<const Entry> entries_;
  RangeIndex<const Entry*> index_;
};

}  // namespace limn::object
