#pragma once

#include "query/session.h"

namespace limn::query {

// Something of a kernel that a user can look for.
struct Name {
  std::string_view kind;  // `function`, `variable` or `file`.
  std::string name;
  std::string detail;
  uint64_t target = 0;  // A function's first instruction, or a file's index.
};

// Returns the kernel's functions, variables and files that have `part` in their names, in any case
// of its letters. Throws `Error`.
std::vector<Name> list_names(Session& session, size_t kernel, std::string_view part);

}  // namespace limn::query
