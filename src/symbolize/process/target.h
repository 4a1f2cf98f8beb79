#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "symbolize/session.h"

namespace limn::symbolize {

// A target is the place in a binary that a query turned out to mean. `LoadedBinary`, `Process` and
// `BacktraceTargets` each find targets for their own kind of query.
struct Target {
  // Returns the address as it is shown: `0x1139`, or `sm_90 .text.kernel+0x10`.
  std::string label() const;

  // Fills `frames`, and returns why they have no source line, if they have none. `located` is what
  // `prefetch` has found out about the address, and may be empty.
  std::optional<Error> resolve(const Located& located, Frames& frames) const;

  // Fills `others` with the functions that the linker has folded into the one that `frames` show.
  void find_candidates(const Frames& frames, Frames& others) const;

  const Session* binary = nullptr;  // This is null if there is no file to look in.
  std::optional<Error> problem;     // This then says why.
  ModuleAddress place;
  Address shown_address = 0;
  std::string_view shown_section;
  std::string_view mapped_file;  // The path that a process's map or a backtrace gives.
  std::string doubt;             // This says why the query may have meant another place.
};

}  // namespace limn::symbolize
