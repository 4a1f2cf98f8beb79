#include "cli/stand_ins/markup_filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/host/text.h"
#include "cli/terminal/console.h"
#include "cli/terminal/line_input.h"
#include "symbolize/process/backtrace_targets.h"
#include "symbolize/process/markup.h"

namespace limn::cli {
namespace {

using symbolize::MarkupContext;
using symbolize::MarkupElement;

std::string or_invalid(std::string_view text) {
  return text.empty() ? "<invalid>" : printable(text);
}

// Returns the length of the colour code that `text` starts with, if markup allows it, or else 0.
size_t markup_colour_size(std::string_view text) {
  if (text.starts_with("\x1b[0m") || text.starts_with("\x1b[1m")) {
    return 4;
  }
  const bool is_colour = text.size() > 4 && text.starts_with("\x1b[3") && text[3] >= '0' &&
                         text[3] <= '7' && text[4] == 'm';
  return is_colour ? 5 : 0;
}

void append_without_colours(std::string& out, std::string_view text) {
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find('\x1b', 1));
    append_printable_lines(out, part.substr(markup_colour_size(part)));
    text.remove_prefix(part.size());
  }
}

void note_about_markup(std::string_view message) {
  print_note_once("standard input", message);
}

class MarkupFilter {
 public:
  MarkupFilter(const LlvmFormat& format, symbolize::BinaryCache& binaries)
      : format_(format), targets_({}, "", binaries) {}

  // A contextual element ends its line. The text before it is kept only if it starts a new one.
  void filter(std::string_view text) {
    std::string line;
    while (const auto element = symbolize::take_markup_element(text)) {
      append_without_colours(line, element->before);
      if (element->is_contextual()) {
        read_context(*element, line);
        return;
      }
      line += replacement_for(*element);
    }
    append_without_colours(line, text);
    end_module_line();
    out_ += line + '\n';
  }

  // A module and the mappings that follow it share one line.
  void end_module_line() {
    if (std::exchange(open_module_, nullptr) == nullptr) {
      return;
    }
    std::ranges::sort(open_mappings_, {}, [](const auto* each) { return each->range.begin; });
    char separator = ' ';
    for (const MarkupContext::Mapping* mapping : std::exchange(open_mappings_, {})) {
      out_ += fmt::format("{}[{:#x}-{:#x}]({})", std::exchange(separator, ','),
                          mapping->range.begin, mapping->range.end - 1, printable(mapping->mode));
    }
    out_ += "]]]\n";
  }

  std::string take_output() { return std::exchange(out_, {}); }

 private:
  void begin_module_line(std::string_view before, const MarkupContext::LoadedModule& module,
                         std::string_view news) {
    end_module_line();
    out_ += fmt::format("{}[[[ELF module #{:#x} \"{}\"; {}", before, module.id,
                        printable(module.name), news);
    open_module_ = &module;
  }

  void read_module(const MarkupElement& element, std::string_view before) {
    if (const auto module = context_.add_module(element)) {
      begin_module_line(before, **module, "BuildID=" + (*module)->build_id);
    } else {
      note_about_markup(module.error().message);
    }
  }

  void read_mapping(const MarkupElement& element, std::string_view before) {
    const auto mapping = context_.add_mapping(element);
    if (!mapping) {
      note_about_markup(mapping.error().message);
      return;
    }
    if ((*mapping)->module != open_module_) {
      begin_module_line(before, *(*mapping)->module, "adds");
    }
    open_mappings_.push_back(*mapping);
  }

  void read_context(const MarkupElement& element, std::string_view before) {
    if (element.tag == "module") {
      read_module(element, before);
    } else if (element.tag == "mmap") {
      read_mapping(element, before);
    } else if (!context_.empty()) {
      end_module_line();
      out_.append(before).append("[[[reset]]]\n");
      context_.reset();
    }
  }

  std::string replacement_for(const MarkupElement& element) {
    if (element.is_symbol()) {
      return printable(demangled_symbol(element));
    }
    if (!element.has_address()) {
      return printable(element.text);
    }
    const auto place = context_.find(element);
    if (!place) {
      note_about_markup(place.error().message);
      return printable(element.text);
    }
    const std::string text = describe(element.tag, *place);
    return !text.empty()
               ? text
               : printable(fmt::format("[[[{}:{}]]]", element.tag, joined(element.fields, ":")));
  }

  // Returns nothing if the place stays unknown.
  std::string describe(std::string_view tag, const MarkupContext::Place& place) {
    if (!place.line) {
      note_about_markup(symbolize::unmapped_markup_address);
      return "";
    }
    const symbolize::Target target = targets_.find(*place.line);
    ScratchList<symbolize::FrameView> frames(arena_);
    const std::optional<Error> reason = target.resolve({}, frames);
    if (reason && (tag != "data" || frames.empty())) {
      print_note_once(place.line->module, reason->message);
    }
    const symbolize::Module* module = target.place.module;
    if (module == nullptr || (tag == "pc" && frames.empty())) {
      return "";
    }
    if (tag == "bt") {
      return describe_frames(place, module, frames);
    }
    const std::string name =
        or_invalid(frames.empty() ? "" : format_.function_of(module, frames.back()));
    return tag == "data" ? name
                         : fmt::format("{}[{}:{}]", name,
                                       or_invalid(format_.path_of(frames[0].file)), frames[0].line);
  }

  std::string describe_frames(const MarkupContext::Place& place, const symbolize::Module* module,
                              const symbolize::Frames& frames) const {
    const size_t count = std::max<size_t>(frames.size(), 1);
    std::string text;
    for (size_t i = 0; i < count; ++i) {
      const bool is_last = i + 1 == count;
      text += fmt::format("{:>6}{:<3} {:#018x} ", fmt::format("#{}", place.frame_number),
                          is_last ? "" : fmt::format(".{}", i + 1), place.address);
      if (!frames.empty()) {
        text += fmt::format("{} {}:{}:{} ", or_invalid(format_.function_of(module, frames[i])),
                            or_invalid(format_.path_of(frames[i].file)), frames[i].line,
                            frames[i].column);
      }
      text += fmt::format("({}+{:#x}){}", printable(place.line->module), place.line->offset,
                          is_last ? "" : "\n");
    }
    return text;
  }

  const LlvmFormat& format_;
  symbolize::BacktraceTargets targets_;
  MarkupContext context_;
  const MarkupContext::LoadedModule* open_module_ = nullptr;
  std::vector<const MarkupContext::Mapping*> open_mappings_;
  Arena arena_;
  std::string out_;
};

}  // namespace

void filter_llvm_markup(const LlvmFormat& format, symbolize::BinaryCache& binaries, Sink& output) {
  MarkupFilter filter(format, binaries);
  LineInput input;
  std::vector<std::string_view> lines;
  while (input.next_batch(lines)) {
    binaries.check_none_overwritten();
    if (input.gave_a_piece()) {
      filter.end_module_line();
      output.write(filter.take_output() + printable(lines[0]));
      continue;
    }
    for (const std::string_view line : lines) {
      filter.filter(line);
    }
    output.write(filter.take_output());
  }
  filter.end_module_line();
  output.write(filter.take_output());
}

}  // namespace limn::cli
