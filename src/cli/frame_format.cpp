#include "cli/frame_format.h"

#include "base/path.h"

namespace limn::cli {

using symbolize::FrameView;
using symbolize::Module;

std::string_view FrameFormat::function_of(const Module& module, const FrameView& frame) const {
  if (frame.function == nullptr) {
    return {};
  }
  return keeps_mangling ? frame.function->linkage_name() : module.names().full(*frame.function);
}

std::string_view FrameFormat::file_of(const FrameView& frame) const {
  return has_base_names ? base_name(frame.file.path) : frame.file.path;
}

void FrameFormat::append_text(std::string& out, const Module& module,
                              const FrameView& frame) const {
  const std::string_view function = function_of(module, frame);
  palette.append(out, Ink::function, function.empty() ? "??" : function);
  if (!frame.file.path.empty()) {
    out += " at ";
    palette.append(out, Ink::file, file_of(frame));
    for (const uint32_t number : {frame.line, frame.column}) {
      if (number == 0) {
        break;
      }
      out += ':';
      append_decimal(out, number);
    }
  }
  if (frame.inlined) {
    palette.append(out, Ink::faint, " (inlined)");
  }
}

void FrameFormat::write_json(JsonWriter& json, const Module& module, const FrameView& frame) const {
  const std::string_view function = function_of(module, frame);
  json.begin_object();
  json.key("function").string_or_null(function);
  if (frame.function != nullptr && frame.function->linkage_name() != function &&
      frame.function->linkage_name() != frame.function->name()) {
    json.key("linkage_name").string(frame.function->linkage_name());
  }
  json.key("file").string_or_null(file_of(frame));
  json.key("line").number(frame.line);
  json.key("column").number(frame.column);
  json.key("inlined").boolean(frame.inlined);
  json.end_object();
}

}  // namespace limn::cli
