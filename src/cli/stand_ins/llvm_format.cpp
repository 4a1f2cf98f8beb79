#include "cli/stand_ins/llvm_format.h"

#include <fmt/format.h>

#include "base/core/path.h"
#include "base/host/text.h"
#include "cli/stand_ins/source_context.h"
#include "symbolize/query.h"

namespace limn::cli {
namespace {

using symbolize::FrameView;
using symbolize::FunctionStart;
using symbolize::Module;

std::string_view or_unknown(std::string_view text) {
  return text.empty() ? "??" : text;
}

FunctionStart start_of(const Module* module, const FrameView& frame) {
  FunctionStart start = module != nullptr ? module->start_of(frame) : FunctionStart();
  if (start.address) {
    start.address = symbolize::show_address(module->program(), *start.address).address;
  }
  return start;
}

void write_detail(std::string& out, std::string_view label, std::string_view value) {
  out.append("  ").append(label).append(": ");
  append_printable(out, value);
  out += '\n';
}

template <typename Number>
std::string or_unknown(std::optional<Number> number) {
  return number ? fmt::to_string(*number) : "??";
}

void write_text_local(const FrameLocal& local, std::string& out) {
  out += fmt::format("{}\n{}\n{}:{}\n{} {} {}\n", printable(or_unknown(local.function)),
                     printable(or_unknown(local.name)),
                     printable(or_unknown(local.definition.file.path)), local.definition.line,
                     or_unknown(local.frame_offset), or_unknown(local.size),
                     or_unknown(local.tag_offset));
}

void write_json_local(const FrameLocal& local, JsonWriter& json) {
  json.begin_object();
  json.key("DeclFile").string(local.definition.file.path);
  json.key("DeclLine").number(local.definition.line);
  if (local.frame_offset) {
    json.key("FrameOffset").raw(fmt::to_string(*local.frame_offset));
  }
  json.key("FunctionName").string(local.function);
  json.key("Name").string(local.name);
  json.key("Size").string(local.size ? to_hex(*local.size) : "");
  json.key("TagOffset").string(local.tag_offset ? to_hex(*local.tag_offset) : "");
  json.end_object();
}

}  // namespace

std::string_view LlvmFormat::function_of(const Module* module, const FrameView& frame) const {
  if (frame.function == nullptr || functions == Functions::none) {
    return {};
  }
  if (functions == Functions::short_names) {
    return frame.function->name();
  }
  return demangles ? module->names().demangled(*frame.function) : frame.function->linkage_name();
}

std::string_view LlvmFormat::path_of(const dwarf::SourceFile& file) const {
  if (paths == Paths::base_names) {
    return base_name(file.path);
  }
  return paths == Paths::relative ? file.relative_path : file.path;
}

void LlvmFormat::write_header(const Request& request, std::string& out) const {
  if (shows_addresses && request.address) {
    append_hex(out, *request.address);
    out += is_pretty ? ": " : "\n";
  }
}

void LlvmFormat::write_footer(std::string& out) const {
  if (style != Style::gnu) {
    out += '\n';
  }
}

// LLVM sorts an object's keys, so the address comes first.
JsonWriter LlvmFormat::begin_json(const Request& request, std::string& out) const {
  JsonWriter json(out, is_pretty ? JsonWriter::Style::indented : JsonWriter::Style::compact);
  json.begin_object();
  if (request.address) {
    json.key("Address").hex(*request.address);
  }
  return json;
}

void LlvmFormat::write_details(const Module* module, const FrameView& frame,
                               std::string& out) const {
  const FunctionStart start = start_of(module, frame);
  write_detail(out, "Filename", or_unknown(path_of(frame.file)));
  if (start.definition.line != 0) {
    write_detail(out, "Function start filename", path_of(start.definition.file));
    write_detail(out, "Function start line", fmt::to_string(start.definition.line));
  }
  if (start.address) {
    write_detail(out, "Function start address", to_hex(*start.address));
  }
  write_detail(out, "Line", fmt::to_string(frame.line));
  write_detail(out, "Column", fmt::to_string(frame.column));
  if (frame.discriminator != 0) {
    write_detail(out, "Discriminator", fmt::to_string(frame.discriminator));
  }
}

void LlvmFormat::write_frame(const Module* module, const FrameView& frame, bool is_caller,
                             bool is_approximate, std::string& out) const {
  if (functions != Functions::none) {
    if (is_pretty && is_caller) {
      out += " (inlined by) ";
    }
    append_printable(out, or_unknown(function_of(module, frame)));
    if (is_pretty) {
      out += " at ";
    } else {
      out += '\n';
    }
  }
  if (is_verbose) {
    write_details(module, frame, out);
    out += is_approximate ? "  Approximate: true\n" : "";
    return;
  }
  append_printable(out, or_unknown(path_of(frame.file)));
  out += ':';
  append_decimal(out, frame.line);
  if (style == Style::llvm) {
    out += ':';
    append_decimal(out, frame.column);
  }
  if (is_approximate) {
    out += " (approximate)";
  }
  if (style == Style::gnu && frame.discriminator != 0) {
    out += fmt::format(" (discriminator {})", frame.discriminator);
  }
  out += '\n';
  if (context_lines != 0) {
    out += source_context(frame.file.path, frame.line, context_lines);
  }
}

void LlvmFormat::write_json_frames(const Module* module, std::span<const FrameView> frames,
                                   bool is_approximate, JsonWriter& json) const {
  json.begin_array();
  for (const FrameView& frame : frames) {
    const FunctionStart start = start_of(module, frame);
    json.begin_object();
    if (is_approximate && &frame == frames.data()) {
      json.key("Approximate").boolean(true);
    }
    json.key("Column").number(frame.column);
    json.key("Discriminator").number(frame.discriminator);
    json.key("FileName").string(path_of(frame.file));
    json.key("FunctionName").string(function_of(module, frame));
    json.key("Line").number(frame.line);
    const std::string source = source_context(frame.file.path, frame.line, context_lines);
    if (!source.empty()) {
      json.key("Source").string(source);
    }
    json.key("StartAddress").string(start.address ? to_hex(*start.address) : "");
    json.key("StartFileName").string(path_of(start.definition.file));
    json.key("StartLine").number(start.definition.line);
    json.end_object();
  }
  json.end_array();
}

void LlvmFormat::write_code(const Request& request, const Module* module,
                            std::span<const FrameView> frames, std::string& out,
                            bool is_approximate) const {
  const FrameView unknown;
  const std::span<const FrameView> shown = frames.empty() ? std::span(&unknown, 1) : frames;
  if (style != Style::json) {
    write_header(request, out);
    for (const FrameView& frame : shown) {
      const bool is_first = &frame == shown.data();
      write_frame(module, frame, request.symbol.empty() && !is_first, is_approximate && is_first,
                  out);
    }
    write_footer(out);
    return;
  }
  JsonWriter json = begin_json(request, out);
  if (request.symbol.empty()) {
    json.key("ModuleName").string(request.module_name);
    write_json_frames(module, shown, is_approximate, json.key("Symbol"));
  } else {
    write_json_frames(module, frames, is_approximate, json.key("Loc"));
    json.key("ModuleName").string(request.module_name);
    json.key("SymName").string(request.symbol);
  }
  json.end_object();
  write_footer(out);
}

void LlvmFormat::write_data(const Request& request, const Data& data, std::string& out) const {
  if (style == Style::json) {
    JsonWriter json = begin_json(request, out);
    json.key("Data").begin_object().key("Name").string(data.name);
    json.key("Size").hex(data.range.size()).key("Start").hex(data.range.begin).end_object();
    json.key("ModuleName").string(request.module_name).end_object();
  } else {
    write_header(request, out);
    append_printable(out, or_unknown(data.name));
    out += fmt::format("\n{} {}\n", data.range.begin, data.range.size());
    const std::string_view path = data.definition.file.path;
    append_printable(out, or_unknown(path));
    out += path.empty() ? ":?\n" : fmt::format(":{}\n", data.definition.line);
  }
  write_footer(out);
}

void LlvmFormat::write_locals(const Request& request, std::span<const FrameLocal> locals,
                              std::string& out) const {
  if (style == Style::json) {
    JsonWriter json = begin_json(request, out);
    json.key("Frame").begin_array();
    for (const FrameLocal& local : locals) {
      write_json_local(local, json);
    }
    json.end_array();
    json.key("ModuleName").string(request.module_name).end_object();
  } else {
    write_header(request, out);
    out += locals.empty() ? "??\n" : "";
    for (const FrameLocal& local : locals) {
      write_text_local(local, out);
    }
  }
  write_footer(out);
}

void LlvmFormat::write_json_error(const Request& request, std::string_view message,
                                  std::string& out) const {
  JsonWriter json = begin_json(request, out);
  json.key("Error").begin_object().key("Message").string(message).end_object();
  json.key("ModuleName").string(request.module_name).end_object();
  write_footer(out);
}

}  // namespace limn::cli
