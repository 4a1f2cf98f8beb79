#include <clang/Basic/Version.inc>

#include "shared/host.h"

namespace {

// A plugin registers itself as it is loaded.
[[gnu::constructor]] void load() {
  const std::string host = limn::summary::clang_version_of_host();
  if (host.find("clang version " CLANG_VERSION_MAJOR_STRING ".") == std::string::npos) {
    limn::summary::refuse_host("Clang " CLANG_VERSION_MAJOR_STRING,
                               host.empty() ? "not Clang" : host);
  }
  limn::summary::load_beside(reinterpret_cast<void*>(load), "summarizer.so");
}

}  // namespace
