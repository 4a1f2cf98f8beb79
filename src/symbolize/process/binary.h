#pragma once

#include <memory>
#include <string>

#include "symbolize/session.h"

namespace limn::symbolize {

struct BinaryOptions {
  Session::Options session = {.takes_index = true, .cxx_demangler = demangle_with_llvm};
  std::string default_arch;            // This is used only for a file that has several.
  bool ignores_needless_arch = false;  // If set, `FILE:ARCH` may name a file that is not Mach-O.
  bool avoids_servers = false;         // If set, DEBUGINFOD_URLS is ignored.
  bool shows_downloads = false;        // If set, libdebuginfod draws progress on standard error.
};

// Returns the source of debug files from servers, or null if no server is to be asked.
object::Fetcher* fetcher_for(const BinaryOptions& options);

// Opens the binary that a user named as `FILE` or `FILE:ARCH`, with the fastest decompressor and
// with the debuginfod servers, and starts reading ahead. `on_report` gets nothing after the first
// error, since later faults only follow from that one. Throws `Error`.
std::unique_ptr<Session> open_binary(const std::string& name, const BinaryOptions& options);

}  // namespace limn::symbolize
