#include "protocol/json/step_json.h"

#include <algorithm>

#include "base/host/array_text.h"
#include "base/host/element.h"
#include "debuginfo/model/model.h"
#include "debuginfo/values/value_text.h"
#include "protocol/json/register_json.h"
#include "query/steps/step_text.h"

namespace limn::protocol {
namespace {

using query::Step;
using query::TileId;
using trace::Use;
using Kind = trace::Operand::Kind;

void write_bits(JsonWriter& json, bool is_known, uint64_t bits) {
  is_known ? json.hex(bits) : json.null();
}

void write_value_members(JsonWriter& json, const Use& use) {
  write_bits(json.key("value"), use.has_value, use.value);
  if (const std::optional<Element> number = use.as_float()) {
    write_element(json.key("as_float"), *number);
  }
}

void write_accesses(JsonWriter& json, const Step& step) {
  json.key("memory").begin_array();
  for (const Use& use : step.uses) {
    if (use.slot->is_memory()) {
      json.begin_object().key("op").string(use.kind() == Kind::load ? "load" : "store");
      write_bits(json.key("addr"), use.has_address, use.address);
      json.key("size");
      write_value_members(use.slot->reach != 0 ? json.null() : json.number(use.slot->size), use);
      json.end_object();
    }
  }
  json.end_array();
}

void write_messages(JsonWriter& json, const Step& step, Kind kind, std::string_view key) {
  if (std::ranges::count(step.uses, kind, &Use::kind) == 0) {
    return;
  }
  json.key(key).begin_array();
  for (const Use& use : step.uses) {
    if (use.kind() == kind) {
      write_tile_id(json.begin_object().key("peer"), trace::peer_of(use.address));
      write_value_members(json, use);
      json.end_object();
    }
  }
  json.end_array();
}

}  // namespace

void write_number_members(JsonWriter& json, const std::optional<Element>& number) {
  write_bits(json.key("value"), number.has_value(), number ? number->bits : 0);
  if (number && is_float(number->type)) {
    write_element(json.key("as_float"), *number);
  }
}

void write_tile_id(JsonWriter& json, TileId tile) {
  json.begin_array().number(tile.x).number(tile.y).end_array();
}

void write_ending(JsonWriter& json, const query::Run& run) {
  json.key("ending").string_or_null(run.ending().name());
}

void write_stop(JsonWriter& json, const std::optional<query::Stop>& stop) {
  json.key("stop");
  if (stop) {
    json.begin_object().key("step").number(stop->step).key("frame").number(stop->frame);
    json.end_object();
  } else {
    json.null();
  }
}

void write_glance_members(JsonWriter& json, const query::VariablePart& part) {
  json.key("opens").boolean(part.opens);
  if (part.string) {
    json.key("string").string(*part.string);
  }
}

void write_step_with_stack(JsonWriter& json, const query::Run& run,
                           const std::optional<query::KeptStep>& step,
                           std::span<const query::StackFrame> stack) {
  if (!step) {
    json.null();
    return;
  }
  StepWriter writer(json.begin_object(), run.catalog());
  writer.write_step(step->tile(), step->step());
  writer.write_stack(step->moment(), stack);
  json.end_object();
}

void StepWriter::write_step(TileId tile, const Step& step) {
  const trace::Site& site = *step.site;
  write_tile_id(json_.key("tile"), tile);
  json_.key("step").number(step.number).key("time");
  catalog_.properties().has_time ? json_.number(step.time) : json_.null();
  json_.key("addr").hex(site.address, debuginfo::least_address_digits);
  json_.key("asm").string_or_null(site.text);
  write_source_frames(json_, site.place->frames);
  write_step_registers(json_, catalog_, step, Kind::read, "reads");
  write_step_registers(json_, catalog_, step, Kind::write, "writes");
  write_accesses(json_, step);
  write_messages(json_, step, Kind::send, "sends");
  write_messages(json_, step, Kind::receive, "receives");
  if (step.task) {
    const bool is_handler = *step.task >= trace::first_handler_task;
    json_.key(is_handler ? "handler" : "task")
        .number(*step.task - (is_handler ? trace::first_handler_task : 0));
  }
  for (const auto& [mark, key] :
       {std::pair(trace::Site::follows_trap, "trap"), {trace::Site::has_faulted, "fault"}}) {
    if (site.has(mark)) {
      json_.key(key).boolean(true);
    }
  }
  if (!site.cause.empty()) {
    json_.key("cause").string(site.cause);
  }
  if (step.trap_address) {
    json_.key("trap_address").hex(*step.trap_address);
  }
  if (session_ != nullptr) {
    write_step_texts(tile, step);
  }
}

void StepWriter::write_step_texts(TileId tile, const Step& step) {
  json_.key("task_name").string(step.task ? session_->kernels().name_task(tile, *step.task) : "");
  json_.key("follows_gap").boolean(step.follows_gap);
  json_.key("line_text").string(step.site->place->line_text).key("operands").begin_array();
  for_each_operand(catalog_, step, [&](const trace::WholeValue& operand) {
    json_.begin_object().key("index").number(&operand.use() - step.uses.data());
    json_.key("is_result").boolean(operand.use().slot->goes_out());
    json_.key("name").string(query::describe_operand(catalog_, operand.use()));
    json_.key("value").string_or_null(operand.to_hex().value_or(""));
    json_.key("text").string(query::describe_value(operand)).end_object();
  });
  json_.end_array();
}

void StepWriter::write_local(const query::Moment& moment, const debuginfo::Local& local) {
  using State = debuginfo::Local::State;
  json_.begin_object().key("name").string(local.name).key("type").string(local.type.describe());
  const char* absence = local.state == State::unknown ? "unknown" : "optimised_away";
  json_.key("state").string(local.state == State::known ? "known" : absence);
  if (session_ != nullptr) {
    json_.key("text").string(query::describe_local(local));
    json_.key("has_origin").boolean(query::has_origin(local));
    write_glance_members(json_, query::glance_at_local(session_->run(), moment, local));
  }
  if (has_values_ && local.state == State::known) {
    write_whole_value(json_.key("value"), local.type, local.bytes, local.is_known);
  } else if (has_values_) {
    json_.key("value").null();
  }
  if (local.register_number) {
    json_.key("register").string_or_null(query::register_name_of(catalog_, local));
  }
  if (local.address) {
    json_.key("addr").hex(*local.address);
  }
  json_.end_object();
}

void StepWriter::write_stack(const query::Moment& moment,
                             std::span<const query::StackFrame> frames) {
  json_.key("stack").begin_array();
  for (const query::StackFrame& frame : frames) {
    symbolize::write_frame_members(json_.begin_object(), frame);
    json_.key("addr").hex(frame.site->address, debuginfo::least_address_digits);
    json_.key("step").number(frame.step);
    if (frame.was_interrupted) {
      json_.key("interrupted").boolean(true);
    }
    const auto place = session_ != nullptr ? session_->kernels().find_code(moment.tile, *frame.site)
                                           : std::nullopt;
    if (place) {
      json_.key("kernel").number(place->kernel).key("instruction").number(place->instruction);
    }
    if (!frame.locals.empty()) {
      json_.key("locals").begin_array();
      for (const debuginfo::Local& local : frame.locals) {
        write_local(moment, local);
      }
      json_.end_array();
    }
    json_.end_object();
  }
  json_.end_array();
}

void StepWriter::write_registers(const trace::CoreState& core) {
  write_state_registers(json_, catalog_, core, "registers");
  if (session_ == nullptr) {
    return;
  }
  json_.key("register_texts").begin_object();
  for (const bool wants_general : {true, false}) {
    for_each_register(catalog_, core, [&](const trace::WholeValue& value) {
      const trace::Register& own = catalog_.registers().register_of(value.use().slot->name);
      if (own.is(arch::Register::Kind::general) == wants_general) {
        json_.key(query::describe_operand(catalog_, value.use()));
        json_.string(query::describe_value(value));
      }
    });
  }
  json_.end_object();
}

void StepWriter::write_origin(std::span<const query::Hop> hops, std::string_view reason) {
  json_.key("hops").begin_array();
  for (const query::Hop& hop : hops) {
    const Step step = hop.step.step();
    json_.begin_object();
    write_step(hop.step.tile(), step);
    write_number_members(json_, hop.value.number());
    json_.key("text").string(query::describe_held_value(catalog_, step, hop.use, hop.value));
    if (session_ != nullptr && hop.use) {
      json_.key("operand").number(*hop.use);
    }
    if (!hop.call.empty()) {
      json_.key("call").string(hop.call);
    }
    if (hop.caller != nullptr) {
      write_source_frames(json_.key("caller").begin_object(), hop.caller->place->frames);
      json_.key("line_text").string(hop.caller->place->line_text).end_object();
    }
    if (!hop.caveat.empty()) {
      json_.key("caveat").string(hop.caveat);
    }
    if (hop.omitted != 0) {
      json_.key("omitted_after").number(hop.omitted);
    }
    json_.end_object();
  }
  json_.end_array().key("reason").string(reason);
}

}  // namespace limn::protocol
