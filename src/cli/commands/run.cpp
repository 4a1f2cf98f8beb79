#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/host/text.h"
#include "cli/arguments/layout_input.h"
#include "cli/arguments/run_options.h"
#include "cli/arguments/value_input.h"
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

void show_ending(const sim::Results& results, bool are_sources_current) {
  const rundir::Report& report = results.report;
  for (const auto* warnings : {&results.prints->warnings, &report.warnings}) {
    std::ranges::for_each(*warnings, print_warning);
  }
  if (report.ending == rundir::Ending::finished) {
    print_status(report.summary);
    return;
  }
  print_error(report.summary);
  print_formatted(describe_report(report, are_sources_current, message_palette()));
  if (report.race) {
    print_status(fmt::format("--jitter {} runs the other schedule alone", report.race->seed));
  }
}

sim::Results run_with_progress(sim::Simulation& simulation, Sink& trace_file) {
  ProgressLine line;
  return simulation.run(trace_file, [&](const sim::Progress& progress) {
    line.update([&] {
      return fmt::format("running for {} s: {} million instructions, {} of {} ended",
                         static_cast<int>(progress.elapsed.count()),
                         progress.instructions / 1000000, progress.ended_tiles,
                         counted(progress.tiles, "tile"));
    });
  });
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

// A build that waits for its run's results is lost with them.
void warn_if_build_is_dropped(const rundir::Directory& directory, const rundir::Update& update) {
  if (update.earlier()->build_id != directory.manifest().build_id) {
    print_warning(directory.path() +
                  ": the new build is not kept; the directory has its earlier build and results");
  }
}

class RunCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "run",
        .summary = "Run a layout of tiles, building it first if needed",
        .examples =
            "  limn run heat.toml -o out --set STEPS=100\n"
            "  limn run heat.toml -o out --input 'field[y*n0,x*n1]=plate.npy'\n"
            "  limn run out --stop-on-nan --races 8\n"
            "  mpirun -n 4 limn run heat.toml -o out",
        .parameters = {
            {.names = "LAYOUT|DIR",
             .help = "A layout, or a run directory that is run as it is; with -o, a copy of it",
             .target = &path_,
             .is_required = true},
            {.names = "--json",
             .help = "Write one JSON object for each print, and one for the report",
             .target = &is_json_},
            {.names = "--fold",
             .help = "Show tiles that printed the same only once",
             .target = &folds_},
            {.names = "--full", .help = "Show all of large tensors", .target = &is_full_},
        }};
    run_options_.add_to(usage);
    input_.add_to(usage);
    values_.add_to(usage);
    return usage;
  }

  void run() override {
    trace_choice_ = run_options_.read_trace_choice();
    join_ranks();
    options_ = run_options_.read(cluster_.size_here());
    if (cluster_.is_first()) {
      lead();
    } else {
      assist();
    }
  }

 private:
  // A script under `mpirun` may give each rank a run of its own, and a Python program always does.
  void join_ranks() {
    if (!has_client()) {
      cluster_.join();
    }
    is_under_mpirun_ = cluster_.size() > 1;
    if (!is_under_mpirun_) {
      return;
    }
    std::ostringstream command;
    std::error_code error;
    command << std::filesystem::current_path(error) << std::ifstream("/proc/self/cmdline").rdbuf();
    const std::string own = command.str();
    if (!std::ranges::all_of(cluster_.share(own), [&](const auto& each) { return each == own; })) {
      cluster_.leave();
    }
  }

  // The directory stays locked from here to the end of the run, so that no other command's build
  // can come between.
  LayoutInput::Built prepare_directory() const {
    using enum LayoutInput::Need;
    if (std::error_code error; !std::filesystem::is_directory(path_, error)) {
      return input_.build(path_, values_.resets() ? current_code : current_build);
    }
    return input_.take_built(path_);
  }

  void lead() {
    values_.open();
    auto [update, earlier] = prepare_directory();
    values_.stage(*update, earlier);
    Interruption::throw_if_requested();
    const rundir::Directory directory = update->staged();
    const std::string changed = directory.manifest().find_changed_input();
    sim::Results results;
    try {
      directory.check_build();
      directory.check_is_built();
      sim::check_room_for_results(*update);
      if (std::error_code error; std::filesystem::exists(changed, error)) {
        print_warning(changed + " has changed since " + directory.path() +
                      " was built; give `limn run` the layout to build it again");
      }
      results = run_and_save(directory, *update);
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
    show_prints(results);
    show_ending(results, changed.empty());
  }

  // The other ranks read what the first has staged, before that moves any of it.
  void assist() {
    const std::string path = cluster_.share("")[0];
    const rundir::Directory directory(path, rundir::Snapshot::take(path, rundir::staging_name));
    cluster_.share("");
    sim::Simulation simulation(directory, options_, trace_choice_, cluster_);
    sim::NoSink nowhere;
    simulation.run(nowhere, [](const sim::Progress& /*progress*/) {});
    simulation.save_memory(nowhere);
    cluster_.leave();
  }

  // Runs a directory that `update` holds, and saves the results.
  sim::Results run_and_save(const rundir::Directory& directory, rundir::Update& update) {
    const std::string& path = directory.path();
    const rundir::Manifest earlier = *update.earlier();
    const bool had_unfinished_trace = !directory.find_unfinished_trace().empty();
    sim::Simulation simulation(directory, options_, trace_choice_, cluster_);
    cluster_.share(path);
    cluster_.share("");
    std::optional<sim::Recording> recording;
    if (trace_choice_) {
      recording.emplace(directory, run_options_.describe_trace(), update);
    } else {
      rundir::mark_unfinished(update);
    }
    if (recording && had_unfinished_trace) {
      note_superseded_unfinished(path, "this run");
    }
    sim::NoSink nowhere;
    sim::Results results =
        run_with_progress(simulation, recording ? static_cast<Sink&>(recording->file()) : nowhere);
    const auto save = [&] {
      sim::save_results(directory, simulation, results, recording ? &*recording : nullptr, update);
      cluster_.leave();
      note_superseded(path, "this run", earlier);
      if (had_unfinished_trace) {
        note_superseded_unfinished(path, "this run");
      }
    };
    const bool is_trace_cut = recording && !try_saving([&] { recording->file().finish(); });
    if (is_trace_cut && recording->is_kept_apart()) {
      print_note_once(path, "it keeps the earlier results; this run's cut trace is in " +
                                directory.find_unfinished_trace());
    } else {
      try_saving(save);
    }
    return results;
  }

  void show_prints(const sim::Results& results) const {
    const print::Decoded& prints = *results.prints;
    Output output;
    if (is_json_) {
      print::write_json(prints.records, prints.warnings, folds_, output, prints.snapshot.names);
      output.write(rundir::report_json(results.report));
    } else {
      // `mpirun` gives its programs a terminal, wherever its own output goes.
      const PrintFormat format{
          .fold = folds_, .full = is_full_, .color = !is_under_mpirun_ && wants_colour(output)};
      print::write_text(prints.records, format, output, prints.snapshot.names);
    }
  }

  std::string path_;
  bool is_json_ = false;
  bool folds_ = false;
  bool is_full_ = false;
  RunOptions run_options_;
  LayoutInput input_;
  ValueInput values_;

  sim::Options options_;
  std::optional<sim::TraceChoice> trace_choice_;
  sim::Cluster cluster_;
  bool is_under_mpirun_ = false;
};

}  // namespace

std::unique_ptr<Command> make_run_command() {
  return std::make_unique<RunCommand>();
}

}  // namespace limn::cli
