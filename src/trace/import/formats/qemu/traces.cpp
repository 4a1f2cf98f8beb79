#include "trace/import/formats/qemu/traces.h"

#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

constexpr size_t most_bytes_remembered = 8 << 20;

}  // namespace

std::optional<QemuTrace> parse_qemu_trace(std::string_view line) {
  const auto cpu = take_prefix(line, qemu_trace_mark) ? take_decimal(line) : std::nullopt;
  if (!cpu || *cpu >= max_log_cpus || !take_prefix(line, ": ")) {
    return std::nullopt;
  }
  take_word(line);
  const auto pc = take_hex_after(line, " [") ? take_hex_after(line, "/") : std::nullopt;
  if (!pc || (!take_hex_after(line, "/0x") && !take_hex_after(line, "/"))) {
    return std::nullopt;
  }
  const std::optional<uint64_t> cflags = take_hex_after(line, "/");
  if (!take_prefix(line, "]")) {
    return std::nullopt;
  }
  take_blanks(line);
  return QemuTrace{.cpu = static_cast<uint32_t>(*cpu), .pc = *pc, .cflags = cflags, .symbol = line};
}

const QemuTrace* QemuTraces::take(std::string_view line) {
  const auto found = seen_.find(line);
  Seen* seen = found != seen_.end() ? &found->second : remember(line);
  if (seen == nullptr) {
    return nullptr;
  }
  if (latest_ != nullptr && latest_->followers[0] != seen) {
    latest_->followers = {seen, latest_->followers[0]};
  }
  latest_ = seen;
  return &seen->trace;
}

QemuTraces::Seen* QemuTraces::remember(std::string_view line) {
  std::optional<QemuTrace> trace = parse_qemu_trace(line);
  if (!trace) {
    return nullptr;
  }
  seen_size_ += line.size();
  if (seen_size_ > most_bytes_remembered) {
    seen_.clear();
    seen_size_ = line.size();
    latest_ = nullptr;
  }
  trace->symbol = *symbols_.emplace(trace->symbol).first;
  auto& [text, seen] = *seen_.emplace(line, Seen{.trace = *trace}).first;
  seen.line = text;
  return &seen;
}

}  // namespace limn::trace
