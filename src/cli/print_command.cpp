#include <filesystem>

#include "base/input_error.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/option_values.h"
#include "cli/print_filter.h"
#include "cli/print_findings.h"
#include "print/dump.h"
#include "print/export.h"
#include "print/record_json.h"
#include "print/record_text.h"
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
            {.names = "--json",
             .help = "Write one JSON object for each record",
             .target = &format_.json},
            {.names = "--fold",
             .help = "Show cores and lanes that printed the same only once",
             .target = &format_.fold},
            {.names = "--full", .help = "Show all of large tensors", .target = &format_.full},
            {.names = "-o,--npy",
             .value_name = "FILE",
             .help = "Save the chosen tensor for NumPy; several are stacked",
             .target = &npy_path_},
            {.names = "--first-nan",
             .help = "Show only the first NaN or infinity",
             .target = &finds_non_finite_},
            {.names = "--diff",
             .help = "Show only the first value in which two DUMPs differ",
             .target = &compares_},
            {.names = "--tolerance",
             .value_name = "NUMBER",
             .help = "With --diff: the largest difference that does not count",
             .target = &absolute_},
            {.names = "--relative-tolerance",
             .value_name = "NUMBER",
             .help = "With --diff: that much more, as a share of the second value",
             .target = &relative_},
        }};
    filter_.add_to(usage);
    return usage;
  }

  void run() override {
    check_usage();
    if (compares_) {
      compare();
      return;
    }
    const Run run = read(paths_);
    if (finds_non_finite_) {
      find_non_finite(run);
    } else if (!npy_path_.empty()) {
      save_array(run);
    } else {
      show(run);
    }
  }

 private:
  struct Run {
    std::string name;
    std::shared_ptr<const print::Decoded> decoded;
    std::vector<PrintRecord> records;  // Those that were chosen.

    print::CoreNames names() const { return decoded->snapshot.names; }
  };

  void check_usage() const {
    if (std::ranges::count(std::array{compares_, finds_non_finite_, !npy_path_.empty()}, true) >
        1) {
      throw UsageError("--diff, --first-nan and --npy exclude each other");
    }
    if (compares_ && paths_.size() != 2) {
      throw UsageError("--diff takes two dumps");
    }
    if (!compares_ && (!absolute_.empty() || !relative_.empty())) {
      throw UsageError("a tolerance goes with --diff");
    }
    filter_.check_usage();
  }

  Run read(std::span<const std::string> paths) const {
    print::Snapshot snapshot;
    for (const std::string& path : paths) {
      if (std::error_code error; !std::filesystem::is_directory(path, error)) {
        print::load_dump(path, snapshot);
      } else if (paths.size() == 1) {
        rundir::Directory(path).load_prints(snapshot);
      } else {
        throw UsageError(path + ": a run directory is read alone, or compared with --diff");
      }
    }
    if (snapshot.buffers.empty() && !snapshot.names.are_tiles()) {
      throw InputError(snapshot.damage.empty() ? paths[0] + ": has no print buffer"
                                               : snapshot.damage[0]);
    }
    Run run{.name = paths[0] + (paths.size() > 1 ? " and the rest" : ""),
            .decoded = print::decode(std::move(snapshot))};
    run.records = filter_.apply(run.decoded->records, run.names());
    return run;
  }

  // No filter or search may hide what was lost, or that the kernel failed.
  void conclude(const Run& run) const {
    const print::Decoded& all = *run.decoded;
    for (const std::string& warning : all.warnings) {
      print_warning(
          (compares_ && !warning.starts_with(run.name) ? run.name + ": " : "").append(warning));
    }
    if (format_.json && npy_path_.empty()) {
      Output output;
      print::write_json({}, all.warnings, /*folds=*/false, output);
    }
    const size_t failures =
        std::ranges::count(all.records, PrintRecord::Kind::failed_assert, &PrintRecord::kind) +
        all.losses.dropped_asserts;
    if (failures != 0) {
      print_error(run.name + ": the kernel has " + counted(failures, "failed assert"));
    } else if (!all.snapshot.ending.empty()) {
      print_error(run.name + ": the prints end early");
    }
  }

  static std::string explain_no_records(const Run& run) {
    const size_t count = run.decoded->records.size();
    return count == 0 ? "nothing was printed"
                      : "the filters leave none of its " + counted(count, "record");
  }

  // Finding nothing counts only if all was looked at.
  static void report_none_found(const std::string& what, std::initializer_list<const Run*> runs) {
    const Run& first = **runs.begin();
    for (const Run* run : runs) {
      const PrintLosses& losses = run->decoded->losses;
      if (losses.dropped_records != 0 || losses.damaged_places != 0) {
        print_error(run->name + ": " + what +
                    " is in the records that were kept, but some were lost");
        return;
      }
    }
    if (first.records.empty() && !first.decoded->records.empty()) {
      print_error(first.name + ": " + explain_no_records(first));
      return;
    }
    print_note_once(first.name, what + " is in " + counted(first.records.size(), "record"));
  }

  void show(const Run& run) {
    Output output;
    format_.color = wants_colour(output);
    if (format_.json) {
      print::write_json(run.records, {}, format_.fold, output, run.names());
    } else {
      print::write_text(run.records, format_, output, run.names());
    }
    if (run.records.empty()) {
      print_note_once(run.name, explain_no_records(run));
    }
    conclude(run);
  }

  void save_array(const Run& run) const {
    conclude(run);
    const auto stack = print::plan_stack(run.records);
    if (!stack) {
      throw InputError(run.name + ": " + stack.error() +
                       "; choose with --prefix, --line, --core or --nth");
    }
    Output file(npy_path_);
    if (file.is_terminal()) {
      throw UsageError("--npy would write binary data to the terminal");
    }
    print::write_npy(*stack, run.records, file);
    file.commit();
    if (stack->type == ElementType::bf16) {
      print_note_once(npy_path_, "NumPy has no bfloat16, so it holds the same values as float32");
    }
  }

  void find_non_finite(const Run& run) const {
    const auto place = print::first_non_finite(run.records);
    if (place) {
      Output output;
      output.write(describe_non_finite(*place, {format_.json, palette_for(output), run.names()}));
    }
    conclude(run);
    if (place) {
      throw Abandoned();
    }
    report_none_found("no NaN or infinity", {&run});
  }

  void compare() const {
    const print::Tolerance tolerance{
        .absolute = parse_amount("--tolerance", absolute_, "1e-5"),
        .relative = parse_amount("--relative-tolerance", relative_, "1e-5")};
    const Run first = read({paths_.data(), 1});
    const Run second = read({paths_.data() + 1, 1});
    const auto difference = print::first_difference(first.records, second.records, tolerance);
    if (difference) {
      Output output;
      output.write(describe_difference(*difference, {first.name, second.name},
                                       {format_.json, palette_for(output), first.names()}));
    }
    conclude(first);
    conclude(second);
    if (difference) {
      throw Abandoned();
    }
    report_none_found("no difference", {&first, &second});
  }

  std::vector<std::string> paths_;
  PrintFormat format_;
  PrintFilter filter_;
  std::string npy_path_;
  bool finds_non_finite_ = false;
  bool compares_ = false;
  std::string absolute_;
  std::string relative_;
};

}  // namespace

std::unique_ptr<Command> make_print_command() {
  return std::make_unique<PrintCommand>();
}

}  // namespace limn::cli
