#include "rundir/hash.h"

// The whole library comes from its header, so that the commands have nothing more to load.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <filesystem>
#include <fstream>
#include <vector>

#include "base/text.h"

namespace limn::rundir {
namespace {

std::string digits_of(XXH64_hash_t hash) {
  return to_hex(hash, 16).substr(2);
}

}  // namespace

uint64_t hash_bytes(Bytes bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::string hash_text(std::string_view text) {
  return digits_of(hash_bytes(as_bytes(text)));
}

// Reading, not mapping, keeps a large image out of this process's memory.
std::string hash_file(const std::string& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    return "";
  }
  std::ifstream file(path, std::ios::binary);
  std::vector<char> piece(size_t{64} << 10);
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  while (file) {
    file.read(piece.data(), std::ssize(piece));
    XXH3_64bits_update(&state, piece.data(), file.gcount());
  }
  return file.eof() ? digits_of(XXH3_64bits_digest(&state)) : "";
}

}  // namespace limn::rundir
