#include <fmt/format.h>

#include <algorithm>

#include "base/host/error.h"
#include "base/host/output.h"
#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/run_request.h"
#include "cli/terminal/client.h"
#include "cli/terminal/console.h"
#include "cli/terminal/progress_line.h"
#include "cli/terminal/update_notes.h"
#include "print/record_json.h"
#include "print/record_text.h"
#include "rundir/report_text.h"
#include "rundir/unfinished.h"
#include "sim/results.h"

namespace limn::cli {
namespace {

sim::Machine::Halt run_with_progress(sim::Machine& machine, const sim::Limits& limits) {
  ProgressLine line;
  return machine.run(limits, [&](const sim::Progress& progress) {
    line.update([&] {
      return fmt::format("running for {} s: {} million instructions, {} of {} ended",
                         static_cast<int>(progress.elapsed.count()),
                         progress.instructions / 1000000, progress.ended_tiles,
                         counted(progress.tiles, "tile"));
    });
  });
}

void show_prints(const RunRequest& request, const sim::Results& results) {
  const print::Decoded& prints = *results.prints;
  Output output;
  if (request.is_json) {
    print::write_json(prints.records, prints.warnings, request.folds, output,
                      prints.snapshot.names);
    output.write(rundir::report_json(results.report));
  } else {
    const PrintFormat format{
        .fold = request.folds, .full = request.is_full, .color = wants_colour(output)};
    print::write_text(prints.records, format, output, prints.snapshot.names);
  }
}

void show_ending(const sim::Results& results, bool are_sources_current) {
  for (const auto* warnings : {&results.prints->warnings, &results.report.warnings}) {
    std::ranges::for_each(*warnings, print_warning);
  }
  if (results.report.ending == rundir::Ending::finished) {
    print_status(results.report.summary);
    return;
  }
  print_error(results.report.summary);
  print_formatted(describe_report(results.report, are_sources_current, message_palette()));
}

// If the disk is full, the terminal is the only place left for the results. Returns whether all
// was saved.
bool try_saving(FunctionRef<void()> save) {
  try {
    save();
    return true;
  } catch (const Error& error) {
    report_error(error);
    return false;
  }
}

std::string describe_variant(const RunRequest& request) {
  return request.instruction_limit + ";" + joined(request.traced_tiles, " ") + ";" +
         joined(request.traced_functions, " ");
}

// Runs a directory that `update` holds, and saves the results.
sim::Results run_and_save(const RunRequest& request, const rundir::Directory& directory,
                          rundir::Update& update) {
  const sim::Limits limits{.time = sim::Seconds(request.seconds()),
                           .instructions = request.instructions()};
  const rundir::Manifest earlier = *update.earlier();
  const bool had_unfinished_trace = !directory.find_unfinished_trace().empty();
  std::optional<sim::Recording> recording;
  if (request.is_traced()) {
    const sim::TraceChoice choice{parse_tile_list(request.traced_tiles), request.traced_functions};
    recording.emplace(directory, choice, describe_variant(request), update);
    if (had_unfinished_trace) {
      note_superseded_unfinished(request.directory, "this run");
    }
  }
  sim::Machine machine(directory, recording ? &recording->recorder() : nullptr);
  if (!recording) {
    rundir::mark_unfinished(update);
  }
  const sim::Machine::Halt halt = run_with_progress(machine, limits);
  sim::Results results = sim::collect_results(machine, halt, limits);
  const auto save = [&] {
    sim::save_results(directory, machine, results, recording ? &*recording : nullptr, update);
    note_superseded(request.directory, "this run", earlier);
    if (had_unfinished_trace) {
      note_superseded_unfinished(request.directory, "this run");
    }
  };
  const bool is_trace_cut = recording && !try_saving([&] { recording->recorder().finish(); });
  if (is_trace_cut && recording->is_kept_apart()) {
    print_note_once(request.directory, "it keeps the earlier results; this run's cut trace is in " +
                                           directory.find_unfinished_trace());
  } else {
    try_saving(save);
  }
  return results;
}

// A build that waits for its run's results is lost with them.
void warn_if_build_is_dropped(const rundir::Directory& directory, const rundir::Update& update) {
  if (update.earlier()->build_id != directory.manifest().build_id) {
    print_warning(directory.path() +
                  ": the new build is not kept; the directory has its earlier build and results");
  }
}

void simulate(const RunRequest& request) {
  std::optional<rundir::Update> update(std::in_place, request.directory, request.lock);
  const rundir::Directory directory = update->staged();
  const std::string changed = directory.manifest().find_changed_input();
  sim::Results results;
  try {
    directory.check_build();
    directory.check_is_built();
    sim::check_room_for_results(*update);
    if (std::error_code error; std::filesystem::exists(changed, error)) {
      print_warning(changed + " has changed since " + request.directory +
                    " was built; give `limn run` the layout to build it again");
    }
    results = run_and_save(request, directory, *update);
  } catch (const Error&) {
    warn_if_build_is_dropped(directory, *update);
    throw;
  }
  warn_if_build_is_dropped(directory, *update);
  if (has_client()) {
    std::ranges::for_each(results.report.warnings, print_warning);
    wait_for_client();
    return;
  }
  // A slow reader of the output must not hold the directory, and Ctrl-C must end it.
  update.reset();
  show_prints(request, results);
  show_ending(results, changed.empty());
}

}  // namespace
}  // namespace limn::cli

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return limn::cli::run_program(
      "limn", [&] { limn::cli::simulate(limn::cli::RunRequest::from_words(words)); });
}
