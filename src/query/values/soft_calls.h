#pragma once

#include "arch/soft_floats.h"
#include "query/steps/run.h"
#include "query/values/value.h"

namespace limn::query {

// A call of a function such as `__divdf3`, which counts as one operation.
struct SoftCall {
  // Returns a text such as `__divdf3(1.0, 0.0)`.
  std::string describe() const;

  std::string_view function;
  arch::SoftFloatRoutine routine;
  uint64_t call_step = 0;  // The step that jumps to the function.
  uint64_t end_step = 0;   // The first step after it has returned.
  std::vector<Value> terms;
  Value result;
  trace::RegisterId low_register = trace::zero_register;  // It has the rest of a split result.
};

// Finds those calls by the functions' names. It is for one thread, and throws `Error`.
class SoftCalls {
 public:
  // The run outlives it.
  explicit SoftCalls(Run& run);

  bool has_any() const { return has_any_; }

  // Returns the calls whose `end_step` is in the chunk, in order. They last as long as this does.
  std::span<const SoftCall> ending_in(const trace::Chunk& chunk);

  // Returns the tile's last call that has ended after the step `after`, and by the step `end`.
  const SoftCall* last_between(TileId tile, uint64_t after, uint64_t end);

  // Lets go of the calls that were returned.
  void forget() { calls_.clear(); }

 private:
  class Scan;

  bool is_routine(const trace::Site& site) const { return routines_[site.id].has_value(); }

  Run& run_;
  std::vector<std::optional<arch::SoftFloatRoutine>> routines_;  // By site.
  bool has_any_ = false;
  std::map<const trace::Chunk*, std::vector<SoftCall>> calls_;
};

}  // namespace limn::query
