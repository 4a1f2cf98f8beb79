#include "debug/frame_line.h"

#include "base/core/failure.h"
#include "base/core/path.h"
#include "debug/short_name.h"

namespace limn::debug {

void write_origin(Sink& out, const Origin& origin, const Palette& palette) {
  const bool has_module = !origin.module.empty();
  palette.append(out, Ink::faint, "(");
  palette.append(out, Ink::faint, origin.module);
  palette.append(out, Ink::faint,
                 FixedString<24>::of(has_module ? "+" : "",
                                     Hex{has_module ? origin.offset : origin.address}, ")")
                     .view());
  if (!origin.build_id.empty()) {
    palette.append(out, Ink::faint, Failure::of(" (BuildId: ", origin.build_id, ")").view());
  }
}

void write_frame(Sink& out, SourceLocation frame, const Origin& origin,
                 const TraceOptions& options) {
  const Palette palette(options.color);
  const ShortName name(frame.function);
  frame.function = options.full ? frame.function : name.view();
  frame.file = base_name(frame.file);
  symbolize::append_frame(out, frame, palette);
  if (options.addresses || frame.function.empty()) {
    out += ' ';
    write_origin(out, origin, palette);
  }
}

void write_panic_label(Sink& out, SourceLocation position, const Palette& palette) {
  position.file = base_name(position.file);
  symbolize::append_position(out, position, palette);
  out += ": ";
  palette.append(out, Ink::error, "panic:");
}

void write_message(Sink& out, std::string_view prefix, std::string_view message) {
  if (!message.empty()) {
    out += ' ';
    out += prefix;
    append_printable_lines(out, message.substr(0, message.find_last_not_of('\n') + 1));
  }
  out += '\n';
}

// A size of SIZE_MAX means that the text ends at a NUL.
PanicText::PanicText(const char* condition, const char* text, size_t size) {
  if (condition != nullptr) {
    prefix = "assertion failed: ";
    message = condition;
  } else if (text != nullptr) {
    message = size == SIZE_MAX ? std::string_view(text) : std::string_view(text, size);
  }
}

}  // namespace limn::debug
