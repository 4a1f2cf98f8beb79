#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <climits>

#include "object/decompressor.h"

namespace limn::object {
namespace {

class IsalDecompressor final : public Decompressor {
 public:
  IsalDecompressor(Bytes input, std::span<uint8_t> output) : input_(input), output_(output) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_ZLIB;
  }

  Expected<Progress> advance(uint64_t amount) override {
    state_.next_in = const_cast<uint8_t*>(input_.data()) + progress_.consumed;
    state_.avail_in = std::min<uint64_t>(input_.size() - progress_.consumed, UINT_MAX);
    state_.next_out = output_.data() + progress_.produced;
    state_.avail_out = std::min(output_.size() - progress_.produced, amount);
    const int status = isal_inflate(&state_);
    if (status != ISAL_DECOMP_OK) {
      return fail("corrupt zlib data: ",
                  status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum" : "it cannot be decoded");
    }
    progress_.consumed = state_.next_in - input_.data();
    progress_.produced = state_.next_out - output_.data();
    progress_.finished = state_.block_state == ISAL_BLOCK_FINISH;
    return progress_;
  }

  // The state has its own copy of the output that later matches can refer to.
  Decompressor* copy(Arena& arena) const override { return arena.make<IsalDecompressor>(*this); }

 private:
  Bytes input_;
  std::span<uint8_t> output_;
  Progress progress_;
  inflate_state state_;
};

}  // namespace

Decompressor* start_isal(Arena& arena, Bytes input, std::span<uint8_t> output) {
  return arena.make<IsalDecompressor>(input, output);
}

}  // namespace limn::object
