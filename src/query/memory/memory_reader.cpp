#include "query/memory/memory_reader.h"

#include <fmt/format.h>

#include <future>

namespace limn::query {
namespace {

MemoryReader::Source choose_source(const rundir::Directory& directory, When::Kind kind) {
  using enum MemoryReader::Source;
  if (kind == When::Kind::initial) {
    return initial;
  }
  if (kind != When::Kind::end || directory.manifest().is_imported) {
    return trace;
  }
  return directory.manifest().has_results() || directory.has_unfinished_run() ? final : initial;
}

}  // namespace

MemoryReader::MemoryReader(Session& session, const When& when)
    : session_(session), when_(when), source_(choose_source(session.directory(), when.kind)) {
  if (source_ == Source::trace) {
    history_.emplace(session.run());
  } else if (source_ == Source::final) {
    session.directory().check_has_run();
    final_ending_.emplace(session.directory());
  }
  if (when.kind == When::Kind::step && when.tile) {
    session.trace_of(*when.tile);
    time_ = session.run().state_at(*when.tile, when.number).step.step().time;
  }
}

const RunEnding* MemoryReader::ending() const {
  if (source_ == Source::trace) {
    return &session_.run().ending();
  }
  return final_ending_ ? &*final_ending_ : nullptr;
}

std::string MemoryReader::describe_moment() const {
  if (when_.kind == When::Kind::step || when_.kind == When::Kind::time) {
    return fmt::format("before {} {}", when_.kind == When::Kind::step ? "step" : "time",
                       when_.number);
  }
  if (source_ == Source::trace) {
    return "at the end of the trace";
  }
  return source_ == Source::final ? "after the last run" : "before a run";
}

std::vector<std::string> MemoryReader::doubts() const {
  if (source_ == Source::initial) {
    return {};
  }
  return source_ == Source::trace
             ? session_.run().doubts()
             : list_doubts(session_.directory(), final_ending_->describe_memory());
}

bool MemoryReader::precedes_set_values() const {
  return source_ == Source::final && session_.directory().manifest().was_set_after_run;
}

void MemoryReader::check_is_known(const rundir::SymbolArray& array,
                                  const KnownBytes& elements) const {
  const uint64_t size = array.type().size;
  for (size_t index = 0; index < elements.is_known.size() / size; ++index) {
    if (!elements.knows_value(array.type(), index * size) && !array.is_in_gap(index)) {
      throw Error(
          error_code::unknown_values, session_.path(),
          fmt::format("the trace does not tell all of {} {}", array.name(), describe_moment()));
    }
  }
}

const rundir::Image& MemoryReader::image() const {
  return source_ == Source::final ? session_.final_memory() : session_.initial_memory();
}

// Checking a large image takes as long as sending it, so the two are done side by side.
void MemoryReader::stream(const rundir::SymbolArray& array,
                          FunctionRef<void(Bytes, bool)> take) const {
  constexpr uint64_t large_size = uint64_t{16} << 20;
  const auto stream_from = [&](const rundir::Image& from) {
    array.stream(from, [&](Bytes piece) { take(piece, from.is_in_file(piece)); });
  };
  if (array.size() < large_size) {
    stream_from(image());
    return;
  }
  using rundir::Image;
  std::future<void> check = std::async(std::launch::async, [&] { image(); });
  stream_from(Image(session_.directory(),
                    source_ == Source::final ? Image::Moment::final : Image::Moment::initial,
                    Image::Check::none));
  check.get();
}

Moment MemoryReader::moment_on(TileId tile) const {
  Run& run = session_.run();
  switch (when_.kind) {
    case When::Kind::initial:
      return {.tile = tile, .step = 0, .time = 0};
    case When::Kind::end:
      // The final memory may be later than the last step that was traced.
      return source_ == Source::trace ? run.moment_at_end(tile)
                                      : Moment{.tile = tile, .step = UINT64_MAX};
    case When::Kind::time:
      return run.moment_at_time(tile, when_.number);
    case When::Kind::step:
      break;
  }
  if (!when_.tile) {
    return run.moment_at_step(tile, when_.number);
  }
  if (tile == *when_.tile) {
    return {.tile = tile, .step = when_.number, .time = time_};
  }
  run.check_has_time("the memory of all tiles at one step");
  return run.moment_at_time(tile, time_);
}

KnownBytes MemoryReader::read(TileId tile, Range range) {
  if (history_) {
    return history_->read(moment_on(tile), range);
  }
  KnownBytes known{.bytes = std::vector<uint8_t>(range.size())};
  const uint32_t index = session_.directory().grid().index_of(tile.x, tile.y);
  if (!image().read(index, range.begin, known.bytes)) {
    known.is_known.resize(range.size());
  }
  return known;
}

KnownBytes MemoryReader::read(const rundir::SymbolArray& array) {
  if (!history_) {
    return {.bytes = array.read(image())};
  }
  std::map<uint32_t, KnownBytes> by_tile;
  const auto read_bytes = [&](uint32_t index, Range range) -> Bytes {
    const TileRect place = rect_of_tile(index, session_.directory().grid().width());
    const Moment moment = moment_on(TileId::of(place.y << 16 | place.x));
    session_.run().check_is_not_past_cut(moment);
    return by_tile.emplace(index, history_->read(moment, range)).first->second.bytes;
  };
  const auto read_marks = [&](uint32_t index, Range /*range*/) -> Bytes {
    return by_tile[index].is_known;
  };
  return {.bytes = array.gather(read_bytes), .is_known = array.gather(read_marks)};
}

}  // namespace limn::query
