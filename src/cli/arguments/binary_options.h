#pragma once

#include "cli/command.h"
#include "symbolize/process/binary.h"

namespace limn::cli {

// Returns the options with which a binary's faults and downloads are shown on the console.
symbolize::BinaryOptions console_binary_options();

// Adds the flags that say where debug files are.
void add_debug_file_options(Usage& usage, symbolize::BinaryOptions& options);

// Adds those and the other flags that every `limn` command has for opening a binary.
void add_binary_options(Usage& usage, symbolize::BinaryOptions& options);

// Throws a `usage_error` if those flags contradict each other.
void check_binary_options(const symbolize::BinaryOptions& options);

}  // namespace limn::cli
