#include <fmt/format.h>

#include <algorithm>

#include "base/host/error.h"
#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/query_values.h"
#include "cli/arguments/tolerance_input.h"
#include "cli/arguments/trace_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/question_progress.h"
#include "cli/terminal/value_diff_text.h"
#include "protocol/json/trace_json.h"
#include "protocol/json/value_json.h"
#include "query/compare/compare_runs.h"
#include "query/steps/step_text.h"

namespace limn::cli {
namespace {

using query::TileDiff;
using DiffKind = TileDiff::Kind;
using Runs = std::array<const query::Run*, 2>;

// Text shows only so many. JSON has all.
constexpr size_t most_tiles = 8;
constexpr size_t most_diff_frames = 16;

std::string describe(const TileDiff& diff) {
  const std::string start =
      "tile " + diff.tile.rect().describe() + ": after " + counted(diff.equal, "equal step") + ", ";
  if (diff.kind == DiffKind::value || diff.kind == DiffKind::opcode) {
    return start + (diff.kind == DiffKind::value ? diff.what : "the opcode") + " differs";
  }
  if (diff.kind == DiffKind::cut) {
    return start + "one trace is cut off";
  }
  return start + (diff.kind == DiffKind::address ? "the addresses differ" : "one trace ends");
}

void append_text(std::string& out, const Runs& runs, const TileDiff& diff, const Palette& palette) {
  palette.append(out, Ink::error, describe(diff));
  for (size_t index = 0; index < runs.size(); ++index) {
    const TileDiff::Side& side = diff.sides[index];
    palette.append(out += "\n", Ink::function, runs[index]->directory().path());
    if (!side.step) {
      if (runs[index]->trace_of(diff.tile) == nullptr) {
        out += ": does not have this tile";
      } else {
        out += side.has_start ? ": has no more steps" : ": never gets to the start";
      }
      continue;
    }
    out += fmt::format(": step {}\n  ", side.step->step().number);
    query::append_instruction(out, runs[index]->catalog(), side.step->step(), palette);
    out += '\n';
    for (size_t number = 0; number < std::min(side.stack.size(), most_diff_frames); ++number) {
      query::append_stack_frame(out, number, side.stack[number], palette);
    }
    if (side.stack.size() > most_diff_frames) {
      out += "     ... " + counted(side.stack.size() - most_diff_frames, "more frame") + "\n";
    }
    out.pop_back();
  }
  out += "\n\n";
}

std::string diffs_as_json(const Runs& runs, std::span<const TileDiff> diffs) {
  std::string text;
  for (const TileDiff& diff : diffs) {
    JsonWriter json(text);
    protocol::write_tile_diff(json, runs, diff);
    text += '\n';
  }
  return text;
}

// The earliest comes first, since the later ones are often its consequence. Cuts come last.
std::string diffs_as_text(const Runs& runs, std::span<const TileDiff> diffs,
                          const Palette& palette) {
  std::multimap<std::pair<bool, uint64_t>, const TileDiff*> by_time;
  for (const TileDiff& diff : diffs) {
    if (diff.kind != DiffKind::none) {
      const uint64_t time = diff.sides[0].step ? diff.sides[0].step->step().time : UINT64_MAX;
      by_time.emplace(std::pair(diff.kind == DiffKind::cut, time), &diff);
    }
  }
  std::string text;
  size_t shown = 0;
  for (auto each = by_time.begin(); each != by_time.end() && shown++ < most_tiles; ++each) {
    append_text(text, runs, *each->second, palette);
  }
  return text;
}

class TraceDiffCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "trace diff",
        .summary = "Find where two traces of one program first part",
        .examples =
            "  limn trace diff reference rtl --ignore-counters\n  limn trace diff before after "
            "--values",
        .parameters = {
            {.names = "A",
             .help = "A run directory with a trace",
             .target = &first_,
             .is_required = true},
            {.names = "B", .help = "Another", .target = &second_, .is_required = true},
            {.names = "--tile",
             .value_name = "X,Y",
             .help = "Only this tile, or a rectangle such as 0-3,1-2; may be repeated",
             .target = &tiles_},
            {.names = "--ignore-counters",
             .help = "Values that come from cycle and instruction counters may differ",
             .target = &comparison_.ignores_counters},
            {.names = "--start",
             .value_name = "ADDR",
             .help = "Compare from where each first gets to this address, or function",
             .target = &start_},
            {.names = "--values",
             .help = "Compare two builds by the words that they send and their writes to globals",
             .target = &compares_values_},
            {.names = "--json", .help = "Write one JSON object for each tile", .target = &is_json_},
        }};
    tolerance_.add_to(usage);
    return usage;
  }

  void run() override {
    if (compares_values_ ? comparison_.ignores_counters || !start_.empty()
                         : tolerance_.is_given()) {
      throw usage_error(compares_values_ ? "--ignore-counters and --start do not go with --values"
                                         : "a tolerance goes with --values");
    }
    comparison_.tiles = parse_tile_list(tiles_);
    if (!start_.empty()) {
      comparison_.start = parse_named_address("--start", start_);
    }
    query::Session first(first_);
    query::Session second(second_);
    const Runs runs = {&first.run(), &second.run()};
    for (const query::Run* run : runs) {
      warn_of_ending(*run);
    }
    if (compares_values_) {
      compare_values(first, second);
      return;
    }
    const std::vector<TileDiff> diffs =
        with_progress([&] { return query::compare_runs(first.run(), second.run(), comparison_); });
    Output output;
    output.write(is_json_ ? diffs_as_json(runs, diffs)
                          : diffs_as_text(runs, diffs, palette_for(output)));
    conclude(diffs);
  }

 private:
  void compare_values(query::Session& first, query::Session& second) const {
    const Runs runs = {&first.run(), &second.run()};
    const std::vector<query::TileValueDiff> diffs = with_progress([&] {
      return query::compare_values(first, second, comparison_.tiles, tolerance_.parse());
    });
    Output output;
    std::string text = is_json_ ? "" : value_diffs_as_text(runs, diffs, palette_for(output));
    for (size_t index = 0; is_json_ && index < diffs.size(); ++index) {
      JsonWriter json(text);
      protocol::write_value_diff(json, runs, diffs[index]);
      text += '\n';
    }
    output.write(text);
    conclude_value_diffs(diffs);
  }

  void note_skipped_steps(std::span<const TileDiff> diffs, size_t index) const {
    uint64_t most = 0;
    for (const TileDiff& diff : diffs) {
      most = std::max(most, diff.sides[index].has_start ? diff.sides[index].skipped : 0);
    }
    if (most != 0) {
      print_status((index == 0 ? first_ : second_) + ": passed over " +
                   (diffs.size() == 1 ? "" : "up to ") + counted(most, "step") +
                   ", to where both start");
    }
  }

  void warn_of_tiles_left_out(std::span<const TileDiff> diffs) const {
    const auto first = std::ranges::find_if_not(diffs, &TileDiff::was_compared);
    if (first == diffs.end()) {
      return;
    }
    const auto more = std::ranges::count(first + 1, diffs.end(), false, &TileDiff::was_compared);
    print_warning("nothing was compared on tile " + first->tile.rect().describe() +
                  (more == 0 ? "" : fmt::format(" and {} more", more)) +
                  ", where neither trace gets to " + start_);
  }

  void conclude(std::span<const TileDiff> diffs) const {
    note_skipped_steps(diffs, 0);
    note_skipped_steps(diffs, 1);
    warn_of_tiles_left_out(diffs);
    uint64_t steps = 0;
    uint64_t values = 0;
    for (const TileDiff& diff : diffs) {
      steps += diff.equal;
      values += diff.compared_values;
    }
    const size_t cut = std::ranges::count(diffs, DiffKind::cut, &TileDiff::kind);
    const size_t equal = std::ranges::count(diffs, DiffKind::none, &TileDiff::kind);
    const std::string of_all = " of " + counted(diffs.size(), "tile");
    const std::string agreement = "the traces agree in " + counted(steps, "step") + " and " +
                                  counted(values, "written value");
    if (cut + equal != diffs.size()) {
      print_error(fmt::format("the traces part on {}{}", diffs.size() - cut - equal, of_all));
    } else if (cut != 0) {
      print_error(fmt::format("{}, but the rest is unknown: one is cut off on {}{}", agreement, cut,
                              of_all));
    } else {
      print_status(agreement);
    }
  }

  std::string first_;
  std::string second_;
  std::vector<std::string> tiles_;
  std::string start_;
  query::RunComparison comparison_;
  ToleranceInput tolerance_;
  bool compares_values_ = false;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace_diff_command() {
  return std::make_unique<TraceDiffCommand>();
}

}  // namespace limn::cli
