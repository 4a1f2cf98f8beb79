#pragma once

#include "base/json/writer.h"
#include "query/compare/value_diff.h"
#include "query/memory/reference_check.h"
#include "query/memory/writes.h"
#include "query/values/tree.h"

// The answers about values, as docs/wrong-values.md has them. Each function writes one object.
namespace limn::protocol {

void write_tree(JsonWriter& json, const query::Run& run, const query::ValueNode& node);
void write_place_write(JsonWriter& json, const query::Run& run, const query::PlaceWrite& write);
void write_value_diff(JsonWriter& json, std::array<const query::Run*, 2> runs,
                      const query::TileValueDiff& diff);

// This one writes members into an open object.
void write_reference_check(JsonWriter& json, const query::ReferenceCheck& check);

}  // namespace limn::protocol
