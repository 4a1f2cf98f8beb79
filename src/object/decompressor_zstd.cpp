// For ZSTD_createDCtx_advanced, the only way to keep zstd off the heap.
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include <algorithm>

#include "object/decompressor.h"

namespace limn::object {
namespace {

class ZstdDecompressor final : public Decompressor {
 public:
  ZstdDecompressor(ZSTD_DCtx* context, Bytes input, std::span<uint8_t> output)
      : context_(context), input_(input), output_(output) {}

  Expected<Progress> advance(uint64_t amount) override {
    ZSTD_inBuffer in{.src = input_.data(), .size = input_.size(), .pos = progress_.consumed};
    ZSTD_outBuffer out{.dst = output_.data(),
                       .size = std::min(output_.size(), progress_.produced + amount),
                       .pos = progress_.produced};
    const size_t status = ZSTD_decompressStream(context_, &out, &in);
    if (ZSTD_isError(status) != 0) {
      return fail("corrupt zstd data: ", ZSTD_getErrorName(status));
    }
    // A status of 0 ends a frame, and lld writes many frames into one section.
    const bool finished = status == 0 && (in.pos == in.size || out.pos == output_.size());
    progress_ = {.consumed = in.pos, .produced = out.pos, .finished = finished};
    return progress_;
  }

 private:
  ZSTD_DCtx* context_;
  Bytes input_;
  std::span<uint8_t> output_;
  Progress progress_;
};

}  // namespace

Decompressor* start_zstd(Arena& arena, Bytes input, std::span<uint8_t> output) {
  const ZSTD_customMem memory{
      .customAlloc = [](void* from,
                        size_t size) { return static_cast<Arena*>(from)->allocate(size); },
      .customFree = [](void*, void*) {},
      .opaque = &arena};
  ZSTD_DCtx* context = ZSTD_createDCtx_advanced(memory);
  return context == nullptr ? nullptr : arena.make<ZstdDecompressor>(context, input, output);
}

}  // namespace limn::object
