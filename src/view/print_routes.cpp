// What the tiles printed, and the steps at which they did.

#include <algorithm>

#include "base/array_text.h"
#include "base/element.h"
#include "limn/device/tile.h"
#include "print/record_text.h"
#include "view/routes.h"

namespace limn::view {
namespace {

using RecordKind = PrintRecord::Kind;

// Of the value in its record; nothing if there is not just one.
std::optional<size_t> value_word(const PrintRecord& record) {
  constexpr size_t core_and_index = 3;
  constexpr size_t types = 1;
  if (record.kind() == RecordKind::value) {
    return print::body_place;
  }
  if (record.kind() == RecordKind::format && record.size() == 1) {
    return print::body_place + types;
  }
  return record.kind() == RecordKind::non_finite ? std::optional(print::body_place + core_and_index)
                                                 : std::nullopt;
}

// A record is written once, so the last store to its place is the print.
struct Written {
  query::Moment end;
  Address address = 0;
};

Written locate(Subject& subject, const PrintRecord& record) {
  const Placement& placement = subject.placement();
  subject.run().get();
  const uint32_t* words = print::Access::words(record);
  for (const print::BufferImage& buffer : subject.prints().get()->snapshot.buffers) {
    if (buffer.core() != record.core() || record.core() >= placement.tiles.size()) {
      continue;
    }
    const TileId tile = placement.tile_at(record.core());
    if (subject.trace_of(tile) == nullptr) {
      break;
    }
    return {.end = {.tile = tile, .step = subject.trace_of(tile)->end_step()},
            .address = LIMN_DETAIL_TILE_OUTPUT + sizeof(limn_print_buffer) +
                       ((words - buffer.words().data()) * print::word_size)};
  }
  throw InputError("the tile that printed this is not in the trace");
}

void write_record(JsonWriter& json, Subject& subject, const PrintRecord& record) {
  std::string text;
  print::append_values(text, record, /*is_full=*/false, Palette());
  text.erase(text.find_last_not_of('\n') + 1);
  write_tile_name(json.key("tile"), subject.placement().tile_at(record.core()));
  json.key("file").string(record.file()).key("line").number(record.line());
  json.key("prefix").string(print::has_prefix(record) ? record.prefix() : "");
  json.key("text").string(text).key("has_origin").boolean(value_word(record).has_value());
  const bool is_bad =
      record.kind() == RecordKind::failed_assert || (value_word(record) && !is_finite(record[0]));
  json.key("is_bad").boolean(is_bad);
}

}  // namespace

// That is the call, if the print's code is not inlined.
std::pair<TileId, query::Stop> find_print_step(Subject& subject, size_t index) {
  const PrintRecord& record = subject.prints().get()->records[index];
  const Written written = locate(subject, record);
  query::Run& run = subject.run().get();
  const TileId tile = written.end.tile;
  const auto store = query::MemoryHistory(run).last_store(
      written.end, {.begin = written.address, .end = written.address + print::word_size});
  if (!store) {
    throw InputError("the steps of this print were left out of the trace");
  }
  const auto stack_at = [&](uint64_t step) {
    const query::TileState state = run.state_at(tile, step);
    return query::stack_of(state.step.step(), state.core.calls());
  };
  const std::vector<query::StackFrame> stack = stack_at(store->step().number);
  const uint64_t step = stack[query::first_own_frame(stack)].step;
  return {tile, {.step = step, .frame = query::first_own_frame(stack_at(step))}};
}

query::Origin origin_of_print(Subject& subject, size_t index) {
  const PrintRecord& record = subject.prints().get()->records[index];
  const std::optional<size_t> word = value_word(record);
  if (!word) {
    throw InputError("this print is not of one value");
  }
  const Written written = locate(subject, record);
  const Address address = written.address + (*word * print::word_size);
  return query::origin_of_memory(subject.run().get(), written.end,
                                 {.begin = address, .end = address + print::word_size});
}

void answer_prints(Subject& subject, const Request& request, JsonWriter& json) {
  const print::Decoded& prints = *subject.prints().get();
  print::Records records = prints.records;
  if (request.has("tile")) {
    records = std::ranges::equal_range(records, subject.placement().index_of(request.tile(subject)),
                                       {}, &PrintRecord::core);
  }
  const Range page = request.page(records.size(), print_page_size);
  // The page already tells how the run ended.
  std::vector<std::string> warnings = prints.warnings;
  std::erase(warnings, prints.snapshot.ending);
  write_strings(json.key("count").number(records.size()).key("warnings"), warnings);
  json.key("rows").begin_array();
  for (const PrintRecord& record : records.subspan(page.begin, page.size())) {
    write_record(json.begin_object().key("index").number(&record - prints.records.data()), subject,
                 record);
    json.end_object();
  }
  json.end_array();
}

void answer_print_step(Subject& subject, const Request& request, JsonWriter& json) {
  const size_t index = request.index("print", subject.prints().get()->records.size());
  write_stop(json, find_print_step(subject, index).second);
}

}  // namespace limn::view
