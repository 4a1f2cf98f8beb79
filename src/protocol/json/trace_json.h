#pragma once

#include "base/json/writer.h"
#include "query/compare/diff.h"
#include "query/steps/profile.h"
#include "query/waits/critical_path.h"

// Profiles and differences, as docs/traces.md has them. Each function writes one object.
namespace limn::protocol {

// One of a profile's lists, and the name that `by` has for it.
struct ProfileTable {
  std::string_view name;
  std::vector<query::ProfileRow> query::Profile::* rows;
};

constexpr std::array<ProfileTable, 4> profile_tables = {
    {{"tile", &query::Profile::tiles},
     {"function", &query::Profile::functions},
     {"line", &query::Profile::lines},
     {"inlined", &query::Profile::inlined_calls}}};

void write_profile_row(JsonWriter& json, const ProfileTable& table, const query::ProfileRow& row);

std::string_view name_of(query::WaitKind kind);
void write_wait_row(JsonWriter& json, const query::WaitRow& row);

// This one writes members into an open object.
void write_critical_path(JsonWriter& json, const query::CriticalPath& path);

void write_tile_diff(JsonWriter& json, std::array<const query::Run*, 2> runs,
                     const query::TileDiff& diff);

}  // namespace limn::protocol
