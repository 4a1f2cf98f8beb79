#include "cli/terminal/log_filter.h"

#include <fmt/format.h>

#include "cli/terminal/hints.h"

namespace limn::cli {
namespace {

void note_about_log(std::string_view message, Reply& reply) {
  reply.notes.push_back({.subject = "standard input", .message = std::string(message)});
}

std::string subject_of_frame(const symbolize::BacktraceLine& line,
                             const symbolize::Target& target) {
  const std::string_view file = target.binary != nullptr ? target.binary->path() : line.module;
  return fmt::format("{}: {}{}{:#x}", file.empty() ? "standard input" : file, line.symbol,
                     line.symbol.empty() ? "" : "+", line.offset);
}

// A log that was meant for a terminal has codes such as `ESC[1;31m`, also within its frames.
std::string without_colours(std::string_view line) {
  constexpr std::string_view start = "\x1b[";
  std::string text;
  for (size_t at = 0; (at = line.find(start)) != std::string_view::npos;) {
    const size_t end = line.find_first_not_of("0123456789;", at + start.size());
    const bool is_colour = end != std::string_view::npos && line[end] == 'm';
    text += line.substr(0, is_colour ? at : at + start.size());
    line.remove_prefix(is_colour ? end + 1 : at + start.size());
  }
  return text.append(line);
}

}  // namespace

bool LogFilter::shows_a_log(std::string_view line) {
  if (const auto frame = symbolize::parse_backtrace_line(line)) {
    return frame->format != symbolize::BacktraceLine::Format::kernel && !frame->module.empty();
  }
  const auto element = symbolize::take_markup_element(line);
  return element && element->is_contextual();
}

// Fills `frames`, and leaves a note if they have no source line. It writes the answer in JSON.
symbolize::Target LogFilter::resolve(const symbolize::BacktraceLine& line,
                                     symbolize::Frames& frames, Reply& reply) {
  symbolize::Target target = targets_.find(line);
  const std::string reason = describe_reason(target.resolve({}, frames));
  if (!reason.empty()) {
    reply.notes.push_back({.subject = subject_of_frame(line, target), .message = reason});
  }
  if (format_.is_json) {
    format_.write(target, frames, reason, reply.text);
  }
  return target;
}

// Returns whether it has written something in place of the line.
bool LogFilter::filter_frame(std::string_view text, Reply& reply) {
  const std::optional<symbolize::BacktraceLine> line = symbolize::parse_backtrace_line(text);
  if (!line) {
    return false;
  }
  ScratchList<symbolize::FrameView> frames(arena_);
  const symbolize::Target target = resolve(*line, frames, reply);
  if (format_.is_json) {
    return true;
  }
  if (frames.empty()) {
    return false;
  }
  if (frames.size() == 1 && frames[0].line == 0) {
    if (!line->names_function()) {
      format_.write_named_backtrace_line(*line, target, frames[0], reply.text);
    }
    return !line->names_function();
  }
  // A sanitizer's report has one such line, which scripts look for.
  frames.truncate(line->prefix.contains("SUMMARY: ") ? 1 : frames.size());
  format_.write_backtrace_line(*line, target, frames, reply.text);
  return true;
}

void LogFilter::read_context(const symbolize::MarkupElement& element, Reply& reply) {
  const auto check = [&](const auto& added) {
    if (!added) {
      note_about_log(added.error().message, reply);
    }
  };
  if (element.tag == "module") {
    check(context_.add_module(element));
  } else if (element.tag == "mmap") {
    check(context_.add_mapping(element));
  } else {
    context_.reset();
  }
}

std::string LogFilter::describe_address(const symbolize::MarkupElement& element, Reply& reply) {
  const auto place = context_.find(element);
  if (!place || !place->line) {
    note_about_log(place ? symbolize::unmapped_markup_address : place.error().message, reply);
    return "";
  }
  ScratchList<symbolize::FrameView> frames(arena_);
  std::string text;
  if (element.tag == "data") {
    const symbolize::Target target = targets_.find(*place->line);
    const std::optional<Error> reason = target.resolve({}, frames);
    if (frames.empty()) {
      note_about_log(describe_reason(reason), reply);
      return "";
    }
    return printable(format_.function_of(*target.place.module, frames.back()));
  }
  const symbolize::Target target = resolve(*place->line, frames, reply);
  // A `bt` element gets a line for each inlined call, but a `pc` element stands within a sentence.
  const bool is_frame = element.tag == "bt";
  frames.truncate(is_frame ? frames.size() : 1);
  for (const symbolize::FrameView& frame : frames) {
    if (!text.empty()) {
      text += '\n';
      append_printable_lines(text, element.before);
    }
    text += is_frame ? fmt::format("#{} ", place->frame_number) : "";
    format_.append_frame(target, frame, text);
  }
  return text;
}

// Returns nothing for an element that is to be copied. The contextual ones are, so that the output
// can be filtered again once more files are at hand.
std::string LogFilter::replacement_for(const symbolize::MarkupElement& element, Reply& reply) {
  if (element.is_contextual()) {
    read_context(element, reply);
    return "";
  }
  if (element.is_symbol()) {
    return printable(format_.keeps_mangling ? element.fields[0] : demangled_symbol(element));
  }
  return element.has_address() ? describe_address(element, reply) : "";
}

void LogFilter::filter_markup(std::string_view text, Reply& reply) {
  std::string line;
  while (const auto element = symbolize::take_markup_element(text)) {
    append_printable_lines(line, element->before);
    const std::string replacement = replacement_for(*element, reply);
    line += replacement.empty() ? printable(element->text) : replacement;
  }
  if (!format_.is_json) {
    reply.text += line;
    append_printable_lines(reply.text, text);
    reply.text += '\n';
  }
}

void LogFilter::copy_piece(std::string_view piece, Reply& reply) const {
  note_about_log("a line that is longer than 1 MiB is copied, with any frames that it has", reply);
  if (!format_.is_json) {
    append_printable_lines(reply.text, piece);
  }
}

void LogFilter::filter(std::string_view coloured, Reply& reply) {
  const std::string line = without_colours(coloured);
  if (line.contains(R"("addresses": [{"address")")) {
    note_about_log(
        "a crash report in JSON is not resolved; give its module_offset values to `limn symbolize "
        "FILE`",
        reply);
  }
  if (!filter_frame(line, reply)) {
    filter_markup(line, reply);
  }
}

}  // namespace limn::cli
