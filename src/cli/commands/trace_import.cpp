#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <set>

#include "base/host/array_text.h"
#include "base/host/error.h"
#include "base/host/stream_input.h"
#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/command.h"
#include "cli/terminal/client.h"
#include "cli/terminal/console.h"
#include "cli/terminal/hints.h"
#include "cli/terminal/progress_line.h"
#include "cli/terminal/update_notes.h"
#include "debuginfo/model/read_tile_map.h"
#include "trace/import/import.h"
#include "trace/import/read_log.h"

namespace limn::cli {
namespace {

// Removes the `0-3=` of `0-3=app.elf`, unless all of it is a file's name.
NumberSet take_cores(std::string_view& text) {
  const size_t equals = text.find('=');
  const auto cores = NumberSet::parse(text.substr(0, equals));
  if (equals == std::string_view::npos || !cores || is_there(text)) {
    return {};
  }
  text.remove_prefix(equals + 1);
  return *cores;
}

trace::LogChoice parse_log(std::string_view text) {
  const NumberSet cores = take_cores(text);
  return {.path = std::string(text),
          .first_core = cores.empty() ? std::nullopt : std::optional(cores.runs()[0].first)};
}

trace::ProgramChoice parse_program(std::string_view text, std::optional<Address> load_address) {
  trace::ProgramChoice choice{.cores = take_cores(text), .load_address = load_address};
  const size_t at = text.rfind("@0x");
  if (at != std::string_view::npos && !is_there(text)) {
    choice.load_address = parse_address("--program", text.substr(at + 1));
    text = text.substr(0, at);
  }
  choice.path = text;
  return choice;
}

int32_t parse_shift(std::string_view whole, std::string_view text) {
  text = trimmed(text);
  int32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) {
    throw usage_error(fmt::format("--offset: '{}' is not X,Y, such as --offset=-4,-1", whole));
  }
  return number;
}

class TraceImportCommand final : public Command {
 public:
  Usage usage() override {
    const std::span<const std::string_view> formats = trace::log_format_names();
    return {
        .name = "trace import",
        .summary = "Make a run directory from simulators' logs",
        .examples =
            "  limn trace import spike.log --program app.elf -o out\n"
            "  limn trace import core*.log.gz --program 0=boss.elf --program 1-8=work.elf --width "
            "3 -o out\n"
            "  limn trace import sim.log --program bench-debuginfo.json --offset=-4,-1 -o out",
        .parameters = {
            {.names = "LOG",
             .help = "A log, maybe packed; - for standard input. 3=LOG numbers its cores from 3",
             .target = &logs_,
             .is_required = true},
            {.names = "-o,--output",
             .value_name = "DIR",
             .help = "The run directory to write",
             .target = &directory_,
             .is_required = true},
            {.names = "--program",
             .value_name = "[CORES=]FILE[@0xADDR]",
             .help =
                 "An ELF file or a debuginfo.json, for these cores, loaded there; may be repeated",
             .target = &programs_},
            {.names = "--load-address",
             .value_name = "ADDR",
             .help = "Where programs without their own are loaded",
             .target = &load_address_},
            {.names = "--format",
             .value_name = "NAME",
             .help = "If it is not recognised: " + joined(formats, ", "),
             .target = &options_.format,
             .choices = {formats.begin(), formats.end()}},
            {.names = "--width",
             .value_name = "N",
             .help = "Numbered cores fill rows of this many tiles",
             .target = &width_},
            {.names = "--offset",
             .value_name = "X,Y",
             .help = "Add this to each core's place; it may be negative",
             .target = &offset_},
            {.names = "--tile",
             .value_name = "X,Y",
             .help = "Only this tile, or a rectangle such as 0-3,1-2; may be repeated",
             .target = &tiles_},
            {.names = "--cycles",
             .value_name = "FIRST-LAST",
             .help = "Only these cycles",
             .target = &cycles_},
            {.names = "--memory-model",
             .value_name = "shared|private",
             .help = "Whether an address is the same memory on all cores",
             .target = &memory_,
             .choices = {"shared", "private"}},
            {.names = "--ignore-mismatch",
             .help = "Go on if the log does not fit the program",
             .target = &options_.ignores_mismatch},
            {.names = "--json", .help = "Write the counts as a JSON object", .target = &is_json_},
        }};
  }

