#include <lzma.h>

#include <algorithm>

#include "object/decompressor.h"

namespace limn::object {
namespace {

// The strongest preset needs 65 MiB.
constexpr uint64_t memory_limit = uint64_t{256} << 20;

class XzDecompressor final : public Decompressor {
 public:
  XzDecompressor(Bytes input, std::span<uint8_t> output) : output_(output) {
    stream_.next_in = input.data();
    stream_.avail_in = input.size();
    stream_.next_out = output.data();
  }

  bool start(Arena& arena) {
    allocator_.opaque = &arena;
    allocator_.alloc = [](void* opaque, size_t count, size_t size) {
      return static_cast<Arena*>(opaque)->allocate(count * size);
    };
    allocator_.free = [](void*, void*) {};
    stream_.allocator = &allocator_;
    return lzma_stream_decoder(&stream_, memory_limit, 0) == LZMA_OK;
  }

  Expected<Progress> advance(uint64_t amount) override {
    stream_.avail_out = std::min(output_.size() - stream_.total_out, amount);
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    if (status != LZMA_OK && status != LZMA_STREAM_END) {
      return fail("corrupt xz data");
    }
    return Progress{.consumed = stream_.total_in,
                    .produced = stream_.total_out,
                    .finished = status == LZMA_STREAM_END};
  }

 private:
  std::span<uint8_t> output_;
  lzma_allocator allocator_{};
  lzma_stream stream_{};
};

}  // namespace

Decompressor* start_xz(Arena& arena, Bytes input, std::span<uint8_t> output) {
  auto* decompressor = arena.make<XzDecompressor>(input, output);
  return decompressor != nullptr && decompressor->start(arena) ? decompressor : nullptr;
}

}  // namespace limn::object
