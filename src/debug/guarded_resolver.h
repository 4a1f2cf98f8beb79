#pragma once

#include <chrono>

#include "debug/native.h"
#include "debug/sites.h"

namespace limn::debug {

// Resolves the traces of one crash report, which share what is read and one time limit.
class GuardedResolver {
 public:
  GuardedResolver(Guard& guard, std::chrono::milliseconds time_limit)
      : guard_(guard), time_limit_(time_limit), time_left_(time_limit) {}

  // Work that was broken off leaves locks held, so nothing can follow it.
  bool can_resolve() const { return time_limit_.count() > 0 && !was_broken_off_; }

  // Returns why names may be missing; nothing if all went well.
  Failure resolve(Sites& sites);

 private:
  Guard& guard_;
  std::chrono::milliseconds time_limit_;
  std::chrono::milliseconds time_left_;
  bool was_broken_off_ = false;
  Arena arena_;
  ArenaSymbols symbols_{arena_};
};

}  // namespace limn::debug
