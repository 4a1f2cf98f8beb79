#pragma once

#include <memory>
#include <string>
#include <vector>

#include "trace/log_bytes.h"

namespace limn::trace {

// The stream as UTF-8 with no byte-order mark, unpacked if it is gzip or zstd. A packed stream that
// is cut short ends there and adds to `warnings`. Throws `InputError`, starting with `path`.
std::unique_ptr<LogBytes> decoded(std::unique_ptr<LogBytes> bytes, const std::string& path,
                                  std::vector<std::string>& warnings);

}  // namespace limn::trace