  void run() override {
    read_options();
    const trace::ImportResult result = replace_directory();
    for (const Error& warning : result.warnings) {
      print_warning(describe_error(warning));
    }
    const std::set<std::string> formats(result.formats.begin(), result.formats.end());
    print_status(directory_ + ": imported " + counted(result.instructions, "instruction") + " of " +
                 counted(result.tiles, "tile") + " (" + joined(formats, ", ") + ")");
    if (is_json_) {
      Output().write(as_json(result));
    }
  }

 private:
  void read_options() {
    std::ranges::transform(logs_, std::back_inserter(options_.logs), parse_log);
    const std::optional<Address> load_address = parse_load_address(load_address_);
    for (const std::string& program : programs_) {
      options_.programs.push_back(parse_program(program, load_address));
    }
    if (!width_.empty()) {
      const uint64_t width = parse_count("--width", width_);
      if (width == 0 || width > debuginfo::max_grid_side) {
        throw usage_error(fmt::format("--width can be 1 to {}", debuginfo::max_grid_side));
      }
      options_.width = width;
    }
    if (const std::string_view offset = offset_; !offset.empty()) {
      const size_t comma = offset.find(',');
      options_.offset_x = parse_shift(offset, offset.substr(0, comma));
      options_.offset_y =
          parse_shift(offset, comma != std::string_view::npos ? offset.substr(comma + 1) : "");
    }
    options_.tiles = parse_tile_list(tiles_);
    options_.cycles =
        cycles_.empty() ? std::nullopt : std::optional(parse_range("--cycles", cycles_));
    options_.has_shared_memory =
        memory_.empty() ? std::nullopt : std::optional(memory_ == "shared");
  }

  trace::ImportResult replace_directory() const {
    const auto update = begin_update(directory_, rundir::Update::Target::any);
    const std::optional<rundir::Manifest> earlier = update->earlier();
    if (earlier && !earlier->is_imported) {
      throw Error(directory_, "holds a build, which the import would replace; name another folder");
    }
    trace::ImportResult result = import_with_progress(*update);
    update->commit(result.manifest);
    if (earlier) {
      note_superseded(directory_, "this import", *earlier);
    }
    wait_for_client();
    return result;
  }

  trace::ImportResult import_with_progress(const rundir::Update& update) const {
    ProgressLine line;
    return trace::import_logs(options_, update,
                              [&](const std::string& log, uint64_t bytes, uint64_t count) {
                                line.update([&] {
                                  return fmt::format("{} MB read, {}: {}", bytes / 1000000,
                                                     counted(count, "instruction"), printable(log));
                                });
                              });
  }

  static std::string as_json(const trace::ImportResult& result) {
    std::string text;
    JsonWriter json(text);
    json.begin_object()
        .key("instructions")
        .number(result.instructions)
        .key("tiles")
        .number(result.tiles);
    json.key("skipped_lines").number(result.skipped_lines);
    write_strings(json.key("formats"), result.formats);
    json.key("warnings").begin_array();
    for (const Error& warning : result.warnings) {
      json.string(describe_error(warning));
    }
    json.end_array();
    json.end_object();
    return text + '\n';
  }

  trace::ImportOptions options_;
  std::vector<std::string> logs_;
  std::vector<std::string> programs_;
  std::vector<std::string> tiles_;
  std::string directory_;
  std::string load_address_;
  std::string width_;
  std::string offset_;
  std::string cycles_;
  std::string memory_;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace_import_command() {
  return std::make_unique<TraceImportCommand>();
}

}  // namespace limn::cli
