#include "rundir/hash.h"

// The whole library comes from its header, so that the commands have nothing more to load.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "base/core/arena.h"
#include "base/core/system.h"
#include "base/host/text.h"

namespace limn::rundir {
namespace {

std::string digits_of(XXH64_hash_t hash) {
  return to_hex(hash, 16).substr(2);
}

class HashingSink final : public Sink {
 public:
  explicit HashingSink(Sink& out) : out_(out) { XXH3_64bits_reset(&state_); }

  void write(std::string_view text) override {
    XXH3_64bits_update(&state_, text.data(), text.size());
    out_.write(text);
  }

  std::string digits() const { return digits_of(XXH3_64bits_digest(&state_)); }

 private:
  XXH3_state_t state_{};
  Sink& out_;
};

}  // namespace

uint64_t hash_bytes(Bytes bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::string hash_text(std::string_view text) {
  return digits_of(hash_bytes(as_bytes(text)));
}

std::string hash_mapped_file(Bytes file) {
  constexpr size_t piece_size = size_t{1} << 20;
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  for (size_t offset = 0; offset < file.size(); offset += piece_size) {
    const Bytes piece = file.subspan(offset, std::min(piece_size, file.size() - offset));
    XXH3_64bits_update(&state, piece.data(), piece.size());
    system::evict_file_pages(piece);
  }
  return digits_of(XXH3_64bits_digest(&state));
}

std::string hash_written(Sink& out, const std::function<void(Sink&)>& fill) {
  HashingSink sink(out);
  fill(sink);
  return sink.digits();
}

std::string hash_file(const std::string& path) {
  Arena arena;
  const Expected<Bytes> file = arena.map_file(path.c_str());
  return file ? hash_mapped_file(*file) : "";
}

}  // namespace limn::rundir
