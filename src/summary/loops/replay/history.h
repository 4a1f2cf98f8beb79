#pragma once

#include <memory>
#include <span>

#include "summary/loops/algebra/prover.h"
#include "summary/loops/replay/nodes.h"
#include "summary/loops/replay/paths.h"

// A *replay* goes once through a function's outline, and through its callees', with symbols for the
// values that it does not know. A loop's body is gone through for one iteration that stands for
// all. The replay leaves a *history* of what may happen, in order.
namespace limn::summary::loops {

struct Site {
  Index function = none;
  std::string_view file;  // It is empty for the function's own.
  uint32_t line = 0;

  auto operator<=>(const Site&) const = default;
};

// What holds in a branch or in a loop's body.
struct Scope {
  const Scope* parent = nullptr;
  Index depth = 0;
  Facts facts;
  bool is_branch = false;  // Its first fact is then all that it takes to get here from its parent.
};

// A part of an object that has been written on every way to some point, if the conditions hold.
struct SureWrite {
  const Path* region = nullptr;
  Index since = 0;  // The first of the events that wrote it.
  Facts conditions;

  bool operator==(const SureWrite&) const = default;
};

struct Event {
  enum class Kind : uint8_t {
    read,
    write,
    call,     // Of a function with a summary.
    ordered,  // Its effect depends on what came before, as that of output or of `rand` does.
    stop,
    unknown,
    // These are `subject`'s.
    loop_start,
    loop_end,
    directive_start,
    directive_end,
  };

  Kind kind = Kind::read;
  Site site;
  const Scope* scope = nullptr;
  Index directive = none;  // The innermost.
  Index subject = none;    // A callee, a loop or a directive.
  std::string_view what;   // For an event without a callee: what is unknown.

  const Path* path = nullptr;
  const Path* spelled = nullptr;   // As the replayed function names it; null if a callee names it.
  bool is_by_static_name = false;  // The code that it is in names its static variable.
  Time held_since =
      later_mark;  // When a pointer on the way to it was stored in the source's memory.
  bool is_of_pointer = false;
  bool is_of_aggregate = false;
  bool is_guess = false;       // Code that is not replayed gets its address.
  Op reduction = Op::block;    // It is a half of an update with this operation.
  bool is_revealed = false;    // What it read is used by more than that update.
  Index covered_since = none;  // For a read: `since` of the latest write that surely covers it.

  bool is_access() const { return kind == Kind::read || kind == Kind::write; }
};

// A range of events.
struct Span {
  Time start = 0;
  Index first = 0;
  Index end = 0;

  bool has(Index event) const { return first <= event && event < end; }
};

struct LoopRun : Span {
  Site site;
  Index index = none;  // Among its function's loops; none if the compiler has made it.
  Index parent = none;
  Index directive = none;        // The innermost around it.
  const Scope* scope = nullptr;  // Its body's.
  Symbol counter = Symbol::absent;
  bool is_counted = false;             // How often it runs is known when it starts.
  bool has_plain_test = false;         // It starts its index, and compares that with a limit.
  std::vector<Index> declared_before;  // Variables, since the start of the loop before it.
  bool is_endless = false;
  bool is_conditional = false;          // It is within a branch of the loop around it.
  Time first_values_birth = 0;          // That of the values with which its inductions start.
  bool is_own = false;                  // The replayed function has it, and not a callee.
  Polynomial limit;                     // It runs while this is not negative.
  std::vector<const Path*> inductions;  // The variables that its step adds to.
  Polynomial step = 1;
  std::optional<Site> early_exit;
  std::vector<SureWrite> each_iteration_writes;
  std::vector<SureWrite> all_iterations_write;

  // What the function's variables hold when it starts, as far as that is known.
  std::vector<std::pair<const Path*, Polynomial>> known_values;
  std::vector<Symbol> outdated;  // What was loaded, but may have been changed since.
};

struct Clause {
  std::string_view name;
  int64_t number = 0;
  const Path* path = nullptr;
  const Path* spelled = nullptr;
};

struct DirectiveRun : Span {
  Site site;
  std::string_view name;
  Index parent = none;
  Index loop = none;        // The innermost around it.
  Index first_loop = none;  // The next that starts.
  std::vector<Clause> clauses;

  bool has_word(std::string_view word) const;
  const Clause* find_clause(std::string_view clause) const;
};

// The pointers that some memory holds at one moment, or that a call gives to its parameters.
struct Binding {
  struct Pointer {
    const Path* holder = nullptr;
    Index parameter = none;  // It takes the place of a holder, for a call.
    const Path* target = nullptr;
    bool is_in_descriptor = false;  // The parameter points to a descriptor of the target.
    bool is_copy = false;           // The parameter is a copy of the target.

    bool operator==(const Pointer&) const = default;
  };

  Site site;
  Index callee = none;
  std::vector<Pointer> pointers;
};

struct History {
  Index function = none;
  Symbols symbols;
  Paths paths;
  std::deque<Scope> scopes;
  std::vector<Event> events;
  std::deque<LoopRun> loops;
  std::deque<DirectiveRun> directives;
  std::vector<Binding> bindings;
  std::set<Index>
      exposed;  // The ids of the roots that a pointer which is not followed may point to.
  bool jumps_back = false;
  bool is_cut_short = false;  // It was too long to follow all calls.

  Prover prover_for(const Scope* scope) const;
};

// Adds what holds in a scope; for a later iteration, if a loop's start is given.
void assume_scope(const Scope* scope, Prover& prover, std::optional<Time> loop_start = {});

enum class Following : uint8_t {
  small_callees,
  callees_in_loops,
  all_callees,
};

// Returns null if the function has no outline.
std::unique_ptr<History> replay(Outlines& outlines, Index function, Following following);

// Returns whether each iteration of the loop, or each run of the directive, has its own.
bool is_local_to(const Program& program, const Path* path, Time start);

// Returns whether it is reached through a pointer of which nothing is known, not even its name.
bool is_behind_nameless_pointer(const Program& program, const Path* path);

}  // namespace limn::summary::loops
