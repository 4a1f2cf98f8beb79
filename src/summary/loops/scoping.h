#pragma once

#include "summary/loops/judgement.h"

// Whether a clause can give each iteration its own copy of what the iterations conflict on.
namespace limn::summary::loops {

struct ScopingOrReason {
  std::optional<Scoping::Role> role;
  std::string reason;       // If a clause would nearly do, it says why none does.
  bool is_scratch = false;  // No iteration reads what another wrote.
};

// The accesses are all that the loop has of one storage.
ScopingOrReason find_scoping(const Program& program, const History& history, const LoopRun& loop,
                             std::span<const Event* const> accesses);

// Returns whether anything may read what the loop leaves in a variable.
bool is_live_after(const Program& program, const History& history, const LoopRun& loop,
                   const Path* path);

// Returns the source's variables that the loop steps. Its index is the first.
std::vector<const Path*> named_inductions(const LoopRun& loop);

// Returns whether the access would be to a clause's copy of its variable. That is known only by the
// variable's name, and only in the loop's own text.
bool reaches_own_copy(const Event& access, const LoopRun& loop);

bool has_elements(const Path* path);

// Returns whether the write is sure, and to all of its storage.
bool is_of_whole(const SureWrite& write);

}  // namespace limn::summary::loops
