#pragma once

#include "protocol/sessions.h"

// A connection is a stream socket on which a client asks one question at a time.
// docs/architecture.md describes the bytes.
namespace limn::cli {

// Answers the requests on the socket until the client hangs up, and closes it. A question that is
// running then is cancelled.
void serve_connection(int socket, protocol::Sessions& sessions);

}  // namespace limn::cli
