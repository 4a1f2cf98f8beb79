#pragma once

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

// A plugin that is loaded by another compiler than its own would crash it, or fail for want of some
// symbol. So users name a small loader, which needs nothing of the compiler and checks it first.
namespace limn::summary {

// Such as `Debian clang version 19.1.7`; empty if the process is not Clang.
inline std::string clang_version_of_host() {
  using Getter = std::string (*)();
  void* getter = dlsym(RTLD_DEFAULT, "_ZN5clang19getClangFullVersionB5cxx11Ev");
  return getter != nullptr ? reinterpret_cast<Getter>(getter)() : "";
}

[[noreturn]] inline void refuse_host(const std::string& built_for, const std::string& host) {
  std::fprintf(stderr,
               "limn: this plugin is for %s, but the compiler is %s; get the flags from `limn "
               "summary flags gcc|clang --compiler PATH`\n",
               built_for.c_str(), host.c_str());
  std::_Exit(EXIT_FAILURE);
}

// Loads the library of this name from the loader's folder, in which `anchor` is.
inline void* load_beside(void* anchor, const char* name) {
  Dl_info info{};
  dladdr(anchor, &info);
  std::string path = info.dli_fname;
  path.replace(path.rfind('/') + 1, std::string::npos, name);
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) {
    std::fprintf(stderr, "limn: cannot load the plugin: %s\n", dlerror());
    std::_Exit(EXIT_FAILURE);
  }
  return library;
}

}  // namespace limn::summary
