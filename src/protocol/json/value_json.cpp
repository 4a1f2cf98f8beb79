#include "protocol/json/value_json.h"

#include "debuginfo/model/model.h"
#include "protocol/json/step_json.h"

namespace limn::protocol {
namespace {

// Writes a number by its type: 2.5, -1 or "nan". It is null if it is unknown.
void write_known(JsonWriter& json, ElementType type, std::optional<uint64_t> bits) {
  if (bits) {
    write_element(json, {.type = type, .bits = *bits});
  } else {
    json.null();
  }
}

}  // namespace

void write_tree(JsonWriter& json, const query::Run& run, const query::ValueNode& node) {
  write_tile_id(json.begin_object().key("name").string(node.name).key("tile"), node.tile);
  write_known(json.key("value"), node.value.type, node.value.bits);
  json.key("formula").string_or_null(node.formula).key("remark").string_or_null(node.remark);
  json.key("step");
  if (node.step) {
    StepWriter(json.begin_object(), run.catalog()).write_step(node.step->tile(), node.step->step());
    json.end_object();
  } else {
    json.null();
  }
  json.key("inputs").begin_array();
  for (const query::ValueNode& input : node.inputs) {
    write_tree(json, run, input);
  }
  json.end_array().end_object();
}

void write_place_write(JsonWriter& json, const query::Run& run, const query::PlaceWrite& write) {
  const query::ElementWrite& element = write.write;
  write_tile_id(json.begin_object().key("tile"), write.tile);
  json.key("step").number(element.step).key("time");
  run.catalog().properties().has_time ? json.number(element.time) : json.null();
  json.key("addr").hex(element.site->address, debuginfo::least_address_digits);
  write_source_frames(json, element.site->place->frames);
  json.key("name").string(write.name).key("address").hex(write.address);
  write_known(json.key("old"), element.type, element.before);
  write_known(json.key("new"), element.type, element.after);
  json.key("is_certain").boolean(element.is_certain).end_object();
}

void write_value_diff(JsonWriter& json, std::array<const query::Run*, 2> runs,
                      const query::TileValueDiff& diff) {
  constexpr std::array<std::string_view, 5> kinds = {"none", "variable", "message", "cut",
                                                     "unknown"};
  write_tile_id(json.begin_object().key("tile"), diff.tile);
  json.key("difference").string(kinds[static_cast<size_t>(diff.kind)]);
  json.key("what").string_or_null(diff.what).key("compared_values").number(diff.compared_values);
  json.key("not_compared").begin_array();
  for (const std::string& name : diff.not_compared) {
    json.string(name);
  }
  json.end_array().key("values").begin_array();
  for (const query::TileValueDiff::Side& side : diff.sides) {
    const Element value = side.value.value_or(Element());
    write_known(json, value.type, side.value ? std::optional(value.bits) : std::nullopt);
  }
  json.end_array().key("steps").begin_array();
  for (size_t index = 0; index < runs.size(); ++index) {
    write_step_with_stack(json, *runs[index], diff.sides[index].step, diff.sides[index].stack);
  }
  json.end_array().end_object();
}

void write_reference_check(JsonWriter& json, const query::ReferenceCheck& check) {
  json.key("symbol").string(check.symbol).key("compared").number(check.compared);
  json.key("unknown").number(check.unknown).key("wrong").number(check.wrong);
  json.key("wrong_tiles").number(check.wrong_tile_count).key("largest_error");
  write_element(json, round_to(ElementType::f64, check.largest_error));
  json.key("first_wrong").begin_array();
  for (const query::WrongElement& each : check.first_wrong) {
    write_tile_id(json.begin_object().key("tile"), each.tile);
    write_element(json.key("name").string(each.name).key("value"), each.value);
    write_element(json.key("expected"), each.expected);
    json.end_object();
  }
  json.end_array();
}

}  // namespace limn::protocol
