#pragma once

#include <cstddef>
#include <functional>

// Spreads work over the processor's cores. The first exception stops the work and is thrown again
// in the caller.
namespace limn {

// How many cores this process may run on.
size_t core_count();

// How many threads these functions use at most, the caller's included.
size_t worker_count();

// Calls `work(index, worker)` for each index below `count`. `worker` is below `worker_count()`, and
// no two threads have the same, so it can pick state that needs no lock.
void run_in_parallel(size_t count, const std::function<void(size_t index, size_t worker)>& work);

// How many results `run_in_order` holds at once, which bounds its memory.
size_t result_slot_count();

// Runs `produce` in parallel, and `consume` for each index in turn, one at a time.
// `slot` is below `result_slot_count()`, and is not used again until its index has been consumed.
void run_in_order(size_t count, const std::function<void(size_t index, size_t slot)>& produce,
                  const std::function<void(size_t slot)>& consume);

}  // namespace limn
