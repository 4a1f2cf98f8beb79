#include "debug/linux/trail.h"

#include "debug/linux/own_memory.h"

namespace limn::debug {
namespace {

constexpr unsigned trail_bits = 6;
constinit std::array<Trail, size_t{1} << trail_bits> trails;

}  // namespace

Trail::Lease::Lease() : trail_(&trails[place_of_key(thread_key(), trail_bits)]) {
  if (trail_->is_leased_.exchange(true, std::memory_order_acquire)) {
    trail_ = nullptr;
  }
}

Trail::Lease::~Lease() {
  if (trail_ != nullptr) {
    trail_->is_leased_.store(false, std::memory_order_release);
  }
}

size_t Trail::repeat(const Start& start, Address window_end, std::span<Address> out) const {
  if (frame_count_ == 0 || frame_count_ > out.size() || stack_end_ > window_end ||
      start.stack_pointer != start_.stack_pointer || start.resume != start_.resume) {
    return 0;
  }
  Address* next = out.data();
  *next++ = start.resume - 1;
  for (const Word& word : std::span(return_addresses_).first(frame_count_ - 1)) {
    const auto found = cpu::load<Address>(word.place);
    if (found != word.value) {
      return 0;
    }
    *next++ = cpu::without_signature(found) - 1;
  }
  for (const Word& word : std::span(frame_pointers_).first(pointer_count_)) {
    if ((word.place != 0 ? cpu::load<Address>(word.place) : start.frame_pointer) != word.value) {
      return 0;
    }
  }
  return frame_count_;
}

}  // namespace limn::debug
