#pragma once

#include "summary/json_tables.h"

namespace limn::summary {

// How many bindings a parameter gets beyond its own. The rest follow from the references.
constexpr size_t max_derived_bindings = 16;

// A value that a variable is given.
struct Binding {
  bool is_argument = false;
  bool is_derived = false;  // It is given to a variable that an argument comes from.
  Index function = none;    // In which that happens; none for an initial value.
  uint32_t line = 0;
  const Value* value = nullptr;
  Index variable = none;  // In the place of `value`: a variable within an argument's expression.
};

class Bindings {
 public:
  // Both outlive it. A call with one of the lists gives its arguments only to the function that it
  // names.
  Bindings(const Program& program, const CandidateLists& lists);

  // Its own, in the order of the program; for a parameter, then the nearest derived ones.
  std::vector<Binding> of(Index variable) const;

 private:
  void add_assignments(const std::vector<Assignment>& assignments, Index function);
  void add_arguments(const Call& call, Index function);

  const Program& program_;
  const CandidateLists& lists_;
  std::vector<std::vector<Binding>> own_;
};

}  // namespace limn::summary
