#include "cli/arguments/run_options.h"

#include <fmt/format.h>

#include <thread>

#include "base/host/parallel.h"
#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/terminal/console.h"

namespace limn::cli {
namespace {

constexpr uint64_t most_threads = 1024;
// JSON has exact numbers only up to 2 to the power of 53.
constexpr uint64_t most_seeds = UINT32_MAX;

// Returns nothing if the option was not given.
std::optional<uint64_t> parse_within(std::string_view option, const std::string& text,
                                     uint64_t least, uint64_t most) {
  if (text.empty()) {
    return std::nullopt;
  }
  const uint64_t count = parse_count(option, text);
  if (count < least || count > most) {
    throw usage_error(fmt::format("{}: {} is not from {} to {}", option, count, least, most));
  }
  return count;
}

}  // namespace

void RunOptions::add_to(Usage& usage) {
  usage.parameters.insert(
      usage.parameters.end(),
      {{.names = "--time-limit",
        .value_name = "SECONDS",
        .help = "Stop after this long; 30 by default, and 0 for never",
        .target = &time_limit_},
       {.names = "--instruction-limit",
        .value_name = "COUNT",
        .help = "Stop each tile after this many instructions",
        .target = &instruction_limit_},
       {.names = "--no-checks",
        .help = "Do not look for overruns of variables and for uninitialised values",
        .target = &skips_checks_},
       {.names = "--stop-on-nan",
        .help = "Stop a tile when it makes a NaN or an infinity from finite numbers",
        .target = &stops_on_nan_},
       {.names = "--jitter",
        .value_name = "SEED",
        .help = "Delay each word further, by amounts that this number chooses",
        .target = &jitter_},
       {.names = "--races",
        .value_name = "N",
        .help = "Also run N schedules with jitter, and fail if one gives other results",
        .target = &races_},
       {.names = "--threads",
        .value_name = "N",
        .help = "Run the tiles on this many threads; one for each core by default",
        .target = &threads_},
       {.names = "--trace",
        .help = "Record every instruction, for `limn trace`",
        .target = &traces_},
       {.names = "--trace-tile",
        .value_name = "X,Y",
        .help = "Record only this tile, or a rectangle such as 0-3,1-2; may be repeated",
        .target = &traced_tiles_},
       {.names = "--trace-function",
        .value_name = "NAME",
        .help = "Record only this function, with what is inlined into it; may be repeated",
        .target = &traced_functions_}});
}

sim::Options RunOptions::read(size_t processes_here) const {
  const size_t own_cores =
      std::clamp<size_t>(std::thread::hardware_concurrency() / processes_here, 1, core_count());
  return {.time_limit = sim::Seconds(parse_amount("--time-limit", time_limit_, "2.5, in seconds")),
          .instruction_limit = parse_count("--instruction-limit", instruction_limit_),
          .checks = !skips_checks_,
          .stops_on_nan = stops_on_nan_,
          .jitter = parse_within("--jitter", jitter_, 0, most_seeds),
          .threads = parse_within("--threads", threads_, 1, most_threads).value_or(own_cores),
          .other_schedules = parse_within("--races", races_, 1, most_seeds).value_or(0)};
}

std::optional<sim::TraceChoice> RunOptions::read_trace_choice() const {
  if (!traces_ && traced_tiles_.empty() && traced_functions_.empty()) {
    return std::nullopt;
  }
  return sim::TraceChoice{.tiles = parse_tile_list(traced_tiles_), .functions = traced_functions_};
}

std::string RunOptions::describe_trace() const {
  return fmt::format("{};{};{};{};{};{}", instruction_limit_, skips_checks_, stops_on_nan_, jitter_,
                     joined(traced_tiles_, " "), joined(traced_functions_, " "));
}

}  // namespace limn::cli
