#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <climits>

#include "object/decompressor.h"

namespace limn::object {
namespace {

class ZlibDecompressor final : public Decompressor {
 public:
  ZlibDecompressor(Bytes input, std::span<uint8_t> output) : input_(input), output_(output) {}

  bool start(Arena& arena) {
    stream_.opaque = &arena;
    stream_.zalloc = [](void* opaque, uInt count, uInt size) {
      return static_cast<Arena*>(opaque)->allocate(size_t{count} * size);
    };
    stream_.zfree = [](void*, void*) {};
    constexpr int takes_gzip_too = 32;
    return inflateInit2(&stream_, MAX_WBITS + takes_gzip_too) == Z_OK;
  }

  Expected<Progress> advance(uint64_t amount) override {
    stream_.next_in = input_.data() + progress_.consumed;
    stream_.avail_in = std::min<uint64_t>(input_.size() - progress_.consumed, UINT_MAX);
    stream_.next_out = output_.data() + progress_.produced;
    stream_.avail_out = std::min(output_.size() - progress_.produced, amount);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      return fail("corrupt zlib data: ", stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    progress_.consumed = stream_.next_in - input_.data();
    progress_.produced = stream_.next_out - output_.data();
    progress_.finished = status == Z_STREAM_END;
    return progress_;
  }

 private:
  Bytes input_;
  std::span<uint8_t> output_;
  Progress progress_;
  z_stream stream_{};
};

}  // namespace

Decompressor* start_zlib(Arena& arena, Bytes input, std::span<uint8_t> output) {
  auto* decompressor = arena.make<ZlibDecompressor>(input, output);
  return decompressor != nullptr && decompressor->start(arena) ? decompressor : nullptr;
}

}  // namespace limn::object
