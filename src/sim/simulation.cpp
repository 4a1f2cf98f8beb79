#include "sim/simulation.h"

#include <fmt/format.h>

#include "base/host/text.h"
#include "sim/report/races.h"

namespace limn::sim {
namespace {

// Gives all ranks the first one's numbers.
std::vector<uint32_t> from_first(Cluster& cluster, const std::vector<uint32_t>& own) {
  const std::string bytes = cluster.share(std::string(text_of<uint32_t>(own)))[0];
  return items_in<uint32_t>(bytes);
}

void note_race(rundir::Race race, rundir::Report& report) {
  const auto name_of_start = [](const std::optional<rundir::Race::Start>& start) {
    return start ? start->function.function : "nothing";
  };
  const std::string text = fmt::format(
      "the results depend on timing: with seed {}, tile {} starts {} in the place of {}", race.seed,
      rect_of_tile(race.tile, report.grid_width).describe(), name_of_start(race.other_run),
      name_of_start(race.this_run));
  if (report.ending == rundir::Ending::finished) {
    report.ending = rundir::Ending::race;
    report.summary = text;
  } else {
    report.summary += "; " + text;
  }
  report.race = std::move(race);
}

}  // namespace

Simulation::Simulation(const rundir::Directory& directory, Options options,
                       const std::optional<TraceChoice>& trace, Cluster& cluster)
    : directory_(directory), options_(std::move(options)), cluster_(cluster) {
  for (rundir::KernelMap& map : rundir::load_memory_map(directory)) {
    programs_.emplace_back(directory.open_kernel(programs_.size()), std::move(map));
  }
  if (trace) {
    sites_.emplace(directory, programs_, *trace);
  }
  machine_.emplace(directory_, programs_, options_, cluster_, sites_ ? &*sites_ : nullptr);
}

Outcome Simulation::run_on(Machine& machine, Sink& trace_file,
                           const ProgressListener& on_progress) const {
  const Halt halt = machine.run(trace_file, on_progress);
  return {directory_.grid(), programs_, halt, machine.progress(), machine.gather_ends()};
}

Outcome Simulation::run_other(std::optional<uint64_t> jitter,
                              const std::vector<uint32_t>& watched_tiles,
                              const ProgressListener& on_progress) const {
  Options options = options_;
  options.jitter = jitter;
  options.watched_tiles = watched_tiles;
  Machine machine(directory_, programs_, std::move(options), cluster_, nullptr);
  NoSink no_trace;
  return run_on(machine, no_trace, on_progress);
}

// Keeping every start of every tile would take memory without bound. So the schedules are compared
// by digests, and two that differ are run again with a few tiles watched.
void Simulation::compare_schedules(const Outcome& own, rundir::Report& report,
                                   const ProgressListener& on_progress) const {
  const uint64_t count = options_.other_schedules;
  uint64_t compared = 0;
  for (; compared < count && own.is_complete(); ++compared) {
    const uint64_t seed = options_.jitter.value_or(0) + compared + 1;
    const Outcome other = run_other(seed, {}, on_progress);
    if (!other.is_complete()) {
      break;
    }
    const std::vector<uint32_t> suspects = from_first(cluster_, find_suspects(own, other));
    if (suspects.empty()) {
      continue;
    }
    const Outcome first = run_other(options_.jitter, suspects, on_progress);
    const Outcome second = run_other(seed, suspects, on_progress);
    if (!first.is_complete() || !second.is_complete()) {
      break;
    }
    rundir::Race race = describe_race(first, second, *report.texts);
    race.seed = seed;
    note_race(std::move(race), report);
    return;
  }
  if (compared < count) {
    report.warnings.push_back(fmt::format("only {} of {} could be compared, since one was stopped",
                                          compared, counted(count, "other schedule")));
  } else {
    report.summary += fmt::format("; {} gave the same results", counted(count, "other schedule"));
  }
}

Results Simulation::run(Sink& trace_file, const ProgressListener& on_progress) {
  const Outcome outcome = run_on(*machine_, trace_file, on_progress);
  Results results{.prints = print::decode(gather_prints(outcome))};
  results.report = summarize(outcome, options_, results.prints->records);
  if (options_.other_schedules != 0) {
    compare_schedules(outcome, results.report, on_progress);
  }
  return results;
}

}  // namespace limn::sim
