#pragma once

#include <algorithm>
#include <span>

#include "debug/image.h"
#include "limn/debug.h"

namespace limn::debug {

enum class Ending : uint8_t {
  complete,
  too_deep,
  no_rules,  // The last frame's code has no call-frame information.
  corrupt,
};

// How a stack is walked. Only Linux makes a difference between them.
enum class Pace : uint8_t {
  quick,     // From the caller's own frame, with shortcuts and what earlier walks found readable.
  wary,      // With shortcuts, but checking all memory.
  thorough,  // Checking all memory and keeping all registers.
};

// The addresses that a walk found, innermost first.
struct Trace {
  std::span<const Address> addresses;
  size_t own_count = 0;  // So many at the start are Limn's own, or no code at all.
  Ending ending = Ending::complete;
  ImageSet images;
  // A very deep stack loses its middle: `omitted` frames came before `addresses[gap]`.
  size_t gap = 0;
  uint64_t omitted = 0;

  // The first address is that of the capture itself, or 0 where the trace starts elsewhere.
  static Trace of(const limn_backtrace& raw) {
    const size_t count = std::min<size_t>(raw.detail_count, std::size(raw.detail_addresses));
    const size_t skipped = count != 0 && raw.detail_addresses[0] == 0 ? 1 : 0;
    return {.addresses = {raw.detail_addresses + skipped, count - skipped},
            .own_count = std::min<size_t>(count, 1) - skipped,
            .ending = static_cast<Ending>(raw.detail_ending),
            .images = ImageSet(raw.detail_images)};
  }

  // As many of the addresses after Limn's own as fit.
  limn_backtrace to_raw() const {
    const std::span<const Address> shown = addresses.subspan(own_count);
    const size_t count = std::min<size_t>(shown.size(), LIMN_BACKTRACE_CAPACITY);
    limn_backtrace raw{.detail_count = static_cast<uint32_t>(1 + count),
                       .detail_ending = static_cast<uint32_t>(ending),
                       .detail_images = images.bits()};
    std::ranges::copy(shown.first(count), raw.detail_addresses + 1);
    return raw;
  }
};

// Whether a walk has found that signal handlers return to the instruction after `address`.
bool is_signal_return(Address address);

}  // namespace limn::debug
