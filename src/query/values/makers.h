#pragma once

#include <set>

#include "query/memory/memory_history.h"
#include "query/values/data_flow.h"
#include "query/values/rewinder.h"
#include "query/values/soft_calls.h"

namespace limn::query {

// The step that put a value where it is.
struct Maker {
  Output output() const {
    return {.step = *step, .use = step->uses[use], .byte = byte, .value = value};
  }

  FoundStep step;
  Value value;  // As the step left it. It may be a part of the one that was asked for.
  size_t use = 0;
  size_t byte = 0;
  const SoftCall* call = nullptr;  // With this, the step makes that call, and no use has the value.
  std::string caveat;              // Why the value may not be this step's, or not all of it.
};

// Why a value has no maker.
struct DeadEnd {
  enum class Kind : uint8_t {
    unknown,
    initial,   // The program started with it, as far as the trace knows.
    constant,  // It is in memory that is never written.
  };

  Kind kind = Kind::unknown;
  std::string why;
};

// Goes back from a value to its maker. It is for one thread, and throws `Error`.
class Makers {
 public:
  // The run outlives it.
  explicit Makers(Run& run) : run_(run), rewinder_(run), memory_(run), soft_calls_(run) {}

  // Returns nothing at a dead end.
  std::optional<Maker> find(const Moment& moment, const Value& wanted);
  const DeadEnd& dead_end() const { return dead_end_; }

  // An x86 instruction may compute from memory, and a log of registers lacks what it has loaded.
  // This gives the maker's step those values, if the trace knows them.
  void complete_loads(Maker& maker);

  SoftCalls& soft_calls() { return soft_calls_; }
  Rewinder& rewinder() { return rewinder_; }

 private:
  // What was found by a long search. It holds for any moment after the maker, up to `end`.
  struct Remembered {
    uint64_t end = 0;
    Value wanted;
    std::optional<Maker> maker;
    DeadEnd dead_end;
  };

  // What a search for a store has passed on its way.
  struct Passed {
    bool has_system_call = false;
    bool has_unseen_store = false;
  };

  std::nullopt_t give_up(std::string why, DeadEnd::Kind kind = DeadEnd::Kind::unknown);
  std::optional<Maker> check(FoundStep step, const trace::Use& use, const Value& wanted,
                             size_t byte);
  std::optional<Maker> find_anew(const Moment& moment, const Value& wanted);
  std::optional<Maker> find_write(const Moment& moment, const Value& wanted);
  std::optional<Maker> find_soft_call(const Moment& moment, const Value& wanted, uint64_t after);
  std::optional<Maker> find_store(const Moment& moment, const Value& wanted);
  std::optional<Maker> find_last_store(const Moment& moment, const Value& wanted);
  std::optional<FoundStep> search_store(const Moment& moment, Range range, Passed& passed);
  std::nullopt_t explain_no_store(const Moment& moment, const Value& wanted, const Passed& passed);
  std::optional<Maker> find_send(const Moment& moment, const Value& wanted);
  bool is_first_visit(const FoundStep& step);

  Run& run_;
  Rewinder rewinder_;
  MemoryHistory memory_;
  SoftCalls soft_calls_;
  bool shares_memory_ =
      run_.catalog().properties().has_shared_memory && run_.store().tiles().size() > 1;
  DeadEnd dead_end_;
  std::map<std::tuple<TileId, Value::Holder, uint64_t>, Remembered> remembered_;
  std::set<std::pair<TileId, uint64_t>> visited_;
};

}  // namespace limn::query
