#include "symbolize/index/places.h"

#include "base/core/path.h"
#include "base/host/user_cache.h"
#include "object/debug_file.h"
#include "symbolize/index/format.h"

namespace limn::symbolize::index {

std::string cache_folder() {
  const std::string cache = user_cache_folder();
  return cache.empty() ? "" : cache + "/index";
}

std::string path_within(std::string_view folder, Bytes build_id) {
  return object::path_by_build_id(folder, build_id, file_suffix).c_str();
}

std::string path_by_name(std::string_view folder, std::string_view binary) {
  return std::string(folder).append("/").append(base_name(binary)).append(file_suffix);
}

std::vector<std::string> list_places(std::string_view binary, Bytes build_id,
                                     std::span<const std::string_view> debug_folders) {
  std::vector<std::string> paths;
  if (build_id.size() < 2) {
    return paths;
  }
  if (!binary.empty()) {
    paths.push_back(std::string(binary).append(file_suffix));
  }
  for (const std::string_view folder : debug_folders) {
    paths.push_back(path_within(folder, build_id));
    if (!binary.empty()) {
      paths.push_back(path_by_name(folder, binary));
    }
  }
  if (const std::string cache = cache_folder(); !cache.empty()) {
    paths.push_back(path_within(cache, build_id));
  }
  return paths;
}

}  // namespace limn::symbolize::index
