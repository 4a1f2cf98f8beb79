#include "debug/turn.h"

#include <atomic>
#include <chrono>

#include "debug/thread.h"

namespace limn::debug {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds time_to_die(2);

// The holder's id; after its turn, that id negated.
constinit std::atomic<int> holder = 0;
constinit std::atomic<Clock::time_point> ended_at{};

// A child of `fork` inherits the ids of threads that it does not have.
bool is_free(int state) {
  const int thread = state < 0 ? -state : state;
  return thread == 0 || thread == this_thread() || !is_thread_alive(thread) ||
         (state < 0 && Clock::now() - ended_at.load() > time_to_die);
}

// Without this, a thread that returns from `main` during a report would end the process with 0.
[[gnu::destructor]] void hold_exit() {
  wait_for_reports();
}

}  // namespace

bool try_take_turn() {
  int state = holder;
  return is_free(state) && holder.compare_exchange_strong(state, this_thread());
}

void take_turn() {
  while (!try_take_turn()) {
    pause_briefly();
  }
}

void wait_for_reports() {
  while (!is_free(holder)) {
    pause_briefly();
  }
}

void end_turn() {
  ended_at = Clock::now();
  holder = -this_thread();
}

}  // namespace limn::debug
