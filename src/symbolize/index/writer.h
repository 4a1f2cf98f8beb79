#pragma once

#include <string>

#include "symbolize/session.h"

namespace limn::symbolize::index {

// Returns the bytes of an index with all of the session's answers. The session has no index itself.
// Throws `Error`.
std::string make_index(Session& session);

}  // namespace limn::symbolize::index
