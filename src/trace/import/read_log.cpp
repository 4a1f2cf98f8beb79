#include "trace/import/read_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/host/decoded_text.h"
#include "base/host/error.h"
#include "base/host/text.h"
#include "trace/import/formats/cerebras.h"
#include "trace/import/formats/cva6.h"
#include "trace/import/formats/execlog.h"
#include "trace/import/formats/gem5/gem5.h"
#include "trace/import/formats/ibex/ibex.h"
#include "trace/import/formats/jsonl.h"
#include "trace/import/formats/qemu/qemu.h"
#include "trace/import/formats/snitch/snitch.h"
#include "trace/import/formats/spike.h"
#include "trace/import/formats/tarmac/tarmac.h"
#include "trace/import/unpacking.h"

namespace limn::trace {
namespace {

struct Format {
  std::string_view name;
  bool (*is_its_line)(std::string_view line);
  void (*read)(LogImport& log);
};

constexpr std::array formats = {
    Format{"qemu", is_qemu_line, read_qemu_log},
    Format{"execlog", is_execlog_line, read_execlog_log},
    Format{"gem5", is_gem5_line, read_gem5_log},
    Format{"spike", is_spike_line, read_spike_log},
    Format{"tarmac", is_tarmac_line, read_tarmac_log},
    Format{"ibex", is_ibex_line, read_ibex_log},
    Format{"cv32e40p", is_cv32e40p_line, read_cv32e40p_log},
    Format{"cva6", is_cva6_line, read_cva6_log},
    Format{"snitch", is_snitch_line, read_snitch_log},
    Format{"cerebras", is_cerebras_line, read_cerebras_log},
    Format{"jsonl", is_jsonl_line, read_jsonl_log},
};

constexpr size_t most_bytes_searched = 64 << 20;

// Lines vote, since a program may print one that looks like another format's.
const Format* likeliest_format(std::string_view text) {
  constexpr int enough_votes = 32;
  std::array<int, formats.size()> votes{};
  while (!text.empty() && std::ranges::max(votes) < enough_votes) {
    const std::string_view line = take_line(text);
    for (size_t index = 0; index < formats.size(); ++index) {
      votes[index] += formats[index].is_its_line(line) ? 1 : 0;
    }
  }
  const auto* most = std::ranges::max_element(votes);
  return *most == 0 ? nullptr : &formats[most - votes.begin()];
}

// Returns false at the end.
bool skip_lines(LogLines& lines, size_t size) {
  for (const uint64_t end = lines.offset() + size; lines.offset() < end;) {
    const std::optional<std::string_view> line = lines.next();
    if (!line) {
      return false;
    }
    if (!line->empty()) {
      lines.skip();
    }
  }
  return true;
}

const Format& recognise(LogLines& lines, const std::string& path) {
  if (lines.peek(1).empty()) {
    throw Error(path, "it is empty");
  }
  while (lines.offset() < most_bytes_searched) {
    if (const Format* format = likeliest_format(lines.peek(max_line_size))) {
      return *format;
    }
    // Half is kept, for the lines that lead up to a first instruction.
    if (!skip_lines(lines, max_line_size / 2)) {
      break;
    }
  }
  throw Error(path, fmt::format("it is not an instruction log in a known format ({})",
                                joined(log_format_names(), ", ")));
}

const Format& format_called(std::string_view name, const std::string& path) {
  const auto* found = std::ranges::find(formats, name, &Format::name);
  if (found == formats.end()) {
    throw Error(path, fmt::format("there is no format '{}'; the formats are {}", printable(name),
                                  joined(log_format_names(), ", ")));
  }
  return *found;
}

LogSummary read_bytes(std::unique_ptr<ByteStream> bytes, const std::string& path,
                      std::string_view format_name, RecordSink& sink) {
  LogSummary summary;
  LogLines lines(decoded_stream(unpacked_stream(std::move(bytes), path, summary)), path, summary);
  lines.detect_line_ends();
  if (summary.is_cut && lines.peek(1).empty()) {
    throw Error(path, "its compressed stream is cut too short for any of it to be read");
  }
  const Format& format =
      format_name.empty() ? recognise(lines, path) : format_called(format_name, path);
  summary.format = format.name;
  LogImport log(lines, summary, sink);
  format.read(log);
  if (!log.has_records()) {
    const std::string reasons = joined(summary.warnings, "; ");
    throw Error(path, fmt::format("it has no instructions in the format {}{}", format.name,
                                  reasons.empty() ? "" : "; " + reasons));
  }
  return summary;
}

}  // namespace

std::span<const std::string_view> log_format_names() {
  static constexpr auto names = [] {
    std::array<std::string_view, formats.size()> all;
    std::ranges::transform(formats, all.begin(), &Format::name);
    return all;
  }();
  return names;
}

LogSummary read_log(const std::string& path, std::string_view format, RecordSink& sink,
                    FunctionRef<void(uint64_t bytes)> on_progress) {
  return read_bytes(open_stream(path, on_progress), path, format, sink);
}

LogSummary read_log_contents(std::string_view contents, const std::string& name,
                             std::string_view format, RecordSink& sink) {
  return read_bytes(memory_stream(contents), name, format, sink);
}

}  // namespace limn::trace
