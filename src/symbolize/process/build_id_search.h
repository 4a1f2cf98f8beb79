#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symbolize/process/binary_cache.h"

// Build ids are passed as hex digits in lower case, without `0x`.
namespace limn::symbolize {

// Returns whether `text` is one or more bytes in hex, of either case.
bool is_build_id(std::string_view text);

std::string build_id_of(const Session& binary);

// Returns the file of that build among `paths` that has the most debug info, or null. With an empty
// `build_id`, any will do. A file that is there but cannot be read gets a warning.
const Session* find_among(BinaryCache& binaries, const std::string& build_id,
                          std::span<const std::string> paths);

// Does the same, and then tries the debug folders, the indexes and the servers.
const Session* find_build(BinaryCache& binaries, const std::string& build_id,
                          std::vector<std::string> paths = {});

}  // namespace limn::symbolize
