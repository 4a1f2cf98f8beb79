#pragma once

#include <map>

#include "summary/program.h"

// What the JSON lists once at its top, and refers to by number, so that its size stays linear.
namespace limn::summary {

// The lists of candidates that are too long to be repeated at each of their calls.
class CandidateLists {
 public:
  struct List {
    const std::vector<Index>* functions = nullptr;
    std::vector<Index> callers;
  };

  // The program outlives it.
  explicit CandidateLists(const Program& program);

  const std::vector<List>& all() const { return lists_; }

  // Returns none if the call keeps its own.
  Index list_of(const Call& call) const;

  const std::vector<Index>& lists_with(Index function) const { return by_function_[function]; }

  // Returns those that may call it other than through such a list.
  const std::vector<Index>& other_callers_of(Index function) const { return callers_[function]; }

 private:
  void find_lists(const Program& program);
  void find_callers(const Program& program);

  std::vector<List> lists_;
  std::map<const Call*, Index> by_call_;
  std::vector<std::vector<Index>> by_function_;
  std::vector<std::vector<Index>> callers_;
};

// Numbers the member paths that accesses have, each after the one that it continues. The others get
// none.
std::vector<Index> number_used_paths(const Program& program);

}  // namespace limn::summary
