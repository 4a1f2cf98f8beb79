#pragma once

#include "base/json/writer.h"
#include "query/memory/variable_parts.h"
#include "query/session.h"
#include "query/timeline/stepping.h"
#include "query/values/origin.h"
#include "symbolize/frame_json.h"

// Steps, stacks and origins, as docs/traces.md has them. The commands and the requests share these.
namespace limn::protocol {

void write_tile_id(JsonWriter& json, query::TileId tile);

// Writes the member `value` with the bits, and `as_float` for a float.
void write_number_members(JsonWriter& json, const std::optional<Element>& number);

// Writes the member `ending`, which says how the trace ends.
void write_ending(JsonWriter& json, const query::Run& run);

// Writes the member `stop`.
void write_stop(JsonWriter& json, const std::optional<query::Stop>& stop);

// Writes the members `opens` and `string`.
void write_glance_members(JsonWriter& json, const query::VariablePart& part);

// Writes the member `frames`.
template <typename Frames>
void write_source_frames(JsonWriter& json, const Frames& frames) {
  json.key("frames").begin_array();
  for (const SourceLocation& frame : frames) {
    symbolize::write_frame_members(json.begin_object(), frame);
    json.end_object();
  }
  json.end_array();
}

// Writes an object with the step's members and its `stack`, or null if there is no step.
void write_step_with_stack(JsonWriter& json, const query::Run& run,
                           const std::optional<query::KeptStep>& step,
                           std::span<const query::StackFrame> stack);

class StepWriter {
 public:
  // Writes the members that `--json` documents.
  StepWriter(JsonWriter& json, const trace::Catalog& catalog) : json_(json), catalog_(catalog) {}

  // Also writes what the page shows: values as text, and the instructions' places in the listing.
  StepWriter(JsonWriter& json, query::Session& session)
      : json_(json), catalog_(session.run().catalog()), session_(&session), has_values_(false) {}

  // Has the second kind of writer give locals' values too, which a page does not need.
  void keep_values() { has_values_ = true; }

  // These write members into an open object.
  void write_step(query::TileId tile, const query::Step& step);
  void write_stack(const query::Moment& moment, std::span<const query::StackFrame> frames);
  void write_registers(const trace::CoreState& core);
  void write_origin(std::span<const query::Hop> hops, std::string_view reason);

 private:
  void write_step_texts(query::TileId tile, const query::Step& step);
  void write_local(const query::Moment& moment, const debuginfo::Local& local);

  JsonWriter& json_;
  const trace::Catalog& catalog_;
  query::Session* session_ = nullptr;
  bool has_values_ = true;
};

}  // namespace limn::protocol
