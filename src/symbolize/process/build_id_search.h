#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "symbolize/process/binary_cache.h"

// Build ids are passed as hex digits in lower case, without `0x`.
namespace limn::symbolize {

// Returns whether `text` is one or more bytes in hex, of either case.
bool is_build_id(std::string_view text);

std::string build_id_of(const Session& binary);

// Returns the file of that build, or null. It tries `paths`, the debug folders and then the
// servers, and prefers a file that has debug info. With an empty `build_id`, any of `paths` will
// do.
const Session* find_build(BinaryCache& binaries, const std::string& build_id,
                          std::vector<std::string> paths = {});

}  // namespace limn::symbolize
