#pragma once

#include <variant>

#include "query/memory/place.h"
#include "query/values/origin.h"

namespace limn::query {

// A question about bytes, and not about a symbol, is for at most this many.
constexpr uint64_t most_raw_bytes = 1 << 20;

// An address, a source expression, or the name of a variable or a function with a `+OFFSET`.
using NamedAddress = std::variant<Address, std::string>;

// A place that has no type is taken for 4 bytes.
inline debuginfo::ValueType type_of_bare_address() {
  return {.kind = debuginfo::ValueType::Kind::number,
          .name = "u32",
          .size = 4,
          .element = ElementType::u32};
}

// Returns whether what a user gave for an address is a name, and not a number.
bool is_name(std::string_view text);

// These return null if the tile has no such variable, or no map of its variables.
const rundir::KernelMap* find_kernel_map(Session& session, TileId tile);
const rundir::MapSymbol* find_global_at(Session& session, TileId tile, Address address);

// Looks in the tile's ELF file. Throws `Error` if several symbols fit.
std::optional<Address> find_symbol(Run& run, TileId tile, std::string_view name);

// These two throw `Error`. An expression has the meaning that it has in `state`. With a `frame`, a
// text can only be an expression; see `evaluate_place`.
Place find_place(Session& session, const TileState& state, const NamedAddress& named,
                 std::optional<size_t> frame = std::nullopt);
Address find_address(Session& session, const TileState& state, const NamedAddress& named,
                     std::optional<size_t> frame = std::nullopt);

// Returns the number at the place. An array of floats stands for its first, and anything else that
// is not one number for its first 4 bytes. Throws `Error`.
AskedValue value_at_place(Session& session, const TileState& state, const NamedAddress& named,
                          std::optional<size_t> frame = std::nullopt);

}  // namespace limn::query
