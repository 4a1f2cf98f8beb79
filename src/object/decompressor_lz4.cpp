#include <lz4.h>

#include <climits>

#include "object/decompressor.h"

namespace limn::object {
namespace {

// One bare block, which can only be decompressed whole.
class Lz4Decompressor final : public Decompressor {
 public:
  Lz4Decompressor(Bytes input, std::span<uint8_t> output) : input_(input), output_(output) {}

  Expected<Progress> advance(uint64_t /*amount*/) override {
    if (input_.size() > INT_MAX || output_.size() > INT_MAX) {
      return fail("an LZ4 block of more than 2 GiB");
    }
    const int size =
        LZ4_decompress_safe(as_text(input_).data(), reinterpret_cast<char*>(output_.data()),
                            static_cast<int>(input_.size()), static_cast<int>(output_.size()));
    if (size < 0) {
      return fail("corrupt LZ4 data");
    }
    return Progress{
        .consumed = input_.size(), .produced = static_cast<uint64_t>(size), .finished = true};
  }

 private:
  Bytes input_;
  std::span<uint8_t> output_;
};

}  // namespace

Decompressor* start_lz4(Arena& arena, Bytes input, std::span<uint8_t> output) {
  return arena.make<Lz4Decompressor>(input, output);
}

}  // namespace limn::object
