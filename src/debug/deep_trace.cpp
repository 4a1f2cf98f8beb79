#include "debug/deep_trace.h"

namespace limn::debug {
namespace {

// More than a stack of 1 GiB holds; a corrupt signal frame can make a cycle.
constexpr uint64_t most_frames = 100'000'000;
constexpr size_t longest_cycle = 32;
constexpr size_t cycles_kept = 3;

// The length of the cycle that `addresses` end with; 0 if there is none.
size_t cycle_at_end(std::span<const Address> addresses) {
  const std::span<const Address> last = addresses.last(cycles_kept * longest_cycle);
  for (size_t length = 1; length <= longest_cycle; ++length) {
    if (std::ranges::equal(last.subspan(length), last.first(last.size() - length))) {
      return length;
    }
  }
  return 0;
}

}  // namespace

void DeepTrace::walk(const cpu::Frame& start) {
  walk_at(start, /*is_thorough=*/false);
  if (lacked_register_) {
    *this = {};
    walk_at(start, /*is_thorough=*/true);
  }
}

// It takes a frame at a time, so that the members are right wherever it is broken off.
void DeepTrace::walk_at(const cpu::Frame& start, bool is_thorough) {
  cpu::Frame frame = start;
  Walker walker(frame, is_thorough ? Pace::thorough : Pace::wary);
  while (walker.ending() == Ending::too_deep && omitted_ < most_frames) {
    if (count_ == capacity) {
      std::ranges::copy(std::span(addresses_).last(tail_size), &addresses_[head_size]);
      count_ -= tail_size;
      omitted_ += tail_size;
    }
    count_ += walker.walk({&addresses_[count_], 1});
    images_ = walker.images();
  }
  ending_ = walker.ending();
  lacked_register_ = walker.lacked_register();
}

void DeepTrace::drop_repeats(Trace& trace) {
  const std::span<const Address> head = std::span(addresses_).first(head_size);
  const size_t length = cycle_at_end(head);
  if (length == 0) {
    return;
  }
  size_t start = head_size - length;
  while (start > 0 && head[start - 1] == head[start - 1 + length]) {
    --start;
  }
  const std::span<const Address> cycle = head.last(length);
  size_t resume = head_size;
  while (resume + length + 1 < count_ &&
         std::ranges::find(cycle, addresses_[resume + length]) != cycle.end()) {
    ++resume;
  }
  trace.gap = start + (cycles_kept * length);
  trace.omitted += resume - trace.gap;
  std::copy(&addresses_[resume], addresses_.data() + count_, &addresses_[trace.gap]);
  trace.addresses = trace.addresses.first(count_ - (resume - trace.gap));
}

Trace DeepTrace::finish(size_t own_count) {
  Trace trace{.addresses = {addresses_.data(), count_},
              .own_count = std::min(own_count, count_),
              .ending = ending_,
              .images = images_,
              .gap = head_size,
              .omitted = omitted_};
  if (omitted_ != 0) {
    drop_repeats(trace);
  }
  return trace;
}

}  // namespace limn::debug
