#include "query/steps/step_columns.h"

#include <algorithm>

#include "base/core/system.h"
#include "query/inquiry.h"

namespace limn::query {
namespace {

// A part this large makes a good group of rows in a file, and takes some tens of megabytes.
constexpr uint64_t steps_in_a_part = uint64_t{1} << 18;

class RowWriter {
 public:
  RowWriter(ChunkRows& rows, size_t step_count, bool has_time) : rows_(rows), has_time_(has_time) {
    rows.steps.step.reserve(step_count);
    rows.steps.site.reserve(step_count);
    rows.steps.time.values.reserve(has_time ? step_count : 0);
  }

  void add(const Step& step) {
    const size_t row = add_place(rows_.steps, step);
    if (step.task >= trace::first_handler_task) {
      rows_.steps.handler.add(row, static_cast<int32_t>(*step.task - trace::first_handler_task));
    } else if (step.task) {
      rows_.steps.task.add(row, static_cast<int64_t>(*step.task));
    }
    for (const trace::Use& use : step.uses) {
      if (use.slot->is_memory()) {
        add_access(step, use);
      } else if (use.slot->is_message()) {
        add_message(step, use);
      }
    }
  }

 private:
  // These two return the new row.
  size_t add_place(RowPlaces& rows, const Step& step) const {
    const size_t row = rows.step.size();
    rows.step.push_back(static_cast<int64_t>(step.number));
    rows.site.push_back(static_cast<int32_t>(step.site->id));
    if (has_time_) {
      rows.time.add(row, static_cast<int64_t>(step.time));
    }
    return row;
  }

  size_t add_value(ValueRows& rows, const Step& step, const trace::Use& use) const {
    const size_t row = add_place(rows, step);
    if (use.has_value) {
      rows.value.add(row, use.value);
    }
    if (const std::optional<Element> number = use.as_float()) {
      rows.as_float.add(row, number->to_double());
    }
    return row;
  }

  void add_access(const Step& step, const trace::Use& use) {
    AccessRows& rows = rows_.accesses;
    const size_t row = add_value(rows, step, use);
    rows.is_store.push_back(use.slot->goes_out() ? 1 : 0);
    if (use.has_address) {
      rows.addr.add(row, use.address);
    }
    rows.size.push_back(use.slot->size);
  }

  void add_message(const Step& step, const trace::Use& use) {
    MessageRows& rows = rows_.messages;
    add_value(rows, step, use);
    rows.is_send.push_back(use.slot->goes_out() ? 1 : 0);
    rows.peer_x.push_back(trace::peer_of(use.address).x);
    rows.peer_y.push_back(trace::peer_of(use.address).y);
    rows.sequence.push_back(trace::sequence_of(use.address));
  }

  ChunkRows& rows_;
  bool has_time_;
};

std::vector<const trace::Chunk*> choose_chunks(const Run& run, std::span<const TileRect> rects,
                                               const Moment& start, std::optional<Moment>& next) {
  std::vector<const trace::Chunk*> chosen;
  uint64_t steps = 0;
  const auto& tiles = run.store().tiles();
  for (auto each = tiles.lower_bound(start.tile); each != tiles.end(); ++each) {
    const TileId tile = each->first;
    const auto has_tile = [&](const TileRect& rect) { return rect.contains(tile.x, tile.y); };
    if (!rects.empty() && std::ranges::none_of(rects, has_tile)) {
      continue;
    }
    const size_t first = tile == start.tile ? run.trace_of(tile)->chunk_of(start.step) : 0;
    for (const trace::Chunk& chunk : std::span(run.trace_of(tile)->chunks).subspan(first)) {
      if (steps >= steps_in_a_part) {
        next = {.tile = tile, .step = chunk.summary.first_step};
        return chosen;
      }
      steps += chunk.summary.count;
      chosen.push_back(&chunk);
    }
  }
  return chosen;
}

}  // namespace

TracePart read_trace_part(const Run& run, std::span<const TileRect> rects, const Moment& start) {
  TracePart part;
  const std::vector<const trace::Chunk*> chunks = choose_chunks(run, rects, start, part.next);
  part.chunks.resize(chunks.size());
  Inquiry::in_parallel(chunks.size(), [&](size_t index, size_t /*worker*/) {
    const trace::Chunk& chunk = *chunks[index];
    Inquiry::advance(chunk.summary.count);
    part.chunks[index].tile = chunk.summary.tile;
    RowWriter writer(part.chunks[index], chunk.summary.count, run.catalog().properties().has_time);
    trace::ChunkReader reader(run.store(), chunk);
    while (const Step* step = reader.next()) {
      writer.add(*step);
    }
  });
  // The pages that were read would otherwise add up to the whole trace.
  system::evict_file_pages(run.directory().read_trace());
  return part;
}

}  // namespace limn::query
