#pragma once

#include "summary/loops/check/mappings.h"

namespace limn::summary::loops {

// Goes through one history. A loop's events are gone through twice, so that what its last iteration
// leaves is seen by its first.
class DeviceWalk {
 public:
  DeviceWalk(MappingCheck& check, const History& history)
      : check_(check),
        program_(check.program_),
        history_(history),
        knows_all_(program_.functions[history.function].has(Attribute::main) &&
                   !check.maps_by_calls_) {}

  void run(Index first, Index end, bool is_repeat);

 private:
  using CopyUse = MappingCheck::CopyUse;

  // Data that some clause has named.
  struct Mapped {
    Clause clause;
    size_t count = 0;                     // It is on the device while this is not 0.
    const Event* device_write = nullptr;  // The host has not got this yet.
    const Event* host_write = nullptr;    // The device has not got this yet.
    bool is_unset = false;                // Nothing has been put in the device's copy.
    CopyUse* use = nullptr;               // That of the clause which put it there.
    bool is_used_on_host = false;         // Since it last left the device.
    const Clause* last_update = nullptr;  // Nothing has given that a purpose since.
  };

  // In device_walk.cpp.
  void repeat(const LoopRun& loop, bool is_repeat);
  bool is_fortran(const Site& site) const;
  std::string name_at(const Path* path, const Site& site) const;
  std::string name_in(const Event& event) const;
  Mapped* find(const Path* path);
  Mapped& find_or_add(const Clause& clause);
  void map(const Clause& clause, const DirectiveRun& directive);
  void unmap(const Clause& clause);
  void update(const Path* path, bool is_to_host);
  void check_update(const Clause& clause, const DirectiveRun& directive);
  void enter(const DirectiveRun& directive);
  void leave(const DirectiveRun& directive);
  bool is_declared(const Path* path) const;
  void call(const Event& event);
  void note_unknown(const Event& event);

  // In device_accesses.cpp.
  bool is_present(const Path* path);
  bool is_uncertain(const Path* path) const;
  bool may_be_alias(const Path* path) const;
  void require(const Clause& clause, const DirectiveRun& directive);
  bool can_follow(const Event& earlier, const Event& later) const;
  void access(const Event& event, Index index);
  bool is_only_guessed(Index read) const;
  void note_use_of_holders(const Path* path);
  void note_lost_write(const Event& event);
  void check_lost_write(const Event& event);
  void access_on_device(const Event& event);
  void check_named(const Event& event);

  MappingCheck& check_;
  const Program& program_;
  const History& history_;
  bool knows_all_;  // Nothing is on the device but what the history puts there.
  std::map<Index, std::deque<Mapped>> mapped_;  // By the id of its root.
  std::set<std::pair<const DirectiveRun*, const Path*>> checked_;
  const DirectiveRun* compute_ = nullptr;
  Index last_directive_ = none;                      // Its first event.
  const LoopRun* repeated_ = nullptr;                // It is being gone through again.
  std::map<const Path*, const Event*> lost_writes_;  // Those to the regions' copies of scalars.
  bool is_moving_by_call_ = false;
};

}  // namespace limn::summary::loops
