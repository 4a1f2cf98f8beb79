#include "summary/json_parts.h"

#include <fmt/format.h>

#include <algorithm>

namespace limn::summary {
namespace {

void write_member(JsonWriter& json, const Member& member) {
  json.begin_object().key("kind").string(name_of(member.kind)).key("of").string(member.owner);
  json.key("name").string(member.name).key("type").string(member.type);
  write_bounds(json, member.bounds);
  write_flags(json, {{member.is_in_union, "union"},
                     {member.holds_pointers, "pointers"},
                     {member.is_reference, "reference"},
                     {member.is_fortran, "fortran"},
                     {member.escapes, "escapes"}});
  json.end_object();
}

void write_step(JsonWriter& json, const MemberStep& step, std::span<const Index> numbers) {
  json.begin_object();
  if (step.before != none) {
    write_count(json, "after", numbers[step.before]);
  }
  if (step.member != none) {
    write_count(json, "member", step.member);
  }
  write_count(json, "depth", step.depth);
  json.end_object();
}

}  // namespace

void write_count(JsonWriter& json, std::string_view key, uint64_t number) {
  json.key(key).string(fmt::to_string(number));
}

void write_bounds(JsonWriter& json, const std::vector<std::string>& bounds) {
  if (bounds.empty()) {
    return;
  }
  json.key("bounds").raw(one_line([&](JsonWriter& list) {
    list.begin_array();
    for (const std::string& each : bounds) {
      list.string(each);
    }
    list.end_array();
  }));
}

void write_flags(JsonWriter& json, std::initializer_list<std::pair<bool, std::string_view>> flags) {
  if (std::ranges::none_of(flags, [](const auto& flag) { return flag.first; })) {
    return;
  }
  json.key("attributes").begin_array();
  for (const auto& [is_set, name] : flags) {
    if (is_set) {
      json.string(name);
    }
  }
  json.end_array();
}

void write_member_tables(JsonWriter& json, const Program& program, std::span<const Index> numbers) {
  json.key("members").begin_array();
  for (const Member& member : program.members) {
    json.raw(one_line([&](JsonWriter& line) { write_member(line, member); }));
  }
  json.end_array().key("member paths").begin_array();
  for (Index path = 0; path < program.steps.size(); ++path) {
    if (numbers[path] != none) {
      json.raw(one_line([&](JsonWriter& line) { write_step(line, program.steps[path], numbers); }));
    }
  }
  json.end_array();
}

}  // namespace limn::summary
