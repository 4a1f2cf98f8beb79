#include "sim/grid/region.h"

namespace limn::sim {
namespace {

// A turn counts as some instructions too, since it may complete none.
constexpr uint32_t work_of_a_turn = 32;
// A round ends after this much if one region has nothing to do, and another has letters to pass on.
constexpr uint64_t work_of_a_hurried_round = 1 << 12;

std::optional<Recorder> recorder_for(const TraceSites* sites) {
  return sites != nullptr ? std::make_optional<Recorder>(*sites) : std::nullopt;
}

}  // namespace

Region::Region(const Shared& shared, Range tiles)
    : shared_(shared),
      fabric_(shared.grid, tiles, shared.options.jitter),
      recorder_(recorder_for(shared.sites)),
      core_(fabric_, stacks_, recorder()) {}

void Region::start(Tile& tile) {
  const Options& options = shared_.options;
  const Program& program = shared_.programs[shared_.grid.kernel_on(tile.index)];
  tile.program = &program;
  tile.memory = &shared_.image.open(tile.index);
  tile.op = program.code().index_at(program.file().entry);
  tile.registers = std::make_unique<Registers>();
  tile.tasks = Tasks(program.tasks());
  if (options.checks && program.marks().exist()) {
    Checker::start(tile);
  }
  if (options.stops_on_nan) {
    tile.maths_call = std::make_unique<MathsCall>();
  }
  if (options.other_schedules != 0) {
    tile.history = std::make_unique<History>();
    tile.history->is_watched = std::ranges::binary_search(options.watched_tiles, tile.index);
  }
  if (recorder_) {
    recorder_->start(tile);
  }
}

void Region::start_next_task(Tile& tile) {
  const std::optional<Address> entry = fabric_.start_next_task(tile);
  if (!entry) {
    return;
  }
  tile.is_between_tasks = false;
  tile.registers->values[riscv::a0] = *entry;
  if (tile.shadows != nullptr) {
    tile.shadows->registers[riscv::a0] = {};
  }
  if (tile.log != nullptr) {
    Recorder::note_task(tile, *entry);
  }
}

void Region::end(Tile& tile) {
  ++(tile.state == Tile::State::at_limit ? tiles_at_limit_ : ended_tiles_);
  if (tile.state == Tile::State::finished && tile.shadows != nullptr) {
    Checker::check_globals(tile);
  }
  tile.shadows.reset();
  if (tile.state != Tile::State::finished) {
    return;
  }
  tile.registers.reset();
  if (tile.log != nullptr) {
    recorder_->finish(tile);
  }
}

void Region::run_turn(Tile& tile, uint32_t steps) {
  if (!tile.has_started()) {
    start(tile);
  }
  const uint64_t limit = shared_.options.instruction_limit;
  const uint64_t most_steps = limit != 0 ? limit : UINT64_MAX;
  const uint64_t turn_end = tile.steps + steps;
  while (tile.state == Tile::State::ready && tile.steps != turn_end) {
    if (tile.is_between_tasks) {
      start_next_task(tile);
    } else if (tile.steps == most_steps) {
      tile.state = Tile::State::at_limit;
    } else {
      core_.run(tile, std::min(turn_end, most_steps));
    }
  }
  if (tile.has_ended()) {
    end(tile);
  }
}

void Region::read_letters() {
  for (const Letter& letter : inbox_) {
    fabric_.deliver(letter);
  }
  inbox_.clear();
}

void Region::run_round(Round& round) {
  read_letters();
  const uint64_t start = work_;
  while (fabric_.has_ready()) {
    const auto [tile, steps] = fabric_.take_turn();
    const uint64_t before = tile->steps;
    run_turn(*tile, steps);
    const auto done = static_cast<uint32_t>(tile->steps - before);
    fabric_.end_turn(*tile, done + work_of_a_turn);
    instructions_ += done;
    work_ += done + work_of_a_turn;
    const bool is_awaited =
        !fabric_.letters().empty() && round.has_idle_region.load(std::memory_order_relaxed);
    if (work_ - start >= (is_awaited ? work_of_a_hurried_round : round.most_work)) {
      round.is_over.store(true, std::memory_order_relaxed);
    }
    if (round.is_over.load(std::memory_order_relaxed)) {
      return;
    }
  }
  round.has_idle_region.store(true, std::memory_order_relaxed);
}

void Region::end_idle_tiles() {
  for (Tile& tile : fabric_.tiles()) {
    if (tile.state == Tile::State::idle) {
      tile.state = Tile::State::finished;
      end(tile);
    }
  }
}

}  // namespace limn::sim
