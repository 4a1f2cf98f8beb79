#include "sim/report/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/host/installation.h"
#include "base/host/text.h"
#include "sim/report/tile_end.h"

namespace limn::sim {
namespace {

using rundir::Ending;
using rundir::Report;
using rundir::TileGroup;
using rundir::TileState;

std::map<uint32_t, std::string> failed_asserts(print::Records prints) {
  std::map<uint32_t, std::string> by_tile;
  for (const PrintRecord& record : prints) {
    if (record.kind() == PrintRecord::Kind::failed_assert) {
      const std::string condition = fmt::format("({})", record.condition());
      by_tile[record.core()] =
          record.prefix().empty() ? condition : fmt::format("{} {}", record.prefix(), condition);
    }
  }
  return by_tile;
}

// Tiles are in one group if they are at the same place in the source for the same kind of reason,
// even where their instructions and addresses are not the same.
class Grouping {
 public:
  Grouping(const Outcome& outcome, TextPool& texts) : outcome_(outcome), texts_(texts) {}

  void add(const TileEnd& tile) {
    const Reason& reason = tile.reason;
    const auto [known, is_new] =
        by_addresses_.try_emplace({outcome_.grid.kernel_on(tile.index), reason.kind, tile.stack});
    Place& place = known->second;
    if (is_new) {
      TileGroup group{.state = tile.state,
                      .reason = reason.kind,
                      .frames = resolve_stack(outcome_.program_on(tile.index), tile.stack, texts_),
                      .is_earlier = tile.is_stack_earlier};
      place.address = group.frames.empty() ? 0 : group.frames[0].address;
      place.group = find_by_source(std::move(group));
    }
    TileGroup& group = groups_[place.group];
    group.tiles.push_back(tile.index);
    const auto [own, is_new_case] =
        cases_.try_emplace({place.group, reason.text, place.address}, group.cases.size());
    if (is_new_case) {
      group.cases.push_back({.reason = reason.text, .address = place.address});
    }
    group.cases[own->second].tiles.push_back(tile.index);
  }

  std::vector<TileGroup> finish() {
    std::ranges::for_each(groups_, take_up_what_cases_share);
    std::ranges::sort(groups_, {}, [](const TileGroup& group) {
      return std::tuple(group.state != TileState::faulted, group.state != TileState::running,
                        group.tiles.front());
    });
    return std::move(groups_);
  }

 private:
  // A frame's function, file, line and column, and how many calls are left out after it.
  using SourceKey = std::tuple<std::string, std::string, uint32_t, uint32_t, uint64_t>;

  struct Place {
    size_t group = 0;
    Address address = 0;
  };

  static void take_up_what_cases_share(TileGroup& group) {
    const auto is_like_first = [&](const rundir::TileCase& each) {
      return each.reason == group.cases[0].reason;
    };
    if (std::ranges::all_of(group.cases, is_like_first)) {
      group.reason = group.cases[0].reason;
    }
    if (group.cases.size() == 1) {
      group.cases.clear();
    }
  }

  size_t find_by_source(TileGroup group) {
    std::vector<SourceKey> source;
    source.reserve(group.frames.size());
    for (const rundir::ReportFrame& frame : group.frames) {
      source.emplace_back(frame.function, frame.file, frame.line, frame.column,
                          frame.omitted_after);
    }
    const auto [known, is_new] = by_source_.try_emplace({group.reason, source}, groups_.size());
    if (is_new) {
      groups_.push_back(std::move(group));
    }
    return known->second;
  }

