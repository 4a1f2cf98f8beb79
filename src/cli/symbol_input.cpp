#include "cli/symbol_input.h"

#include "cli/console.h"
#include "cli/option_values.h"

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
}

void SymbolInput::check_usage() const {
  parse_tiles(tiles_);
}

const rundir::SymbolArray& SymbolInput::open() {
  check_usage();
  map_ = rundir::load_memory_map(directory_.emplace(path_));
  array_.emplace(*directory_, map_, name_, parse_tiles(tiles_));
  if (!order_.empty()) {
    if (const auto done = array_->reorder(order_); !done) {
      throw UsageError("--order: " + done.error());
    }
  }
  return *array_;
}

std::vector<uint8_t> SymbolInput::read() const {
  using enum rundir::Image::Moment;
  if (is_final() && directory_->manifest().was_set_after_run) {
    print_note_once(path_, "this is what the last run left; --initial has what was set since");
  }
  return array_->read(rundir::Image(*directory_, is_final() ? final : initial));
}

std::string SymbolInput::describe_gaps() const {
  const std::vector<TileRect> gaps = array_->gaps();
  return gaps.empty() ? "" : array_->name() + " is not on " + describe_tiles(gaps, 4);
}

}  // namespace limn::cli
