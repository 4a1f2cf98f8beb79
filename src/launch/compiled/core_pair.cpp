#include "launch/compiled/core_pair.h"

#include <thread>

namespace limn::launch {
namespace {

uint32_t partner_of(uint32_t core) {
  return core == cube_core ? vector_core : cube_core;
}

}  // namespace

void CorePair::run(const std::function<void()>& cube, const std::function<void()>& vector) {
  const auto run_core = [&](uint32_t core, const std::function<void()>& work) {
    await_turn(core);
    work();
    cores_[core].is_running = false;
    pass_turn(partner_of(core));
  };
  for (CoreState& core : cores_) {
    core.is_running = true;
  }
  const std::jthread other([&] { run_core(cube_core, cube); });
  run_core(vector_core, vector);
}

void CorePair::set(uint32_t core, uint32_t flag) {
  ++cores_[core].sets[flag];
}

bool CorePair::wait(uint32_t core, uint32_t flag) {
  const uint32_t partner = partner_of(core);
  cores_[core].awaited = flag;
  while (cores_[partner].sets[flag] == 0) {
    if (!can_go_on(partner)) {
      return false;
    }
    pass_turn(partner);
    await_turn(core);
  }
  cores_[core].awaited.reset();
  --cores_[partner].sets[flag];
  return true;
}

bool CorePair::can_go_on(uint32_t core) const {
  const CoreState& own = cores_[core];
  return own.is_running && (!own.awaited || cores_[partner_of(core)].sets[*own.awaited] != 0);
}

void CorePair::await_turn(uint32_t core) {
  std::unique_lock lock(mutex_);
  turn_has_passed_.wait(lock, [&] { return turn_ == core; });
}

void CorePair::pass_turn(uint32_t core) {
  const std::scoped_lock lock(mutex_);
  turn_ = core;
  turn_has_passed_.notify_one();
}

}  // namespace limn::launch
