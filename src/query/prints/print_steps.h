#pragma once

#include "query/session.h"
#include "query/timeline/stepping.h"
#include "query/values/origin.h"

// Joins a session's printed records with its code and its trace. These functions throw `Error`.
namespace limn::query {

// Records are numbered from 0, tile by tile.
const PrintRecord& print_numbered(Session& session, uint64_t number);

TileId tile_of(Session& session, const PrintRecord& record);

// Returns the record's file as the debug info spells it; empty if that is not known.
std::string_view source_file_of(Session& session, const PrintRecord& record);

// Returns where the tile wrote the record. That is the call, if the print's code is not inlined.
Stop find_print_step(Session& session, const PrintRecord& record);

// Returns the index of the record's first NaN or infinity, or else 0.
size_t most_telling_value(const PrintRecord& record);

// Returns one of the record's values, by default the most telling one.
AskedValue value_of_print(Session& session, const PrintRecord& record,
                          std::optional<uint64_t> value);

}  // namespace limn::query
