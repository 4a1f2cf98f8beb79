#include "query/prints/print_steps.h"

#include <fmt/format.h>

#include "base/host/element.h"
#include "base/host/text.h"
#include "limn/device/tile.h"

namespace limn::query {
namespace {

// A record is written once, so the last store to its place is the print.
struct WrittenRecord {
  Moment end;
  Address address = 0;
};

WrittenRecord locate(Session& session, const PrintRecord& record) {
  const TileId tile = tile_of(session, record);
  const uint32_t* words = print::Access::words(record).data();
  for (const print::BufferImage& buffer : session.prints().snapshot.buffers) {
    if (buffer.core() == record.core()) {
      return {.end = {.tile = tile, .step = session.trace_of(tile).end_step()},
              .address = LIMN_DETAIL_TILE_OUTPUT + sizeof(limn_print_buffer) +
                         ((words - buffer.words().data()) * print::word_size)};
    }
  }
  throw Error("the buffer of this print is not in the run");
}

}  // namespace

size_t most_telling_value(const PrintRecord& record) {
  for (size_t value = 0; value < record.size(); ++value) {
    if (!is_finite(record[value])) {
      return value;
    }
  }
  return 0;
}

const PrintRecord& print_numbered(Session& session, uint64_t number) {
  const std::vector<PrintRecord>& records = session.prints().records;
  if (number >= records.size()) {
    throw Error(session.path(), fmt::format("there is no print {}: the run has {}, counted from 0",
                                            number, records.size()));
  }
  return records[number];
}

TileId tile_of(Session& session, const PrintRecord& record) {
  if (record.core() >= session.placement().tiles.size()) {
    throw Error("the core that printed this is not a tile");
  }
  return session.placement().tile_at(record.core());
}

std::string_view source_file_of(Session& session, const PrintRecord& record) {
  for (const size_t kernel : session.placement().kernels_on(tile_of(session, record))) {
    const CodeIndex& index = session.kernels()[kernel].index();
    if (const std::optional<size_t> file = index.find_file(record.file())) {
      return index.files()[*file].path;
    }
  }
  return "";
}

Stop find_print_step(Session& session, const PrintRecord& record) {
  const WrittenRecord written = locate(session, record);
  Run& run = session.run();
  const auto store = MemoryHistory(run).last_own_store(
      written.end, {.begin = written.address, .end = written.address + print::word_size});
  if (!store) {
    throw Error("the steps of this print were left out of the trace");
  }
  const auto stack_at = [&](uint64_t step) {
    const TileState state = run.state_at(written.end.tile, step);
    return inner_stack_of(state.step.step(), state.core.calls());
  };
  const std::vector<StackFrame> stack = stack_at(store->step().number);
  const uint64_t step = stack[first_own_frame(stack)].step;
  return {.step = step, .frame = first_own_frame(stack_at(step))};
}

AskedValue value_of_print(Session& session, const PrintRecord& record,
                          std::optional<uint64_t> value) {
  const uint64_t index = value ? *value : most_telling_value(record);
  if (index >= record.size()) {
    throw Error(fmt::format("that print has {}, so none has the index {}",
                            counted(record.size(), "value"), index));
  }
  const WrittenRecord written = locate(session, record);
  const Address address = written.address + print::offset_of_value(record, index);
  return value_in_memory(session.run(), written.end, address, record[index].type);
}

}  // namespace limn::query
