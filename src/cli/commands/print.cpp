#include <fmt/format.h>

#include <filesystem>

#include "base/host/error.h"
#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/output_guard.h"
#include "cli/arguments/tolerance_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/print_findings.h"
#include "cli/terminal/print_view.h"
#include "cli/terminal/update_notes.h"
#include "print/dump.h"
#include "rundir/directory.h"

namespace limn::cli {
namespace {

class PrintCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "print",
        .summary = "Decode what kernels printed",
        .examples =
            "  limn print run.limnprint --core 0-3 --fold\n"
            "  limn print sram.bin --prefix acc --nth 0 --npy acc.npy\n"
            "  limn print --diff good.limnprint bad.limnprint --tolerance 1e-5",
        .parameters = {
            {.names = "DUMP|DIR",
             .help = "A run directory, saved buffers or a raw dump of memory; dumps are read as "
                     "one run",
             .target = &paths_,
             .is_required = true},
            {.names = "--diff",
             .help = "Show only the first value in which two DUMPs differ",
             .target = &compares_},
        }};
    tolerance_.add_to(usage);
    view_.add_to(usage);
    guard_.add_to(usage);
    return usage;
  }

  void run() override {
    check_usage();
    guard_.check(view_.npy_path(), paths_);
    if (compares_) {
      compare();
      return;
    }
    view_.present(read(paths_));
  }

 private:
  void check_usage() const {
    if (compares_ && view_.has_goal()) {
      throw usage_error("--diff, --first-nan and --npy exclude each other");
    }
    if (compares_ && paths_.size() != 2) {
      throw usage_error("--diff takes two dumps");
    }
    if (!compares_ && tolerance_.is_given()) {
      throw usage_error("a tolerance goes with --diff");
    }
    view_.check_usage();
  }

  PrintRun read(std::span<const std::string> paths) const {
    for (const std::string& path : paths) {
      check_is_no_layout(path);
      if (std::error_code error; std::filesystem::is_directory(path, error)) {
        if (paths.size() > 1) {
          throw usage_error(
              fmt::format("{}: a run directory is read alone, or compared with --diff", path));
        }
        return view_.choose(path, read_directory(path));
      }
    }
    return view_.choose(paths[0] + (paths.size() > 1 ? " and the rest" : ""),
                        print::load_dumps(paths));
  }

  print::Snapshot read_directory(const std::string& path) const {
    const rundir::Directory directory(path);
    for (const TileRect& rect : parse_tile_list(view_.filter().tiles())) {
      directory.choose_tiles(rect);
    }
    print::Snapshot snapshot;
    directory.load_prints(snapshot);
    warn_of_unfinished_run(directory);
    return snapshot;
  }

  void compare() const {
    const Tolerance tolerance = tolerance_.parse();
    const PrintRun first = read({paths_.data(), 1});
    const PrintRun second = read({paths_.data() + 1, 1});
    const auto difference = print::first_difference(first.records, second.records, tolerance);
    if (difference) {
      Output output;
      output.write(describe_difference(*difference, {first.name, second.name},
                                       {view_.is_json(), palette_for(output), first.names()}));
    }
    view_.conclude(first, /*names_run=*/true);
    if (second.name != first.name) {
      view_.conclude(second, /*names_run=*/true);
    }
    if (difference) {
      throw already_reported();
    }
    PrintView::report_none_found("no difference", {&first, &second});
  }

  std::vector<std::string> paths_;
  PrintView view_;
  OutputGuard guard_;
  bool compares_ = false;
  ToleranceInput tolerance_;
};

}  // namespace

std::unique_ptr<Command> make_print_command() {
  return std::make_unique<PrintCommand>();
}

}  // namespace limn::cli
