#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "trace/import/log_import.h"

namespace limn::trace {

constexpr std::string_view qemu_trace_mark = "Trace ";

// `Trace CPU: HOST [BASE/PC/FLAGS/CFLAGS] SYMBOL`
struct QemuTrace {
  uint32_t cpu = 0;
  Address pc = 0;
  std::optional<uint64_t> cflags;  // Old versions lack them.
  std::string_view symbol;
  mutable std::optional<Exits> exits;  // The importer keeps its answer here.
};

std::optional<QemuTrace> parse_qemu_trace(std::string_view line);

// Reads `Trace` lines. An instruction has the same line each time that it runs, and is mostly
// followed by one of the last two that followed it; so one comparison takes the place of finding a
// line's end and parsing it. A trace lasts until the next call, and its symbol as long as this
// does.
class QemuTraces {
 public:
  // Takes the next line if it is a likely one.
  const QemuTrace* take_expected(LogLines& lines) {
    if (latest_ == nullptr) {
      return nullptr;
    }
    for (Seen* follower : latest_->followers) {
      if (follower != nullptr && lines.pass(follower->line)) {
        latest_ = follower;
        __builtin_prefetch(follower->followers[0]);
        return &follower->trace;
      }
    }
    return nullptr;
  }

  // Returns null if the line is not a `Trace` line.
  const QemuTrace* take(std::string_view line);

 private:
  struct Seen {
    std::string_view line;
    std::array<Seen*, 2> followers{};
    QemuTrace trace;
  };

  Seen* remember(std::string_view line);

  TextMap<Seen> seen_;
  size_t seen_size_ = 0;
  Seen* latest_ = nullptr;
  std::unordered_set<std::string> symbols_;
};

}  // namespace limn::trace
