#pragma once

#include <variant>

#include "query/session.h"
#include "query/steps/origin.h"

namespace limn::query {

// A question about bytes, and not about a symbol, is for at most this many.
constexpr uint64_t most_raw_bytes = 1 << 20;

// An address, or the name of a variable or a function with an optional `+OFFSET`.
using NamedAddress = std::variant<Address, std::string>;

// Returns whether what a user gave for an address is a name, and not a number.
bool is_name(std::string_view text);

// Looks in the tile's ELF file. Throws `Error` if several symbols fit.
std::optional<Address> find_symbol(Run& run, TileId tile, std::string_view name);

// Also knows the variables of the memory map, with or without their scopes. Throws `Error`.
Address find_address(Session& session, TileId tile, const NamedAddress& place);

// Follows the word of 4 bytes at the place. A name that no symbol has may be that of a local
// variable where the tile is. Throws `Error`.
Origin origin_of_place(Session& session, const TileState& state, const NamedAddress& place);

}  // namespace limn::query
