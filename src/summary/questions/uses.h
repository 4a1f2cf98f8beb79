#pragma once

#include "summary/questions/member_names.h"
#include "summary/questions/questions.h"

namespace limn::summary {

// What one line does to some data.
struct Use {
  Index function = none;
  const Access* access = nullptr;  // The surest of the line's.
  bool is_certain = true;          // It is no guess, and is known to be to that member.
  bool is_indirect = false;        // It is to what the data points to.
  bool is_by_whole = false;        // It is to all of an object that has the member.
  std::set<std::string> names;     // The members that the line uses, each after its variable.
};

struct UsesAnswer {
  std::vector<Use> uses;  // Also of the variables that share its bytes. By place.
  Gaps gaps;
};

UsesAnswer uses_of(const Program& program, const NamedData& data);

}  // namespace limn::summary
