#include "debug/native.h"
#include "limn/debug.h"

namespace limn::debug {
namespace {

// The walk starts in the function that this is inlined into. Returns whether it was good enough.
[[gnu::always_inline]] inline bool record(limn_backtrace& trace, Pace pace) {
  cpu::Frame frame;
  cpu::take_own_frame(frame);
  Walker walker(frame, pace);
  trace.detail_count = walker.walk(trace.detail_addresses);
  trace.detail_ending = static_cast<uint32_t>(walker.ending());
  trace.detail_images = walker.images().bits();
  return !walker.lacked_register();
}

}  // namespace
}  // namespace limn::debug

using limn::debug::Pace;
using limn::debug::Trace;

// It is one frame of every trace, even under link-time optimisation.
[[gnu::noinline]] void limn_detail_capture(limn_backtrace* trace) {
  if (!limn::debug::record(*trace, Pace::quick)) [[unlikely]] {
    limn::debug::record(*trace, Pace::thorough);
  }
}

const uint64_t* limn_backtrace_addresses(const limn_backtrace* trace, size_t* count) {
  const Trace view = Trace::of(*trace);
  *count = view.addresses.size() - view.own_count;
  return view.addresses.data() + view.own_count;
}

bool limn_backtrace_truncated(const limn_backtrace* trace) {
  return Trace::of(*trace).ending != limn::debug::Ending::complete;
}
