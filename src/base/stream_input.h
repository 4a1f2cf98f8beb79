#pragma once

#include <string>

namespace limn {

// Reads what cannot be mapped: a pipe, a file under /proc, or standard input for `-`.
// Throws `InputError`, also for more than `max_size` bytes.
std::string read_stream(const std::string& path, size_t max_size);

}  // namespace limn
