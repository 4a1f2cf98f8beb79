#include "query/timeline.h"

#include <algorithm>

#include "base/json_writer.h"
#include "base/text.h"
#include "query/step_text.h"

namespace limn::query {
namespace {

class Timeline {
 public:
  Timeline(const Run& run, Sink& out) : run_(run), out_(out), text_(R"({"traceEvents": [)") {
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
      if (step->follows_gap) {
        close_all_but(slices_of(*step, calls), time + 1);
      }
      time = std::max(time, stands_still ? step->number : step->time);
      const bool is_same = !open_.empty() && !step->follows_gap && calls.size() == depth_ &&
                           step->task == task_ &&
                           step->site->function().data() == last->function().data();
      if (!is_same) {
        change_to(*step, calls, time);
      }
      last = step->site;
    }
    close_down_to(0, time + 1);
  }

  void finish() { out_.write(text_ + "\n]}\n"); }

 private:
  // A function is a new slice when its call is another, even if it has the same name.
  struct Slice {
    std::string name;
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

  void close_down_to(size_t depth, uint64_t time) {
    for (; open_.size() > depth; open_.pop_back()) {
      start_event("E", time).end_object();
    }
  }

  void close_all_but(const std::vector<Slice>& slices, uint64_t time) {
    close_down_to(std::ranges::mismatch(open_, slices).in1 - open_.begin(), time);
  }

  static std::vector<Slice> slices_of(const Step& step, const trace::CallStack& calls) {
    std::vector<Slice> slices;
    if (step.task) {
      slices.push_back({.name = describe_task(*step.task)});
    }
    for (size_t depth = 0; depth <= calls.size(); ++depth) {
      const std::string_view function =
          (depth < calls.size() ? calls[depth].site : step.site)->function();
      slices.push_back({.name = function.empty() ? "??" : std::string(function),
                        .call_step = depth != 0 ? calls[depth - 1].step : 0});
    }
    return slices;
  }

  void change_to(const Step& step, const trace::CallStack& calls, uint64_t time) {
    depth_ = calls.size();
    task_ = step.task;
    std::vector<Slice> slices = slices_of(step, calls);
    close_all_but(slices, time);
    for (Slice& slice : std::span(slices).subspan(open_.size())) {
      JsonWriter json = start_event("B", time);
      json.key("name")
          .string(slice.name)
          .key("args")
          .begin_object()
          .key("step")
          .number(step.number);
      json.end_object().end_object();
      open_.push_back(std::move(slice));
    }
  }

  const Run& run_;
  Sink& out_;
  std::string text_;
  bool is_first_ = true;
  uint32_t thread_ = 0;
  std::vector<Slice> open_;
  size_t depth_ = 0;
  std::optional<uint64_t> task_;
};

}  // namespace

void write_timeline(const Run& run, std::span<const TileId> tiles, Sink& out) {
  Timeline timeline(run, out);
  for (const TileId tile : tiles) {
    timeline.add(tile);
  }
  timeline.finish();
}

}  // namespace limn::query
