#include "cli/terminal/answer_format.h"

#include "base/core/path.h"
#include "symbolize/frame_json.h"
#include "symbolize/frame_text.h"

namespace limn::cli {

using symbolize::Frames;
using symbolize::FrameView;
using symbolize::Module;
using symbolize::Target;

std::string_view AnswerFormat::function_of(const Module& module, const FrameView& frame) const {
  if (frame.function == nullptr) {
    return {};
  }
  if (keeps_mangling) {
    return frame.function->linkage_name();
  }
  return has_parameters ? module.names().full(*frame.function)
                        : module.names().qualified(*frame.function);
}

std::string_view AnswerFormat::file_of(const FrameView& frame) const {
  return has_base_names ? base_name(frame.file.path) : frame.file.path;
}

void AnswerFormat::append_frame(const Target& target, const FrameView& frame,
                                std::string& out) const {
  const SourceLocation text{.function = function_of(*target.place.module, frame),
                            .file = file_of(frame),
                            .line = frame.line,
                            .column = frame.column,
                            .inlined = frame.inlined};
  symbolize::append_frame(out, text, palette);
}

void AnswerFormat::write_backtrace_line(const symbolize::BacktraceLine& line, const Target& target,
                                        const Frames& frames, std::string& out) const {
  for (const FrameView& frame : frames) {
    if (frame.inlined && symbolize::is_limn_wrapper({.file = frame.file.path})) {
      continue;
    }
    append_printable_lines(out, line.prefix);
    append_frame(target, frame, out);
    append_printable_lines(out, line.suffix);
    out += '\n';
  }
}

void AnswerFormat::write_named_backtrace_line(const symbolize::BacktraceLine& line,
                                              const Target& target, const FrameView& frame,
                                              std::string& out) const {
  const std::string name = printable(function_of(*target.place.module, frame));
  append_printable_lines(out, line.prefix);
  if (line.format == symbolize::BacktraceLine::Format::android) {
    append_printable_lines(out, line.text);
    out += name.empty() ? "" : " (" + name + ")";
  } else {
    const bool is_glibcs = line.format == symbolize::BacktraceLine::Format::glibc;
    out += (name.empty() ? "??" : name) + ' ';
    append_printable_lines(out, line.text.substr(is_glibcs ? 0 : line.text.find('(')));
  }
  append_printable_lines(out, line.suffix);
  out += '\n';
}

void AnswerFormat::write_text(const Target& target, const Frames& frames, std::string& out) const {
  const std::string label = target.label();
  palette.append(out, Ink::faint, label);
  out += frames.empty() ? "  ??" : "  ";
  for (const FrameView& frame : frames) {
    if (&frame != frames.begin()) {
      out.append("\n").append(label.size() + 2, ' ');
    }
    append_frame(target, frame, out);
  }
  if (!target.mapped_file.empty()) {
    const std::string offset = target.binary != nullptr ? "+" + to_hex(target.place.address) : "";
    palette.append(out, Ink::faint, " in " + std::string(base_name(target.mapped_file)) + offset);
  }
}

void AnswerFormat::write_frames(const Target& target, const Frames& frames,
                                JsonWriter& json) const {
  json.begin_array();
  for (const FrameView& frame : frames) {
    const std::string_view function = function_of(*target.place.module, frame);
    symbolize::write_frame_members(
        json.begin_object(), {function, file_of(frame), frame.line, frame.column, frame.inlined});
    if (frame.function != nullptr && frame.function->linkage_name() != function &&
        frame.function->linkage_name() != frame.function->name()) {
      json.key("linkage_name").string(frame.function->linkage_name());
    }
    json.end_object();
  }
  json.end_array();
}

void AnswerFormat::write_json(const Target& target, const Frames& frames, std::string_view reason,
                              std::string& out) const {
  JsonWriter json(out);
  const auto write_if_known = [&](std::string_view key, std::string_view text) {
    if (!text.empty()) {
      json.key(key).string(text);
    }
  };
  json.begin_object().key("address").hex(target.shown_address);
  write_if_known("section", target.shown_section);
  write_if_known("gpu_arch", target.place.gpu_arch);
  write_if_known("module", target.mapped_file);
  if (!target.mapped_file.empty() && target.binary != nullptr && target.shown_section.empty()) {
    json.key("module_offset").hex(target.place.address);
  }
  write_frames(target, frames, json.key("frames"));
  ScratchList<FrameView> others(frames.arena());
  target.find_candidates(frames, others);
  if (!others.empty()) {
    write_frames(target, others, json.key("candidates"));
  }
  write_if_known("reason", reason);
  json.end_object();
}

void AnswerFormat::write(const Target& target, const Frames& frames, std::string_view reason,
                         std::string& out) const {
  if (is_json) {
    write_json(target, frames, reason, out);
  } else {
    write_text(target, frames, out);
  }
  out += '\n';
}

void AnswerFormat::write_refusal(std::string_view query, std::string_view error,
                                 std::string& out) const {
  if (is_json) {
    JsonWriter json(out);
    json.begin_object().key("address").null().key("frames").begin_array().end_array();
    json.key("query").string(query).key("error").string(error).end_object();
    out += '\n';
  }
}

}  // namespace limn::cli
