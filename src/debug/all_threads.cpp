#include <cerrno>

#include "base/host/string_sink.h"
#include "debug/descriptor_sink.h"
#include "debug/native.h"
#include "debug/side_stack.h"
#include "debug/thread.h"
#include "debug/thread_stacks.h"
#include "debug/trace_text.h"

namespace limn::debug {
namespace {

// The caller comes first. Returns whether all threads are there.
bool gather_threads(const limn_backtrace& own, std::chrono::milliseconds time_limit,
                    ArenaList<ThreadStack>& threads) {
  const ThreadInfo self = ThreadInfo::of_this_thread();
  threads.push_back(
      {.id = self.thread, .name = self.name, .state = ThreadState::answered, .trace = own});
  constexpr std::chrono::milliseconds longest = std::chrono::days(1);  // No deadline may overflow.
  return ask_other_threads({.time_limit = std::min(time_limit, longest)}, threads);
}

void write_threads(Sink& out, std::span<const ThreadStack> threads, bool is_complete,
                   const TraceOptions& options, FunctionRef<void(const limn_backtrace&)> write) {
  Arena arena;
  for (const ThreadGroup group : group_threads(threads, arena)) {
    write_thread_heading(out, group, Palette(options.color));
    write(group.front()->trace);
  }
  if (!is_complete || arena.exhausted()) {
    write_unlisted_threads(out);
  }
}

[[gnu::noinline]] void print_threads(std::span<const ThreadStack> threads, bool is_complete,
                                     int descriptor, const TraceOptions& options) {
  std::array<char, size_t{32} << 10> buffer;
  DescriptorSink out(descriptor, buffer);
  Arena arena;
  ArenaSymbols symbols(arena);
  write_threads(out, threads, is_complete, options, [&](const limn_backtrace& raw) {
    write_without_heap(out, Trace::of(raw), symbols, options);
  });
  out.flush();
}

}  // namespace

AllThreads::AllThreads(const Backtrace& own, std::chrono::milliseconds time_limit) {
  Arena arena;
  ArenaList<ThreadStack> threads(arena);
  complete_ = gather_threads(own.raw_, time_limit, threads);
  threads_.reserve(threads.size());
  for (const ThreadStack& thread : threads) {
    threads_.push_back({.id = thread.id,
                        .name = std::string(thread.name.view()),
                        .state = thread.state,
                        .trace = Backtrace(thread.trace)});
  }
}

std::string AllThreads::to_string(const TraceOptions& options) const {
  std::vector<ThreadStack> threads;
  threads.reserve(threads_.size());
  for (const ThreadTrace& thread : threads_) {
    threads.push_back({.id = thread.id,
                       .name = FixedString<64>::of(std::string_view(thread.name)),
                       .state = thread.state,
                       .trace = thread.trace.raw_});
  }
  StringSink out;
  write_threads(out, threads, complete_, options,
                [&](const limn_backtrace& raw) { out += Backtrace(raw).to_string(options); });
  return std::move(out.text);
}

void detail::print_all_threads(const limn_backtrace& own, int descriptor,
                               const TraceOptions& options) noexcept {
  const int saved_errno = errno;
  const NoSignals no_signals;
  on_side_stack([&] {
    Arena arena;
    ArenaList<ThreadStack> threads(arena);
    const bool is_complete = gather_threads(own, default_thread_time_limit, threads);
    print_threads(threads.items(), is_complete, descriptor, options);
  });
  errno = saved_errno;
}

}  // namespace limn::debug
