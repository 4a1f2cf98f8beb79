#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/core/function_ref.h"
#include "base/host/decoded_text.h"
#include "base/host/error.h"
#include "base/host/interruption.h"
#include "base/host/stream_input.h"
#include "base/host/text.h"
#include "base/json/writer.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/output_guard.h"
#include "cli/terminal/client.h"
#include "cli/terminal/console.h"
#include "cli/terminal/print_view.h"
#include "launch/element_parser.h"
#include "launch/supervisor.h"
#include "print/dump.h"

namespace limn::cli {
namespace {

constexpr size_t max_kernel_size = size_t{64} << 20;

engine::GridPoint parse_grid(std::string_view text) {
  engine::GridPoint grid = {1, 1, 1};
  const auto sizes = launch::parse_shape(text);
  bool is_valid = sizes && sizes->size() <= grid.size();
  uint64_t count = 1;
  for (size_t axis = 0; is_valid && axis < sizes->size(); ++axis) {
    const uint64_t length = (*sizes)[axis];
    is_valid = length != 0 && length <= engine::max_program_count / count;
    grid[axis] = length;
    count *= length;
  }
  if (!is_valid) {
    throw usage_error(fmt::format("--grid takes up to three sizes, such as 8 or 4x2, for 1 to {}",
                                  counted(engine::max_program_count, "program")));
  }
  return grid;
}

// Reads the environment as Triton does.
bool is_printing_enabled() {
  const char* value = std::getenv("TRITON_DEVICE_PRINT");
  const std::string word = lower_case(value != nullptr ? value : "");
  return word == "1" || word == "true";
}

// Gives `print` a finding's first line, and shows the others after it. A client takes them all.
void show_finding(std::string_view text, FunctionRef<void(std::string_view)> print) {
  print(has_client() ? std::exchange(text, "") : take_line(text));
  if (!text.empty()) {
    print_verbatim(std::string(text) + '\n');
  }
}

class LaunchCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "launch",
        .summary = "Run a Triton kernel's IR on the CPU, and show what it prints",
        .examples =
            "  limn launch add.ttir --grid 4 --print x.npy y.npy zeros:100 100\n"
            "  limn launch add.ttadapter.mlir --grid 4 x.npy y.npy zeros:100 100 --save 2=sum.npy",
        .parameters = {
            {.names = "KERNEL",
             .help = "Its .ttir or .ttadapter IR, or that of a later pass",
             .target = &request_.path,
             .is_required = true},
            {.names = "ARG",
             .help = "For each of its own parameters: a number, a .npy file, or zeros:SHAPE",
             .target = &words_},
            {.names = "--grid",
             .value_name = "N",
             .help = "How many programs run, as 8 or 4x2x1; 1 by default",
             .target = &grid_},
            {.names = "--print",
             .help = "Turn prints on, as TRITON_DEVICE_PRINT=1 does",
             .target = &request_.prints},
            {.names = "--save",
             .value_name = "ARG=FILE",
             .help = "Save an array afterwards; ARG counts from 0, or is its name; may be repeated",
             .target = &saves_},
            {.names = "--kernel",
             .value_name = "NAME",
             .help = "Which to run, if the file has several",
             .target = &request_.kernel},
            {.names = "--no-split",
             .help = "Run a mixed kernel as one function",
             .target = &stays_whole_},
            {.names = "--time-limit",
             .value_name = "SECONDS",
             .help = "Stop after this long; 30 by default, and 0 for never",
             .target = &time_limit_},
            {.names = "--print-buffer",
             .value_name = "BYTES",
             .help = "Each core's room for prints; 16384 by default",
             .target = &print_bytes_},
            {.names = "--dump",
             .value_name = "FILE",
             .help = "Also save the print buffers, for `limn print`",
             .target = &dump_path_},
        }};
    view_.add_to(usage);
    std::erase_if(usage.parameters, [](const Parameter& each) {
      return each.names == "--tile" || each.names == "--lane";
    });
    guard_.add_to(usage);
    return usage;
  }

  void run() override {
    request_.prints = request_.prints || is_printing_enabled();
    request_.splits = !stays_whole_;
    request_.checks = engine::Checks::from_environment();
    const launch::LaunchSettings settings{
        .grid = parse_grid(grid_),
        .checks = request_.checks,
        .prints = request_.prints,
        .time_limit =
            std::chrono::duration<double>(parse_amount("--time-limit", time_limit_, "30")),
        .print_bytes = parse_count("--print-buffer", print_bytes_)};
    check_usage();
    request_.text = read_kernel();
    const launch::LoadedKernel loaded = launch::load_kernel(request_);
    const launch::CompiledKernel& kernel = loaded.compiled;
    const launch::Arguments arguments(kernel, words_);
    std::vector<Result> results = open_results(arguments);
    warn(kernel.warnings);
    const bool is_silenced = kernel.has_prints && !request_.prints;
    if (is_silenced) {
      print_status("the kernel's prints are off; --print or TRITON_DEVICE_PRINT=1 turns them on");
    }
    launch::LaunchResult result;
    {
      const Interruption interruption;
      result = launch::supervise(loaded, arguments, settings);
    }
    save(result.snapshot, results);
    warn(result.warnings);
    report(std::move(result.snapshot), is_silenced || !kernel.has_prints);
  }

 private:
  struct Result {
    const launch::Array* array = nullptr;
    std::unique_ptr<Output> file;
  };

  void check_usage() const {
    view_.check_usage();
    std::vector<std::string> outputs = {dump_path_, view_.npy_path()};
    for (const std::string& save : saves_) {
      if (!save.contains('=') || save.ends_with('=')) {
        throw usage_error("--save takes an argument and a file, such as 2=out.npy");
      }
      outputs.push_back(save.substr(save.find('=') + 1));
    }
    std::vector<std::string> inputs = words_;
    inputs.push_back(request_.path);
    for (const std::string& path : outputs) {
      guard_.check(path, inputs);
    }
    check_are_distinct(outputs);
  }

  std::string read_kernel() const {
    Arena arena;
    const Bytes bytes = read_input(arena, request_.path, max_kernel_size);
    if (bytes.size() > max_kernel_size) {
      throw Error(request_.path, "a kernel may have at most 64 MiB");
    }
    std::string text(DecodedText(as_text(bytes)).view());
    if (text.contains('\0')) {
      throw Error(request_.path, "is not the text of MLIR");
    }
    return text;
  }

  // Before the launch, so that a wrong name or folder does not cost it.
  std::vector<Result> open_results(const launch::Arguments& arguments) const {
    std::vector<Result> results;
    for (const std::string& save : saves_) {
      const size_t equals = save.find('=');
      results.push_back({.array = &arguments.array_named(save.substr(0, equals)),
                         .file = std::make_unique<Output>(save.substr(equals + 1))});
    }
    return results;
  }

  // The arrays of a kernel that did not finish could be taken for its results.
  void save(const print::Snapshot& snapshot, std::vector<Result>& results) const {
    for (const Result& result : results) {
      if (snapshot.ending.empty()) {
        launch::save_array(*result.array, *result.file);
        result.file->commit();
      }
    }
    results.clear();
    if (!dump_path_.empty()) {
      Output dump(dump_path_);
      print::write_dump(snapshot.buffers, snapshot.ending.substr(0, snapshot.ending.find('\n')),
                        dump);
      dump.commit();
    }
  }

  void write_json_message(std::string_view kind, std::string_view message) const {
    if (view_.is_json() && view_.npy_path().empty()) {
      std::string line;
      JsonWriter(line)
          .begin_object()
          .key("kind")
          .string(kind)
          .key("message")
          .string(message)
          .end_object();
      Output().write(line + '\n');
    }
  }

  void warn(std::span<const std::string> warnings) const {
    for (const std::string& warning : warnings) {
      show_finding(warning, [](std::string_view text) { print_warning(text); });
      write_json_message("warning", warning);
    }
  }

  void report_ending(const std::string& ending) const {
    if (!ending.empty()) {
      write_json_message("error", ending);
      show_finding(ending, [](std::string_view text) {
        report_error({error_code::kernel_failed, std::string(text)});
      });
    }
  }

  // The ending is an error of its own, which follows the prints even if showing those fails.
  void report(print::Snapshot snapshot, bool has_no_prints) {
    const std::string ending = std::exchange(snapshot.ending, "");
    try {
      show_prints(view_.choose(request_.path, std::move(snapshot)), has_no_prints);
    } catch (const std::exception&) {
      report_ending(ending);
      throw;
    }
    report_ending(ending);
  }

  void show_prints(const PrintRun& run, bool has_no_prints) {
    if (has_no_prints && run.decoded->records.empty() && !view_.has_goal()) {
      view_.conclude(run);
    } else {
      view_.present(run);
    }
  }

  launch::CompileRequest request_;
  std::vector<std::string> words_;
  std::vector<std::string> saves_;
  std::string grid_ = "1";
  std::string time_limit_ = "30";
  std::string print_bytes_ = "16384";
  std::string dump_path_;
  bool stays_whole_ = false;
  PrintView view_;
  OutputGuard guard_;
};

}  // namespace

std::unique_ptr<Command> make_launch_command() {
  return std::make_unique<LaunchCommand>();
}

}  // namespace limn::cli
