// For the systems on which Limn cannot stand in front of the runtime's `__cxa_throw`.

#include "debug/throw_sites.h"

namespace limn::debug {

void start_recording_throws() {}

std::optional<Trace> find_throw_site(const std::exception_ptr& /*exception*/) {
  return std::nullopt;
}

}  // namespace limn::debug
