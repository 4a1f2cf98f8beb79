#pragma once

#include <cstdlib>
#include <string>
#include <utility>

namespace limn {

// Returns Limn's folder in the user's cache, which may not exist yet; an empty text if the
// environment names no cache.
inline std::string user_cache_folder() {
  for (const auto& [variable, folder] :
       {std::pair("XDG_CACHE_HOME", "/limn"), {"HOME", "/.cache/limn"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value == '/') {
      return std::string(value) + folder;
    }
  }
  return "";
}

}  // namespace limn
