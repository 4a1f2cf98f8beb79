#include "shared/host.h"

namespace {

// A plugin registers itself as it is loaded.
[[gnu::constructor]] void load() {
  const std::string host = limn::summary::clang_version_of_host();
  if (host.find("clang version " LIMN_CLANG_VERSION ".") == std::string::npos) {
    limn::summary::refuse_host("Clang " LIMN_CLANG_VERSION, host.empty() ? "not Clang" : host);
  }
  limn::summary::load_beside(reinterpret_cast<void*>(load), "summarizer.so");
}

}  // namespace
