#include "symbolize/process/kernel_files.h"

#include <algorithm>
#include <filesystem>

#include "base/core/path.h"
#include "symbolize/process/backtrace_line.h"

namespace limn::symbolize {

std::string kernel_module_name(std::string_view path) {
  std::string_view name = base_name(path);
  for (const std::string_view ending : {".limnidx", ".xz", ".zst", ".gz", ".debug"}) {
    name.remove_suffix(name.ends_with(ending) ? ending.size() : 0);
  }
  if (name == kernel_image_name || name.starts_with("vmlinux-")) {
    return std::string(kernel_image_name);
  }
  std::string module(name.ends_with(".ko") ? name.substr(0, name.rfind('.')) : "");
  std::ranges::replace(module, '-', '_');
  return module;
}

std::multimap<std::string, std::string> list_kernel_files(std::span<const std::string> folders) {
  namespace fs = std::filesystem;
  std::multimap<std::string, std::string> files;
  for (const std::string& folder : folders) {
    std::error_code error;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                           error);
    for (; !error && entry != fs::end(entry); entry.increment(error)) {
      const std::string path = entry->path().string();
      if (std::string name = kernel_module_name(path); !name.empty()) {
        files.emplace(std::move(name), path);
      }
    }
  }
  return files;
}

}  // namespace limn::symbolize
