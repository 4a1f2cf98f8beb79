#include "base/loaded_module.h"

#include <dlfcn.h>

#include "base/input_error.h"
#include "base/path.h"
#include "base/system.h"

namespace limn {

void* find_in_module(const std::string& module, const char* symbol, std::string_view package) {
  const system::Path program = system::real_path("/proc/self/exe");
  const std::string path = std::string(folder_of(program.view())) + LIMN_MODULE_FOLDER "/" + module;
  void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* function = handle != nullptr ? dlsym(handle, symbol) : nullptr;
  if (function == nullptr) {
    throw InputError(std::string("a part of Limn is missing (") + dlerror() + "); install " +
                     std::string(package) + " and build Limn again");
  }
  return function;
}

}  // namespace limn
