#pragma once

#include "query/values/sources.h"

namespace limn::query {

struct LibraryCall {
  std::string function;  // It is empty if the trace has no name for it.

  // Only the functions of <math.h> have these, since nothing else tells what a function takes.
  std::optional<std::vector<Held>> arguments;
};

// Takes a source of the kind `library`, and returns the user's call that has computed it. Throws
// `Error`.
LibraryCall find_library_call(Sources& sources, const Source& source);

}  // namespace limn::query
