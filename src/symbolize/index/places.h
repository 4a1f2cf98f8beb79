#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/core/bytes.h"

// Where indexes are kept.
namespace limn::symbolize::index {

// Returns the user's cache of indexes; an empty text if the user has no cache.
std::string cache_folder();

// Returns a build's index in the cache or in a debug folder. Its id has at least two bytes.
std::string path_within(std::string_view folder, Bytes build_id);

// Returns the index in a debug folder that is named after the binary.
std::string path_by_name(std::string_view folder, std::string_view binary);

// Returns where a build's index may be, in the order in which to try. `binary` may be empty.
std::vector<std::string> list_places(std::string_view binary, Bytes build_id,
                                     std::span<const std::string_view> debug_folders);

}  // namespace limn::symbolize::index
