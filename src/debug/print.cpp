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
    Arena arena;
    ArenaSymbols symbols(arena);
    std::array<char, size_t{32} << 10> buffer;
    DescriptorSink out(descriptor, buffer);
    write_without_heap(out, Trace::of(raw_), symbols, options);
    out.flush();
  });
  errno = saved_errno;
}

}  // namespace limn::debug
