#pragma once

#include <expected>
#include <string>
#include <vector>

#include "base/core/bytes.h"

namespace limn {

struct Finished {
  bool has_succeeded = false;
  std::string output;
  std::string errors;
};

// Runs a program from PATH, without a shell, in `folder` unless that is empty. `contents` are its
// standard input. The error says why it could not be started.
std::expected<Finished, std::string> run_process(std::vector<std::string> words,
                                                 const std::string& folder, Bytes contents = {});

// Runs the program with one more argument: a file that holds `contents`.
// Returns its standard output, or why it failed.
std::expected<std::string, std::string> run_on_bytes(std::vector<std::string> words,
                                                     Bytes contents);

// Starts a program from PATH that goes on by itself: it has no terminal, and outlives this one.
// Returns whether it started.
bool start_process(std::vector<std::string> words);

// Replaces this program by the one that the first word names. If it returns, it says why.
std::string become_process(std::vector<std::string> words);

}  // namespace limn
