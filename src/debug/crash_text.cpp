#include "debug/crash_format.h"
#include "debug/short_name.h"

namespace limn::debug {
namespace {

// The type that was given to `std::throw_with_nested`, which throws one that derives from it.
std::string_view without_nesting(std::string_view type) {
  for (const std::string_view wrapper : {"std::_Nested_exception<", "std::__nested<"}) {
    if (type.starts_with(wrapper) && type.ends_with('>')) {
      return type.substr(wrapper.size(), type.size() - wrapper.size() - 1);
    }
  }
  return type;
}

}  // namespace

void TextCrashFormat::write_type(std::string_view type) {
  const ShortName name(type);
  palette_.append(out_, Ink::function, options_.full ? type : without_nesting(name.view()));
}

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
    write_type(crash.name);
    out_ += crash.message.empty() ? "" : ":";
  }
  write_message(out_, crash.message_prefix, crash.message);
  if (crash.lacks_throw_site()) {
    out_ += "its throw was not recorded, so this is the stack at std::terminate\n";
  }
}

void TextCrashFormat::addresses(const Trace& trace) {
  out_ += is_in_section_ ? "" : "addresses:\n";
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
  out_ += is_in_section_ ? "" : "backtrace:\n";
  write_frames(out_, sites, options_);
  if (!problem.empty()) {
    out_ += Failure::of(problem, "; `limn symbolize --trace` can finish the work\n").view();
  }
}

void TextCrashFormat::terminate_site(const Site& site) {
  out_ += "std::terminate was called in ";
  write_frame(out_, site.frames.front().text, origin_of(site), options_);
  out_ += '\n';
}

void TextCrashFormat::cause(const NestedCause& cause) {
  is_in_section_ = true;
  palette_.append(out_, Ink::error, "caused by");
  out_ += ' ';
  write_type(cause.type);
  out_ += cause.message.empty() ? "" : ":";
  write_message(out_, "", cause.message);
  if (!cause.throw_site) {
    write_remark(out_, "its throw was not recorded", palette_);
  }
}

void TextCrashFormat::thread_group(ThreadGroup group) {
  is_in_section_ = true;
  write_thread_heading(out_, group, palette_);
}

void TextCrashFormat::more_causes() {
  out_ += "further causes are left out\n";
}

void TextCrashFormat::unlisted_threads() {
  write_unlisted_threads(out_);
}

}  // namespace limn::debug
