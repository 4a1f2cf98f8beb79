#include "base/host/installation.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "base/core/path.h"
#include "base/core/system.h"
#include "base/host/error.h"

namespace limn {

std::string installed_path(Installed where, std::string_view name) {
  constexpr std::array folders = {LIMN_LIB_FOLDER, LIMN_DATA_FOLDER};
  const system::Path program = system::real_path("/proc/self/exe");
  const std::filesystem::path programs = folder_of(program.view());
  return (programs / folders[static_cast<size_t>(where)] / name).lexically_normal();
}

std::string with_llvm_version(std::string_view pattern) {
  return fmt::format(fmt::runtime(pattern), LIMN_LLVM);
}

void refuse_missing_part(const std::string& cause, std::string_view package) {
  throw Error(fmt::format("a part of Limn is missing ({}); install {} and build Limn again", cause,
                          package));
}

void* find_in_module(const std::string& module, const char* symbol, std::string_view package) {
  const std::string path = installed_path(Installed::libraries, "limn/" + module);
  void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* function = handle != nullptr ? dlsym(handle, symbol) : nullptr;
  if (std::error_code error; function == nullptr && std::filesystem::exists(path, error)) {
    throw Error(
        fmt::format("a part of Limn cannot be loaded ({}); install {}", dlerror(), package));
  }
  if (function == nullptr) {
    refuse_missing_part(dlerror(), package);
  }
  return function;
}

}  // namespace limn
