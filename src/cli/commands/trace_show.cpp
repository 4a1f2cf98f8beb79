#include <fmt/format.h>

#include <algorithm>

#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/query_values.h"
#include "cli/arguments/trace_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/origin_text.h"
#include "protocol/json/step_json.h"
#include "query/steps/step_filter.h"
#include "query/steps/step_text.h"

namespace limn::cli {
namespace {

using query::Step;

// Steps under their source lines.
class StepListing {
 public:
  StepListing(const query::Run& run, const Palette& palette) : run_(run), palette_(palette) {}

  void add(std::string& out, query::TileId tile, const Step& step) {
    const bool is_new_tile = tile != std::exchange(tile_, tile);
    if (is_new_tile) {
      palette_.append(out, Ink::function, "tile " + tile.rect().describe());
      out += '\n';
    }
    const bool has_jumped = !is_new_tile && step.number != next_number_;
    add_remark(out, has_jumped, "...");
    add_remark(out, step.task && (is_new_tile || step.task != task_),
               step.task ? query::describe_task(*step.task) : "");
    add_remark(out, step.site->has(trace::Site::follows_trap), describe_entry(step));
    if (is_new_tile || has_jumped || !is_same_line(*step.site->place, *place_)) {
      add_place(out, *step.site->place);
    }
    const std::string number = fmt::to_string(step.number);
    out.append(number_width - std::min(number_width, number.size()), ' ')
        .append(number)
        .append("  ");
    query::append_instruction(out, run_.catalog(), step, palette_);
    out += '\n';
    next_number_ = step.number + 1;
    task_ = step.task;
    place_ = step.site->place;
  }

 private:
  static constexpr size_t number_width = 10;

  // An instruction that faults has its own cause beside it.
  static std::string describe_entry(const Step& step) {
    const std::string trap =
        step.site->has(trace::Site::has_faulted) ? "" : query::describe_trap(step);
    return trap.empty() ? "trap" : "trap: " + printable(trap);
  }

  static bool is_same_line(const trace::SourcePlace& left, const trace::SourcePlace& right) {
    return &left == &right ||
           std::ranges::equal(left.frames, right.frames, &SourceLocation::same_line);
  }

  void add_remark(std::string& out, bool applies, const std::string& text) const {
    if (applies) {
      palette_.append(out, Ink::warning, "  " + text);
      out += '\n';
    }
  }

  void add_place(std::string& out, const trace::SourcePlace& place) const {
    if (place.frames.empty() && (place_ == nullptr || place_->frames.empty())) {
      return;
    }
    out += place.frames.empty() ? "  ??" : "  ";
    append_quoted_place(out, place, palette_);
    out += '\n';
  }

  const query::Run& run_;
  Palette palette_;
  std::optional<query::TileId> tile_;
  uint64_t next_number_ = 0;
  std::optional<uint64_t> task_;
  const trace::SourcePlace* place_ = nullptr;
};

class TraceShowCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "trace show",
        .summary = "Show the steps, with their source lines and operands",
        .examples =
            "  limn trace show out --tile 2,3 --steps 1000-1200\n  limn trace show out --line "
            "heat.c:40 --json",
        .parameters = {
            {.names = "--steps,--step",
             .value_name = "FIRST-LAST",
             .help = "Only these of each tile, such as 7, 100-200 or 100-",
             .target = &steps_},
            {.names = "--last",
             .value_name = "N",
             .help = "Only the last N of each tile that the other options choose",
             .target = &last_},
            {.names = "--function",
             .value_name = "NAME",
             .help = "Only this function, with what is inlined into it; may be repeated",
             .target = &functions_},
            {.names = "--line",
             .value_name = "[FILE:]LIST",
             .help = "Only these lines, with what is inlined there; may be repeated",
             .target = &lines_},
            {.names = "--traps",
             .help = "Only the instructions that fault, and the first of each handler",
             .target = &has_only_traps_},
            {.names = "--json", .help = "Write one JSON object for each step", .target = &is_json_},
        }};
    input_.add_to(usage);
    return usage;
  }

  void run() override {
    const query::StepFilter filter{
        .steps = parse_range("--steps", steps_),
        .last = last_.empty() ? UINT64_MAX : parse_count("--last", last_),
        .has_only_traps = has_only_traps_,
        .functions = functions_,
        .lines = parse_lines(lines_)};
    query::Run& run = input_.open().run();
    query::StepFinder finder(run, filter);
    Output output;
    StepListing listing(run, palette_for(output));
    std::string text;
    bool has_any = false;
    for (const query::TileId tile : input_.tiles()) {
      finder.for_each(tile, [&](const Step& step) {
        has_any = true;
        is_json_ ? add_json(text, run, tile, step) : listing.add(text, tile, step);
        if (text.size() >= Sink::piece_size) {
          output.write(text);
          text.clear();
        }
        return true;
      });
    }
    output.write(text);
    if (!has_any) {
      print_note_once(input_.path(),
                      finder.has_any_site()
                          ? "the trace has no such step"
                          : "no step of the trace is in such a function or on such a line");
    }
  }

 private:
  static void add_json(std::string& out, const query::Run& run, query::TileId tile,
                       const Step& step) {
    JsonWriter json(out);
    protocol::StepWriter(json.begin_object(), run.catalog()).write_step(tile, step);
    json.end_object();
    out += '\n';
  }

  TraceInput input_;
  std::string steps_;
  std::string last_;
  std::vector<std::string> functions_;
  std::vector<std::string> lines_;
  bool has_only_traps_ = false;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace_show_command() {
  return std::make_unique<TraceShowCommand>();
}

}  // namespace limn::cli
