#include "query/steps/trace_events.h"

#include <algorithm>

#include "base/host/text.h"
#include "base/json/writer.h"
#include "query/steps/step_text.h"

namespace limn::query {
namespace {

class EventWriter {
 public:
  EventWriter(const Run& run, Sink& out) : run_(run), out_(out), text_(R"({"traceEvents": [)") {
    JsonWriter json = start_event("M", 0);
    json.key("name").string("process_name").key("args").begin_object().key("name").string("tiles");
    json.end_object().end_object();
  }

  void add(TileId tile) {
    // Perfetto takes thread 0 for the idle one.
    thread_ = run_.directory().grid().index_of(tile.x, tile.y) + 1;
    JsonWriter json = start_event("M", 0);
    json.key("name").string("thread_name").key("args").begin_object();
    json.key("name").string("tile " + tile.rect().describe()).end_object().end_object();

    // Some simulators give every instruction the same time.
    const std::vector<trace::Chunk>& chunks = run_.trace_of(tile)->chunks;
    const bool stands_still = chunks.front().summary.first_time == chunks.back().summary.last_time;
    uint64_t time = 0;
    const trace::Site* last = nullptr;
    StepStream stream(run_, tile);
    while (const Step* step = stream.next()) {
      const trace::CallStack& calls = stream.state().calls();
      const bool is_same = !open_.empty() && !step->follows_gap &&
                           calls.depth() + 1 == open_.size() && step->task == task_ &&
                           step->site->function().data() == last->function().data();
      const uint64_t last_time = time;
      time = std::max(time, stands_still ? step->number : step->time);
      if (!is_same) {
        close_ended(tile, *step, calls, step->follows_gap ? last_time + 1 : time);
        open_new(*step, calls, time);
      }
      last = step->site;
    }
    close_down_to(0, time + 1);
    close_task(time + 1);
    open_.clear();
  }

  void finish() { out_.write(text_ + "\n]}\n"); }

 private:
  // A function is a new slice when its call is another, even if it has the same name.
  struct Slice {
    std::string_view name;
    uint64_t call_step = 0;

    bool operator==(const Slice&) const = default;
  };

  JsonWriter start_event(std::string_view phase, uint64_t time) {
    if (text_.size() >= Sink::piece_size) {
      out_.write(std::exchange(text_, ""));
    }
    text_ += std::exchange(is_first_, false) ? "\n" : ",\n";
    JsonWriter json(text_, JsonStyle::compact);
    json.begin_object()
        .key("ph")
        .string(phase)
        .key("pid")
        .number(1)
        .key("tid")
        .number(thread_)
        .key("ts")
        .number(time);
    return json;
  }

  void begin_slice(std::string_view name, const Step& step, uint64_t time) {
    JsonWriter json = start_event("B", time);
    json.key("name").string(name.empty() ? "??" : name);
    json.key("args").begin_object().key("step").number(step.number).end_object().end_object();
  }

  void close_down_to(size_t count, uint64_t time) {
    for (; begun_count_ > count; --begun_count_) {
      start_event("E", time).end_object();
    }
  }

  void close_task(uint64_t time) {
    if (std::exchange(task_, std::nullopt)) {
      start_event("E", time).end_object();
    }
  }

  // `depth` counts the calls around the function, of which the last is an inner one.
  static Slice slice_at(size_t depth, const Step& step, const trace::CallStack& calls) {
    const size_t index = depth - calls.outer_count();
    return {.name = (depth < calls.depth() ? calls.inner()[index].site : step.site)->function(),
            .call_step = depth != 0 ? calls.inner()[index - 1].step : 0};
  }

  // A slice that goes on has the same callers as before, so the search starts at the innermost.
  void close_ended(TileId tile, const Step& step, const trace::CallStack& calls, uint64_t time) {
    const size_t least = calls.outer_count() != 0 ? calls.outer_count() + 1 : 0;
    size_t kept = std::min(open_.size(), calls.depth() + 1);
    if (kept < least) {
      run_.store().refuse_calls(tile, step.number);
    }
    while (kept > least && open_[kept - 1] != slice_at(kept - 1, step, calls)) {
      --kept;
    }
    open_.resize(kept);
    close_down_to(step.task == task_ ? kept : 0, time);
    if (step.task != task_) {
      close_task(time);
    }
  }

  void open_new(const Step& step, const trace::CallStack& calls, uint64_t time) {
    if (step.task && !task_) {
      begin_slice(describe_task(*step.task), step, time);
      task_ = step.task;
    }
    while (open_.size() <= calls.depth()) {
      open_.push_back(slice_at(open_.size(), step, calls));
    }
    for (; begun_count_ < open_.size(); ++begun_count_) {
      begin_slice(open_[begun_count_].name, step, time);
    }
  }

  const Run& run_;
  Sink& out_;
  std::string text_;
  bool is_first_ = true;
  uint32_t thread_ = 0;
  std::optional<uint64_t> task_;  // Its slice is around all others.
  std::vector<Slice> open_;       // One for each function on the stack.
  size_t begun_count_ = 0;        // How many of them are open in the file too.
};

}  // namespace

void write_trace_events(const Run& run, std::span<const TileId> tiles, Sink& out) {
  for (const TileId tile : tiles) {
    run.store().check_has_all_calls(tile, run.trace_of(tile)->end_step());
  }
  EventWriter timeline(run, out);
  for (const TileId tile : tiles) {
    timeline.add(tile);
  }
  timeline.finish();
}

}  // namespace limn::query
