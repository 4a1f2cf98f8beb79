#include "object/releasable_blocks.h"

#include <algorithm>

#include "base/core/system.h"

namespace limn::object {

ReleasableBlocks::ReleasableBlocks(Arena& arena, Bytes contents)
    : arena_(&arena),
      contents_(contents),
      blocks_(arena.make_array<Block>(align_up(contents.size(), block_size) / block_size)) {}

Bytes ReleasableBlocks::bytes_of(size_t index) const {
  const Bytes rest = contents_.subspan(index * block_size);
  return rest.first(std::min<uint64_t>(rest.size(), block_size));
}

void ReleasableBlocks::note_progress(const Decompressor& decompressor, uint64_t produced) {
  if (produced % block_size == 0 && produced / block_size < blocks_.size()) {
    blocks_[produced / block_size].start = decompressor.copy(*arena_);
  }
}

void ReleasableBlocks::release_before(uint64_t end) {
  const uint64_t count = end < contents_.size() ? end / block_size : blocks_.size();
  for (; passed_ < std::min<uint64_t>(count, blocks_.size()); ++passed_) {
    if (blocks_[passed_].start != nullptr) {
      blocks_[passed_].is_released.store(true, std::memory_order_release);
      system::discard_pages(bytes_of(passed_));
    }
  }
}

// These bytes have been decompressed before, so this fails only if memory has run out or the file
// has been overwritten. The owner checks for both, and readers take the zeros for damage.
void ReleasableBlocks::fill(size_t index) {
  const Locked locked(lock_);
  Block& block = blocks_[index];
  if (block.is_released.load(std::memory_order_relaxed)) {
    system::provide_pages(bytes_of(index));
    if (Decompressor* decompressor = block.start->copy(*arena_)) {
      [[maybe_unused]] const auto progress = decompressor->advance(block_size);
    }
    block.is_released.store(false, std::memory_order_release);
  }
}

}  // namespace limn::object
