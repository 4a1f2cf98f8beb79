#include "debug/linux/thread_status.h"

#include <sys/syscall.h>

#include <algorithm>
#include <charconv>

#include "debug/linux/cpu.h"
#include "debug/linux/own_memory.h"
#include "debug/linux/proc_file.h"
#include "debug/thread.h"

namespace limn::debug {
namespace {

constexpr const char* task_folder = "/proc/self/task";

bool search_task_file(int thread, std::string_view name, FunctionRef<bool(std::string_view)> take) {
  return search_lines(FixedString<64>::of(task_folder, "/", thread, "/", name).c_str(), take);
}

// The number that `text` starts with, or 0.
uint64_t leading_number(std::string_view text, int base) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

bool has_signal(uint64_t mask, int signal) {
  return (mask >> (signal - 1) & 1) != 0;
}

// While a thread waits for signals, its status does not show them as blocked. The file `syscall`
// has the number of the call that it sleeps in, then the arguments, of which the first is their
// set.
// A process that has changed its user cannot read that, but only the name of where the thread
// sleeps.
bool waits_for_signal(int thread, int signal) {
  const auto start = FixedString<24>::of(SYS_rt_sigtimedwait, " 0x");
  Address set = 0;
  const bool can_read = search_task_file(thread, "syscall", [&](std::string_view line) {
    set = line.starts_with(start.view()) ? leading_number(line.substr(start.view().size()), 16) : 0;
    return true;
  });
  if (!can_read) {
    bool waits_for_any = false;
    search_task_file(thread, "wchan", [&](std::string_view name) {
      waits_for_any = name.contains("sigtimedwait");
      return true;
    });
    return waits_for_any;
  }
  return set != 0 && is_readable(set) && has_signal(cpu::load<uint64_t>(set), signal);
}

}  // namespace

bool list_other_threads(ArenaList<ThreadStack>& threads) {
  const size_t start = threads.size();
  const int self = this_thread();
  bool has_self = false;
  system::list_folder(task_folder, [&](std::string_view name) {
    const int id = static_cast<int>(leading_number(name, 10));
    has_self = has_self || id == self;
    if (id != 0 && id != self) {
      threads.push_back({.id = id});
    }
  });
  const std::span others = threads.items().subspan(start);
  std::ranges::sort(others, {}, &ThreadStack::id);
  for (ThreadStack& thread : others) {
    search_task_file(thread.id, "comm", [&](std::string_view line) {
      thread.name.append(line);
      return true;
    });
  }
  // The caller is missing where /proc is, or where that is of another PID namespace.
  return has_self && !threads.arena().exhausted();
}

Reception reception_of(int thread, int signal) {
  constexpr std::string_view mask_key = "SigBlk:\t";
  // The first thread stays listed after its end.
  bool has_ended = !is_thread_alive(thread);
  bool is_blocked = false;
  search_task_file(thread, "status", [&](std::string_view line) {
    has_ended = has_ended || line.starts_with("State:\tZ");
    is_blocked = line.starts_with(mask_key) &&
                 has_signal(leading_number(line.substr(mask_key.size()), 16), signal);
    return line.starts_with(mask_key);
  });
  if (has_ended) {
    return Reception::ended;
  }
  return is_blocked || waits_for_signal(thread, signal) ? Reception::blocked : Reception::open;
}

}  // namespace limn::debug
