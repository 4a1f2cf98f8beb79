#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"
#include "base/core/sink.h"

// XXH3 in 16 hex digits, as `xxhsum -H3` gives it. It tells files apart; it is no signature.
namespace limn::rundir {

uint64_t hash_bytes(Bytes bytes);
std::string hash_text(std::string_view text);

// `file` is mapped. Its pages do not stay in this process's memory.
std::string hash_mapped_file(Bytes file);

// Passes on to `out` what `fill` writes, and returns its hash.
std::string hash_written(Sink& out, const std::function<void(Sink&)>& fill);

// Empty if the file cannot be read.
std::string hash_file(const std::string& path);

}  // namespace limn::rundir
