#include "symbolize/process/backtrace_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/core/path.h"
#include "base/host/error.h"
#include "base/host/text.h"
#include "symbolize/index/places.h"
#include "symbolize/process/build_id_search.h"
#include "symbolize/process/kernel_files.h"

namespace limn::symbolize {

BacktraceFiles::BacktraceFiles(std::span<const std::string> names, std::string root,
                               BinaryCache& binaries)
    : names_(names.begin(), names.end()), root_(std::move(root)), binaries_(binaries) {
  for (const std::string& name : names_) {
    binaries_.open(name);
  }
}

// `app.debug` may be the module `app`, but `apple` is not.
bool BacktraceFiles::Wanted::has_the_name_of(std::string_view path) const {
  if (is_kernel) {
    return kernel_module_name(path) == module;
  }
  const std::string own = std::string(base_name(module)) + '.';
  return !module.empty() && (std::string(base_name(path)) + '.').starts_with(own);
}

std::vector<std::string> BacktraceFiles::named_paths(const Wanted& wanted) const {
  std::vector<std::string> paths;
  std::ranges::copy_if(names_, std::back_inserter(paths), [&](const std::string& name) {
    return !wanted.build_id.empty() || wanted.has_the_name_of(name);
  });
  return paths;
}

std::vector<std::string> BacktraceFiles::kernel_paths(const std::string& module) {
  if (!kernel_files_) {
    kernel_files_ = list_kernel_files(binaries_.options().session.debug_folders);
  }
  std::vector<std::string> paths;
  for (auto [file, end] = kernel_files_->equal_range(module); file != end; ++file) {
    paths.push_back(file->second);
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> BacktraceFiles::index_paths(std::string_view module) const {
  std::vector<std::string> paths = binaries_.options().session.debug_folders;
  for (std::string& path : paths) {
    path = index::path_by_name(path, module);
  }
  return paths;
}

// Returns the named file that a frame with no module can mean, if only one can be meant. Neither a
// kernel nor a static program starts at address 0.
std::vector<std::string> BacktraceFiles::only_program() const {
  std::vector<std::string> paths;
  std::ranges::copy_if(names_, std::back_inserter(paths), [&](const std::string& name) {
    const object::ObjectFile& file = binaries_.open(name).module().program();
    return !file.is_relocatable && file.image_base() != 0;
  });
  paths.resize(paths.size() == 1 ? 1 : 0);
  return paths;
}

bool BacktraceFiles::are_one_build(std::span<const std::string> paths) const {
  std::set<std::string> build_ids;
  for (const std::string& path : paths) {
    if (const auto binary = binaries_.try_open(path)) {
      build_ids.insert(build_id_of(**binary));
    }
  }
  return build_ids.size() <= 1;
}

Error BacktraceFiles::explain_absence(const Wanted& wanted) const {
  if (wanted.module.empty() && wanted.build_id.empty()) {
    return Error("the frame has no module; if it is of a static program, name that program alone");
  }
  const auto other = std::ranges::find_if(
      names_, [&](const std::string& name) { return wanted.has_the_name_of(name); });
  return {
      error_code::no_such_build,
      fmt::format("no file of {} was found with {}{}; name its unstripped build or its debug file",
                  base_name(wanted.module),
                  wanted.build_id.empty() ? "that name" : "the build id " + wanted.build_id,
                  other != names_.end() ? fmt::format(" ({} is another build)", *other) : "")};
}

BacktraceFiles::Found BacktraceFiles::search(const Wanted& wanted) {
  std::vector<std::string> paths = named_paths(wanted);
  if (wanted.is_kernel && (paths.empty() || !wanted.build_id.empty())) {
    std::ranges::move(kernel_paths(wanted.module), std::back_inserter(paths));
  }
  if (paths.empty() && wanted.module == (wanted.is_kernel ? kernel_image_name : "")) {
    paths = only_program();
  }
  if (wanted.build_id.empty() && !are_one_build(paths)) {
    return std::unexpected(
        Error(fmt::format("{} are different builds, and the log has no build id; name only one",
                          joined(paths, " and "))));
  }
  if (!wanted.is_kernel && !wanted.module.empty()) {
    paths.push_back(root_ + (root_.empty() || wanted.module.starts_with('/') ? "" : "/") +
                    wanted.module);
  }
  const Session* binary = find_build(binaries_, wanted.build_id, std::move(paths));
  if (binary == nullptr) {
    binary = find_among(binaries_, wanted.build_id, index_paths(wanted.module));
  }
  if (binary == nullptr) {
    return std::unexpected(explain_absence(wanted));
  }
  // A stripped kernel file that was named tells which build in the folders is meant.
  if (wanted.is_kernel && !binary->module().has_debug_info() && !build_id_of(*binary).empty()) {
    const Session* whole = find_among(binaries_, build_id_of(*binary), kernel_paths(wanted.module));
    return whole != nullptr && whole->module().has_debug_info() ? whole : binary;
  }
  return binary;
}

bool BacktraceFiles::is_chosen(const Session& binary) const {
  return !root_.empty() || std::ranges::any_of(names_, [&](const std::string& name) {
    return &binaries_.open(name) == &binary;
  });
}

const BacktraceFiles::Found& BacktraceFiles::find(const BacktraceLine& line) {
  const Wanted wanted{.module = std::string(line.module),
                      .build_id = lower_case(line.build_id),
                      .is_kernel = line.format == BacktraceLine::Format::kernel};
  auto known = found_.find(wanted);
  if (known == found_.end()) {
    known = found_.emplace(wanted, search(wanted)).first;
  }
  return known->second;
}

}  // namespace limn::symbolize
