#include "symbolize/process/build_id_search.h"

#include <fmt/format.h>

#include <charconv>

#include "base/host/stream_input.h"
#include "symbolize/index/places.h"

namespace limn::symbolize {
namespace {

const Session* open_if_same_build(BinaryCache& binaries, std::string_view path,
                                  const std::string& build_id) {
  const auto binary = binaries.try_open(path);
  const auto& report = binaries.options().session.on_report;
  if (!binary && report && is_there(path)) {
    report(Severity::warning, binary.error().message);
  }
  return binary && (build_id.empty() || build_id_of(**binary) == build_id) ? *binary : nullptr;
}

std::vector<uint8_t> bytes_of_build_id(const std::string& build_id) {
  std::vector<uint8_t> bytes(build_id.size() / 2);
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::from_chars(&build_id[2 * i], &build_id[(2 * i) + 2], bytes[i], 16);
  }
  return bytes;
}

const Session* open_index_of_build(BinaryCache& binaries, const std::string& build_id) {
  const std::vector<std::string>& given = binaries.options().session.debug_folders;
  std::vector<std::string_view> folders(given.begin(), given.end());
  folders.push_back(object::system_debug_folder);
  return find_among(binaries, build_id,
                    index::list_places("", bytes_of_build_id(build_id), folders));
}

// Returns null if no server has the build, or none is to be asked.
const Session* fetch_build(BinaryCache& binaries, const std::string& build_id) {
  const std::vector<uint8_t> bytes = bytes_of_build_id(build_id);
  object::Fetcher* fetcher = fetcher_for(binaries.options());
  if (fetcher == nullptr || bytes.empty()) {
    return nullptr;
  }
  const Expected<system::Path> path = fetcher->fetch_debug_file(bytes);
  return path ? open_if_same_build(binaries, path->c_str(), build_id) : nullptr;
}

void add_debug_file_paths(const BinaryOptions& options, const std::string& build_id,
                          std::vector<std::string>& paths) {
  const std::string name =
      fmt::format("/.build-id/{}/{}.debug", build_id.substr(0, 2), build_id.substr(2));
  for (const std::string& folder : options.session.debug_folders) {
    paths.push_back(folder + name);
  }
  paths.push_back(std::string(object::system_debug_folder) + name);
}

}  // namespace

bool is_build_id(std::string_view text) {
  return !text.empty() && text.size() % 2 == 0 &&
         text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

std::string build_id_of(const Session& binary) {
  return Failure::of(HexBytes{binary.module().program().build_id}).c_str();
}

// A stripped file is a late choice, since it may be the very one that wrote a backtrace.
const Session* find_among(BinaryCache& binaries, const std::string& build_id,
                          std::span<const std::string> paths) {
  const Session* best = nullptr;
  for (const std::string& path : paths) {
    const Session* binary = open_if_same_build(binaries, path, build_id);
    if (binary == nullptr) {
      continue;
    }
    const Module& module = binary->module();
    if (module.has_debug_info() && (module.source() == nullptr || module.source()->is_whole())) {
      return binary;
    }
    if (best == nullptr || (module.has_debug_info() && !best->module().has_debug_info())) {
      best = binary;
    }
  }
  return best;
}

const Session* find_build(BinaryCache& binaries, const std::string& build_id,
                          std::vector<std::string> paths) {
  if (build_id.size() > 2) {
    add_debug_file_paths(binaries.options(), build_id, paths);
  }
  // A stripped file has found any index that fits it by itself.
  const Session* found = find_among(binaries, build_id, paths);
  found = found != nullptr ? found : open_index_of_build(binaries, build_id);
  return found != nullptr ? found : fetch_build(binaries, build_id);
}

}  // namespace limn::symbolize
