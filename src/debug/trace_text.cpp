#include "debug/trace_text.h"

#include "debug/snippet.h"

namespace limn::debug {
namespace {

constexpr size_t most_snippets = 3;

void write_number(Sink& out, uint64_t number, const Palette& palette) {
  const std::string_view indent = number < 10 ? "  " : " ";
  out += number < 100 ? indent : "";
  palette.append(out, Ink::faint, FixedString<24>::of(number, ":").view());
  out += ' ';
}

// Why outer frames are missing; empty if none are.
std::string_view explain(Ending ending) {
  switch (ending) {
    case Ending::too_deep:
      return "the stack goes deeper";
    case Ending::no_rules:
      return "the callers are unknown: this code has no unwind table";
    case Ending::corrupt:
      return "the callers are unknown: the stack is corrupt";
    case Ending::complete:
      break;
  }
  return "";
}

}  // namespace

void write_frames(Sink& out, Sites& sites, const TraceOptions& options) {
  const Palette palette(options.color);
  uint64_t number = 0;
  size_t snippets_left = options.snippets ? most_snippets : 0;
  for (const Site& site : sites.shown()) {
    if (sites.follows_gap(site)) {
      write_omission(out, sites.trace().omitted, palette);
      number += sites.trace().omitted;
    }
    const bool is_stripped = site.symbols != nullptr && site.symbols->is_stripped();
    const bool adds_origin = (options.addresses || is_stripped) && !site.is_signal_return;
    for (const ResolvedFrame& frame : site.frames) {
      write_number(out, number++, palette);
      write_frame(out, frame.text, origin_of(site),
                  {.full = options.full,
                   .addresses = adds_origin && &frame == &site.frames.back(),
                   .color = options.color});
      out += '\n';
      if (snippets_left > 0 && !frame.is_runtime &&
          write_snippet(out, frame.text, site.module(), palette)) {
        --snippets_left;
      }
    }
  }
  if (const std::string_view reason = explain(sites.trace().ending); !reason.empty()) {
    write_remark(out, reason, palette);
  }
}

void write_without_heap(Sink& out, const Trace& trace, ArenaSymbols& symbols,
                        const TraceOptions& options) {
  std::array<Site, Backtrace::capacity + 1> storage;
  Sites sites(trace, storage, options.full);
  symbols.resolve(sites);
  write_frames(out, sites, options);
}

void write_remark(Sink& out, std::string_view remark, const Palette& palette) {
  out += "     ";
  palette.append(out, Ink::faint, Failure::of("(", remark, ")").view());
  out += '\n';
}

void write_omission(Sink& out, uint64_t count, const Palette& palette) {
  write_remark(out, Failure::of(count, " frames are left out").view(), palette);
}

}  // namespace limn::debug
