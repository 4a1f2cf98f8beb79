#pragma once

#include <string_view>

#include "base/host/error.h"

// A client is a program that runs a command for its own user, as the Python package does. It sets
// LIMN_CLIENT, and gives the command a socket as its standard error. Each message is then a line of
// JSON there, and the command is interrupted once the client hangs up or dies.
namespace limn::cli {

bool has_client();

// Starts watching the client, if there is one.
void watch_client();

// Sends a message. `kind` is `error`, `warning`, `note`, `status`, or `text` for a program's
// output.
void tell_client(std::string_view kind, const Error& message);

// Lets the client open a run directory that this command still holds, so that it gets this
// command's results and no other's. Returns when the client has done so.
void wait_for_client();

}  // namespace limn::cli
