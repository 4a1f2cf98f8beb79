#include <cerrno>

#include "debug/descriptor_sink.h"
#include "debug/native.h"
#include "debug/side_stack.h"
#include "debug/trace_text.h"

namespace limn::debug {

void Backtrace::print(int descriptor, const TraceOptions& options) const noexcept {
  const int saved_errno = errno;
  const NoSignals no_signals;
  on_side_stack([&] {
    const Trace trace = Trace::of(raw_);
    std::array<Site, capacity + 1> storage;
    Sites sites(trace, storage, options.full);
    Arena arena;
    ArenaSymbols symbols(arena, trace.images);
    sites.resolve([&](Address address) { return symbols.find(address); });
    std::array<char, size_t{32} << 10> buffer;
    DescriptorSink out(descriptor, buffer);
    write_frames(out, sites, options);
    out.flush();
  });
  errno = saved_errno;
}

}  // namespace limn::debug
