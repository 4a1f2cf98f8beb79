#pragma once

#include <expected>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace limn {

// Runs a program from PATH, without a shell, with one more argument: a file that holds `contents`.
// Returns its standard output, or why it failed.
std::expected<std::string, std::string> run_on_bytes(std::vector<std::string> words,
                                                     Bytes contents);

}  // namespace limn
