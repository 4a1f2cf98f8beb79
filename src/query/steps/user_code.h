#pragma once

#include "trace/store/call_stack.h"
#include "trace/store/catalog.h"

namespace limn::query {

// Tells the user's code from that of libraries such as libm and libgcc. A function is the user's if
// the trace has its source text. In a trace that has no text at all, it is if it has lines.
class UserCode {
 public:
  explicit UserCode(const trace::Catalog& catalog);

  // A trace without any code of the user's has no library either.
  bool is_library(const trace::Site& site) const { return is_library_[site.id]; }

  // Returns the user's innermost call among those that are open, or null.
  const trace::Call* find_own_call(const trace::CallStack& calls) const;

 private:
  std::vector<bool> is_library_;  // By site.
};

}  // namespace limn::query
