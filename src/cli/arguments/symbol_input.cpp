#include "cli/arguments/symbol_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/arguments/option_values.h"
#include "cli/arguments/query_values.h"
#include "cli/terminal/console.h"

namespace limn::cli {

void SymbolInput::add_to(Usage& usage) {
  usage.parameters.insert(
      usage.parameters.begin(),
      {{.names = "DIR", .help = "A run directory", .target = &path_, .is_required = true},
       {.names = "SYMBOL",
        .help = "A global or static variable",
        .target = &name_,
        .is_required = true},
       {.names = "--tile",
        .value_name = "X,Y",
        .help = "Only this tile, without the axes y and x; or a rectangle such as 0-3,1-2",
        .target = &tiles_},
       {.names = "--order",
        .value_name = "AXES",
        .help = "The axes, the slowest first: y,x,n0,... by default. 'y*n0' joins two",
        .target = &order_}});
}

void SymbolInput::add_moment_to(Usage& usage) {
  usage.parameters.push_back(
      {.names = "--initial",
       .help = "The memory that a run starts from, not what the last one left",
       .target = &is_initial_});
  usage.parameters.push_back({.names = "--step",
                              .value_name = "N",
                              .help = "The memory before this step of the trace, on each tile",
                              .target = &step_});
  usage.parameters.push_back({.names = "--time",
                              .value_name = "T",
                              .help = "The memory before this time of the trace",
                              .target = &time_});
}

std::optional<TileRect> SymbolInput::tiles() const {
  return parse_tiles(tiles_);
}

query::When SymbolInput::when() const {
  return is_initial_ ? query::When{.kind = query::When::Kind::initial} : parse_when(step_, time_);
}

void SymbolInput::check_usage() const {
  parse_tiles(tiles_);
  parse_when(step_, time_);
  if (std::ranges::count(std::array{is_initial_, !step_.empty(), !time_.empty()}, true) > 1) {
    throw usage_error("--initial, --step and --time exclude each other");
  }
}

const rundir::SymbolArray& SymbolInput::open() {
  check_usage();
  session_.emplace(path_);
  array_.emplace(directory(), session_->memory_map(), name_, parse_tiles(tiles_));
  if (!order_.empty()) {
    if (const auto done = array_->reorder(order_); !done) {
      throw usage_error(fmt::format("--order: {}", done.error()));
    }
  }
  return *array_;
}

query::KnownBytes SymbolInput::read() {
  memory_.emplace(*session_, when());
  std::ranges::for_each(memory_->doubts(), print_warning);
  if (memory_->precedes_set_values()) {
    print_note_once(
        path_, "this is what the last run left; --initial has what was set since, for the next");
  }
  return memory_->read(*array_);
}

}  // namespace limn::cli
