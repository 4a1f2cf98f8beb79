#pragma once

#include "summary/loops/replay/indexing.h"

namespace limn::summary::loops {

struct Place {
  const Path* path = nullptr;
  const Path* spelled = nullptr;   // As an event's.
  const Shape* shape = nullptr;    // That of the array which starts here.
  Time held_since = later_mark;    // As an event's.
  bool is_by_static_name = false;  // The running function has named its static variable itself.
};

// A value that is what a read gave, combined with others by one operation alone.
struct Accumulation {
  Index read = none;
  Op operation = Op::block;  // It is a block while there has been none.
};

struct Value {
  enum class Kind : uint8_t { unknown, integer, pointer, aggregate, allocation };

  Kind kind = Kind::unknown;
  Polynomial number;
  Place place;    // What a pointer points to, or where an aggregate is from.
  Time time = 0;  // When an aggregate was loaded, or memory allocated.
  Index allocation = none;
  std::vector<Accumulation> accumulations;

  static Value of(Polynomial number) {
    return {.kind = Kind::integer, .number = std::move(number)};
  }
  static Value pointer_to(Place place) { return {.kind = Kind::pointer, .place = place}; }
};

// What some memory is known to hold.
struct Cell {
  const Path* path = nullptr;
  Value value;
  Time time = 0;
  mutable bool was_loaded = false;
};

// What is known on one way through the code. It is copied at each branch.
struct State {
  std::vector<const Cell*> cells;  // By the ids of their roots, and then of their paths.
  std::vector<const SureWrite*> sure_writes;
  const Scope* scope = nullptr;
  bool is_dead = false;  // No way leads here.
};

// Which memory some code may have changed.
struct Changes {
  std::vector<const Path*> paths;
  bool has_heap = false;     // All that a pointer may lead to.
  bool has_statics = false;  // All variables that outlive a call, too.
  bool has_all = false;
};

// The values in memory. Where it knows none, it gives a symbol, which stays the same until the
// object's *version* changes. A version is the time of the last write that may have touched it.
class Memory {
 public:
  Memory(const Program& program, History& history) : program_(program), history_(history) {}

  Time now() const { return now_; }
  Time tick() { return ++now_; }

  const Path* add_root(Root root);

  static const Cell* find(const State& state, const Path* path);

  // `kind` has the bits of a `load`.
  Value unknown_value_at(const Path* path, int64_t kind);

  // Returns whether it is in a container or an allocatable array that may since have given it away.
  bool may_have_new_owner(const Path* path) const;

  // Returns where a part of a copy is from, if that has not changed since; or else null.
  const Path* original_of(const State& state, const Path* path);

  void store(State& state, const Path* path, Value value);
  void forget(State& state, const Changes& changes);

  // Returns whether the flags of the changes take it in.
  bool is_changed_by(const Changes& changes, const Path* path) const;

  // The variables that these paths point to may from now on be written through unknown pointers.
  void expose_pointers(const State& state, const Changes& changes);
  void expose(const Value& pointer);

  // Returns the integers that the replayed function's variables hold.
  static std::vector<std::pair<const Path*, Polynomial>> known_numbers(const State& state);

  std::vector<Symbol> outdated_numbers() const;

  // Drops the cells of the variables that were born since then, but for those of one.
  static void drop_since(State& state, Time time, const Path* kept);
  static bool has_cells(const State& state, const Path* root);

  // Keeps what both know. The first gets the result.
  void merge(State& state, const State& other);
  Value merged(const Value& left, const Value& right);

  // Returns the place of what an allocation gave.
  Place place_of(const Value& allocation);
  Value allocate();

  // From now on, what changes is also noted here. Returns where it was noted before.
  Changes* note_changes_in(Changes* changes) { return std::exchange(changes_, changes); }

  // Adds the pointers that are known to the history, since they may soon be forgotten.
  void note_pointers(const State& state, const Site& site);

 private:
  Time version_of(const Path* path) const;
  void touch(State& state, const Path* path, bool is_exact = false);
  void put(State& state, const Path* path, Value value);
  void copy_cells(State& state, const Path* to, const Value& aggregate);

  const Program& program_;
  History& history_;
  Time now_ = 1;
  std::deque<Cell> cells_;
  std::unordered_map<const Path*, Time> versions_;  // By object.
  Time heap_version_ = 0;
  Time statics_version_ = 0;
  Time all_version_ = 0;
  std::vector<const Path*> allocations_;  // One is null until it is stored or used.
  std::vector<Index> shared_roots_;       // Those in common blocks and equivalences.
  Changes* changes_ = nullptr;
  std::vector<Binding::Pointer> noted_;
  std::set<Symbol> loaded_numbers_;  // Those of the replayed function's variables.
};

}  // namespace limn::summary::loops
