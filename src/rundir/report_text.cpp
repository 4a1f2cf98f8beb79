#include "rundir/report_text.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "base/host/text.h"
#include "base/host/tiles.h"
#include "debuginfo/model/source_files.h"
#include "rundir/wait_causes.h"
#include "symbolize/frame_text.h"

namespace limn::rundir {
namespace {

// Only so many things of each kind are shown. `report.json` has them all.
constexpr size_t most_shown = 8;
constexpr size_t most_shown_cases = 4;
constexpr size_t longest_quote = 200;

std::string_view describe_other(TileState state) {
  switch (state) {
    case TileState::finished:
      return ", which has finished";
    case TileState::faulted:
      return ", which has faulted";
    case TileState::running:
      return ", which is still running";
    case TileState::waiting:
      break;
  }
  return "";
}

class ReportText {
 public:
  ReportText(const Report& report, bool quotes_sources, const Palette& palette)
      : report_(report), quotes_sources_(quotes_sources), palette_(palette), sources_("") {}

  std::string finish() {
    add_groups();
    add_waits();
    add_unmatched();
    add_race();
    return std::move(text_);
  }

 private:
  std::string describe(std::span<const uint32_t> tiles) const {
    const std::string list = describe_tiles(rects_of_tiles(tiles, report_.grid_width), 4);
    return tiles.size() == 1 ? list : fmt::format("{} {}", tiles.size(), list);
  }

  std::string name_of_tile(uint32_t tile) const {
    return rect_of_tile(tile, report_.grid_width).describe();
  }

  // Returns whether the line is there. That of a library is mostly not.
  bool add_quote(const ReportFrame& frame) {
    const auto line = debuginfo::find_line(sources_.lines_of(frame.file), frame.line);
    if (line) {
      text_ += "       ";
      palette_.append(text_, Ink::faint, trimmed(*line).substr(0, longest_quote));
      text_ += '\n';
    }
    return line.has_value();
  }

  void add_frame(size_t number, const ReportFrame& frame) {
    const std::string address = to_hex(frame.address);
    SourceLocation shown = static_cast<const SourceLocation&>(frame);
    shown.function = frame.function.empty() ? address : frame.function;
    shown.file = from_working_folder(frame.file);
    symbolize::append_numbered_frame(text_, number, shown, palette_);
    text_ += '\n';
  }

  void add_stack(std::span<const ReportFrame> frames) {
    bool wants_quote = quotes_sources_;
    for (size_t number = 0; const ReportFrame& frame : frames) {
      add_frame(number++, frame);
      wants_quote = wants_quote && !add_quote(frame);
      if (frame.omitted_after != 0) {
        text_ += "     ... " + counted(frame.omitted_after, "more call") + " ...\n";
      }
    }
  }

  void add_cases(const TileGroup& group) {
    size_t left_out = group.tiles.size();
    for (const TileCase& each : group.cases | std::views::take(most_shown_cases)) {
      text_ += "  " + describe(each.tiles) + ": " + each.reason + "\n";
      left_out -= each.tiles.size();
    }
    if (left_out != 0) {
      text_ += "  report.json has the details of " + counted(left_out, "more tile") + "\n";
    }
  }

  void add_groups() {
    std::map<TileState, size_t> counts;
    size_t left_out = 0;
    for (const TileGroup& group : report_.groups) {
      if (++counts[group.state] > most_shown) {
        left_out += group.tiles.size();
        continue;
      }
      text_ += "\n" + describe(group.tiles) + ": ";
      palette_.append(text_, group.state == TileState::faulted ? Ink::error : Ink::warning,
                      group.reason);
      text_ += '\n';
      add_stack(group.frames);
      if (group.has_several_reasons()) {
        add_cases(group);
      }
    }
    if (left_out != 0) {
      text_ += "\nreport.json has the stacks of " + counted(left_out, "more tile") + "\n";
    }
  }

  void add_wait(const Wait& wait, std::string_view indent) {
    text_.append(indent).append("tile ").append(name_of_tile(wait.tile));
    text_ += wait.is_sending ? " waits to send to " : " waits to receive from ";
    text_.append(name_of_tile(wait.other)).append(describe_other(wait.other_state)) += '\n';
  }

  void add_list(std::span<const Wait> waits, std::string_view indent, size_t most) {
    const size_t shown = waits.size() <= most + 1 ? waits.size() : most;
    for (const Wait& wait : waits.first(shown)) {
      add_wait(wait, indent);
    }
    std::vector<uint32_t> rest;
    std::ranges::transform(waits.subspan(shown), std::back_inserter(rest), &Wait::tile);
    std::ranges::sort(rest);
    if (!rest.empty()) {
      text_.append(indent).append("and ").append(describe(rest)) += '\n';
    }
  }

  void add_waits() {
    const std::vector<WaitCause> causes = find_causes(report_.waits);
    text_ += causes.empty() ? "" : "\nwho waits for whom:\n";
    for (const WaitCause& cause : std::span(causes).first(std::min(causes.size(), most_shown))) {
      const bool is_cycle = cause.waits.size() > 1;
      text_ += is_cycle ? "  a cycle of " + counted(cause.waits.size(), "tile") + ":\n" : "";
      add_list(cause.waits, is_cycle ? "    " : "  ", most_shown);
      text_ += cause.behind.empty() ? "" : "    behind that:\n";
      add_list(cause.behind, "      ", 2);
    }
    if (causes.size() > most_shown) {
      text_ += "  report.json has " + counted(causes.size() - most_shown, "more cause") + "\n";
    }
  }

  void add_unmatched() {
    for (const Unmatched& each : report_.unmatched) {
      const std::string tile = name_of_tile(each.wait.tile);
      const std::string other = name_of_tile(each.wait.other);
      text_ +=
          each.wait.is_sending
              ? fmt::format(
                    "\nthe oldest unmatched send: tile {} sent {} a word, which arrived at time "
                    "{}\n",
                    tile, other, each.time)
              : fmt::format(
                    "\nthe oldest unmatched receive: tile {} has waited for {} since time {}\n",
                    tile, other, each.time);
      add_stack(each.frames);
    }
  }

  void add_start(const std::string& run, const std::optional<Race::Start>& start) {
    if (!start) {
      text_ += fmt::format("{} it starts nothing more\n", run);
      return;
    }
    text_ += fmt::format("{} it starts, at time {}:\n", run, start->time);
    add_stack({&start->function, 1});
  }

  void add_race() {
    if (!report_.race) {
      return;
    }
    const Race& race = *report_.race;
    text_ += fmt::format(
        "\nthe schedules part on tile {}, at its task or handler number {} after main\n",
        name_of_tile(race.tile), race.starts_before + 1);
    add_start("in this run", race.this_run);
    add_start(fmt::format("with seed {}", race.seed), race.other_run);
    text_ += fmt::format("in the end, tile {} differs in ", name_of_tile(race.differing_tile));
    palette_.append(text_, Ink::error, joined(race.differences, ", "));
    text_ += '\n';
  }

  const Report& report_;
  bool quotes_sources_;
  const Palette& palette_;
  debuginfo::SourceFiles sources_;
  std::string text_;
};

}  // namespace

std::string describe_report(const Report& report, bool quotes_sources, const Palette& palette) {
  return ReportText(report, quotes_sources, palette).finish();
}

}  // namespace limn::rundir
