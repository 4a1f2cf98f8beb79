#include "debug/crash_format.h"

namespace limn::debug {

void TextCrashFormat::headline(const Crash& crash, const ThreadInfo& thread) {
  if (crash.kind == Crash::Kind::panic) {
    write_panic_label(out_, crash.position, palette_);
  } else {
    palette_.append(out_, Ink::error,
                    crash.kind == Crash::Kind::signal ? "fatal signal" : "uncaught exception");
    out_ += Failure::of(" in thread ", thread.thread, thread.name.empty() ? "" : " (").view();
    append_printable(out_, thread.name.view());
    out_ += thread.name.empty() ? ":" : "):";
  }
  if (!crash.name.empty()) {
    out_ += ' ';
    palette_.append(out_, Ink::function, crash.name);
    out_ += crash.message.empty() ? "" : ":";
  }
  write_message(out_, crash.message_prefix, crash.message);
}

void TextCrashFormat::addresses(const Trace& trace) {
  out_ += "addresses:\n";
  for_each_origin(trace, [&](size_t index, const Origin& origin) {
    if (trace.omitted != 0 && index == trace.gap) {
      write_omission(out_, trace.omitted, palette_);
    }
    out_ += "  ";
    write_origin(out_, origin, palette_);
    out_ += '\n';
  });
}

void TextCrashFormat::frames(Sites& sites, std::string_view problem) {
  out_ += "backtrace:\n";
  write_frames(out_, sites, options_);
  if (!problem.empty()) {
    out_ += Failure::of(problem, "; `limn symbolize --trace` can finish the work\n").view();
  }
}

void TextCrashFormat::terminate_site(const Site& site) {
  out_ += "std::terminate was called in ";
  write_frame(out_, site.frames.front().text, origin_of(site), /*adds_origin=*/false, palette_);
  out_ += '\n';
}

}  // namespace limn::debug