  const Outcome& outcome_;
  TextPool& texts_;
  std::vector<TileGroup> groups_;
  std::map<std::tuple<uint16_t, std::string, Stack>, Place> by_addresses_;
  std::map<std::pair<std::string, std::vector<SourceKey>>, size_t> by_source_;
  std::map<std::tuple<size_t, std::string, Address>, size_t> cases_;  // Each in its group's.
};

// Returns what the tiles that finished have left undone, which is most often a mistake.
std::vector<std::string> find_leftovers(const Outcome& outcome) {
  const uint32_t width = outcome.grid.width();
  uint64_t words = 0;
  std::vector<uint32_t> receivers;
  std::map<std::pair<uint16_t, Address>, std::vector<uint32_t>> held_back;
  for (TileEnds ends(outcome.ends); const std::optional<TileEnd> tile = ends.next();) {
    if (tile->state != TileState::finished) {
      continue;
    }
    words += tile->unreceived_words;
    if (tile->unreceived_words != 0) {
      receivers.push_back(tile->index);
    }
    for (const Address entry : tile->held_back) {
      held_back[{outcome.grid.kernel_on(tile->index), entry}].push_back(tile->index);
    }
  }
  std::vector<std::string> warnings;
  if (words != 0) {
    warnings.push_back(fmt::format("{} ended with {} not received",
                                   describe_tiles(rects_of_tiles(receivers, width)),
                                   counted(words, "word")));
  }
  for (const auto& [task, tiles] : held_back) {
    warnings.push_back(fmt::format("{} ended with {} ready but blocked",
                                   describe_tiles(rects_of_tiles(tiles, width)),
                                   outcome.program_on(tiles[0]).name_at(task.second)));
  }
  return warnings;
}

// A tile that skips an exchange with its neighbours puts all later ones out of step, so the first
// that went wrong is the one to look at.
std::vector<rundir::Unmatched> find_unmatched(const Outcome& outcome, TextPool& texts) {
  std::optional<TileEnd> with_word;
  std::optional<TileEnd> receiving;
  const auto time_of = [](const TileEnd& tile) { return tile.steps + tile.waited; };
  for (TileEnds ends(outcome.ends); const std::optional<TileEnd> tile = ends.next();) {
    if (tile->oldest_word.time < (with_word ? with_word->oldest_word.time : never)) {
      with_word = tile;
    }
    if (tile->state == TileState::waiting && !tile->is_sending &&
        (!receiving || time_of(*tile) < time_of(*receiving))) {
      receiving = tile;
    }
  }
  const uint32_t width = outcome.grid.width();
  std::vector<rundir::Unmatched> unmatched;
  if (with_word) {
    const auto [direction, time, sent_from] = with_word->oldest_word;
    const uint32_t sender = neighbour_of(with_word->index, direction, width);
    unmatched.push_back(
        {.wait = {.tile = sender, .other = with_word->index, .is_sending = true},
         .time = time,
         .frames = resolve_stack(outcome.program_on(sender), {.addresses = {sent_from}}, texts)});
  }
  if (receiving) {
    const uint32_t tile = receiving->index;
    unmatched.push_back(
        {.wait = {.tile = tile, .other = neighbour_of(tile, receiving->direction, width)},
         .time = time_of(*receiving),
         .frames = resolve_stack(outcome.program_on(tile), receiving->stack, texts)});
  }
  if (unmatched.size() == 2 && unmatched[1].time < unmatched[0].time) {
    std::swap(unmatched[0], unmatched[1]);
  }
  return unmatched;
}

void warn_of_unchecked(const Outcome& outcome, Report& report) {
  const auto has_marks = [](const Program& program) { return program.marks().exist(); };
  if (!std::ranges::all_of(outcome.programs, has_marks)) {
    report.warnings.push_back(with_llvm_version(
        "bounds and uninitialised values were not checked, since the build lacks the marks for "
        "that; build it again, with Clang {0}"));
  }
}

size_t count_in(const Report& report, TileState state) {
  size_t count = 0;
  for (const TileGroup& group : report.groups) {
    count += group.state == state ? group.tiles.size() : 0;
  }
  return count;
}

Ending ending_of(const Report& report, Halt halt) {
  if (halt != Halt::nothing_ready) {
    return halt == Halt::time_limit ? Ending::time_limit : Ending::interrupted;
  }
  if (count_in(report, TileState::faulted) != 0) {
    return Ending::failed;
  }
  if (count_in(report, TileState::running) != 0) {
    return Ending::instruction_limit;
  }
  return report.waits.empty() ? Ending::finished : Ending::deadlock;
}

std::string summary_of(const Report& report, const Progress& progress, const Options& options) {
  std::vector<std::string> counts;
  size_t finished = progress.tiles;
  for (const auto& [state, word] : {std::pair(TileState::faulted, " faulted"),
                                    {TileState::running, " running"},
                                    {TileState::waiting, " waiting"}}) {
    if (const size_t count = count_in(report, state); count != 0) {
      counts.push_back(fmt::format("{}{}", count, word));
      finished -= count;
    }
  }
  const std::string tiles =
      fmt::format("of {}, {}{}", counted(progress.tiles, "tile"), joined(counts, ", "),
                  finished != 0 ? fmt::format(", {} finished", finished) : "");
  const Element seconds{.type = ElementType::f64,
                        .bits = std::bit_cast<uint64_t>(options.time_limit.count())};
  switch (report.ending) {
    case Ending::failed:
      return fmt::format("the run failed: {}", tiles);
    case Ending::deadlock:
      return fmt::format("deadlock: {}", tiles);
    case Ending::time_limit:
      return fmt::format("stopped at the time limit of {} s: {}", seconds.to_string(), tiles);
    case Ending::instruction_limit:
      return fmt::format("stopped at the instruction limit of {}: {}", options.instruction_limit,
                         tiles);
    case Ending::interrupted:
      return fmt::format("interrupted: {}", tiles);
    case Ending::finished:
    case Ending::race:
      break;
  }
  return fmt::format("{} finished after {}", counted(progress.tiles, "tile"),
                     counted(progress.instructions, "instruction"));
}

}  // namespace

print::Snapshot gather_prints(const Outcome& outcome) {
  print::Snapshot snapshot{.names = {.grid_width = outcome.grid.width()}};
  for (TileEnds ends(outcome.ends); const std::optional<TileEnd> tile = ends.next();) {
    if (!tile->prints.empty()) {
      limn_print_buffer header;
      tile->prints.copy(reinterpret_cast<char*>(&header), sizeof header);
      snapshot.buffers.emplace_back(header, as_bytes(tile->prints).subspan(sizeof header), "");
    }
  }
  return snapshot;
}

Report summarize(const Outcome& outcome, const Options& options, print::Records prints) {
  const uint32_t tile_count = outcome.grid.tile_count();
  Report report{.grid_width = outcome.grid.width(),
                .jitter = options.jitter,
                .instructions = std::vector<uint64_t>(tile_count),
                .waiting = std::vector<uint64_t>(tile_count)};
  const std::map<uint32_t, std::string> asserts = failed_asserts(prints);
  std::vector<TileState> states(tile_count);
  Grouping grouping(outcome, *report.texts);
  for (TileEnds ends(outcome.ends); std::optional<TileEnd> tile = ends.next();) {
    report.instructions[tile->index] = tile->steps;
    report.waiting[tile->index] = tile->waited;
    states[tile->index] = tile->state;
    if (tile->is_at_breakpoint && asserts.contains(tile->index)) {
      tile->reason.text = tile->reason.kind = "assertion failed: " + asserts.at(tile->index);
    }
    if (tile->state != TileState::finished) {
      grouping.add(*tile);
    }
    if (tile->state == TileState::waiting) {
      report.waits.push_back(
          {.tile = tile->index,
           .other = neighbour_of(tile->index, tile->direction, report.grid_width),
           .is_sending = tile->is_sending});
    }
  }
  for (rundir::Wait& wait : report.waits) {
    wait.other_state = states[wait.other];
  }
  report.groups = grouping.finish();
  report.ending = ending_of(report, outcome.halt);
  report.summary = summary_of(report, outcome.progress, options);
  if (report.ending == Ending::finished || report.ending == Ending::deadlock) {
    report.warnings = find_leftovers(outcome);
  }
  if (report.ending == Ending::deadlock) {
    report.unmatched = find_unmatched(outcome, *report.texts);
  }
  if (options.checks) {
    warn_of_unchecked(outcome, report);
  }
  return report;
}

}  // namespace limn::sim
