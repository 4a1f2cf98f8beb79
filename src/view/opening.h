#pragma once

#include "protocol/request.h"

// What the page shows when its address selects nothing. These functions throw `Error`.
namespace limn::view {

// Returns the instruction that the page opens on; nothing if its first tile has no kernel.
std::optional<query::CodePlace> find_opening(query::Session& session);

// Returns the requests for that instruction's kernel, and for a screen of code and source around
// it.
std::vector<protocol::Request> request_opening(query::Session& session);

}  // namespace limn::view
