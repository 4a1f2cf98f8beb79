#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/json/writer.h"
#include "cli/stand_ins/frame_locals.h"
#include "symbolize/module.h"

namespace limn::cli {

// The output of llvm-symbolizer 22.
struct LlvmFormat {
  enum class Style : uint8_t { llvm, gnu, json };
  enum class Functions : uint8_t { none, short_names, linkage_names };
  enum class Paths : uint8_t { absolute, relative, base_names };

  // What an answer repeats of its question.
  struct Request {
    std::string_view module_name;
    std::optional<Address> address;
    std::string_view symbol;
  };

  struct Data {
    std::string_view name;
    Range range;
    symbolize::FrameView definition;
  };

  Style style = Style::llvm;
  Functions functions = Functions::linkage_names;
  Paths paths = Paths::absolute;
  bool demangles = true;
  bool shows_addresses = false;
  bool is_pretty = false;
  bool is_verbose = false;
  uint32_t context_lines = 0;

  // `module` may be null if there are no frames. `is_approximate` is about the first frame's line.
  void write_code(const Request& request, const symbolize::Module* module,
                  std::span<const symbolize::FrameView> frames, std::string& out,
                  bool is_approximate = false) const;
  void write_data(const Request& request, const Data& data, std::string& out) const;
  void write_locals(const Request& request, std::span<const FrameLocal> locals,
                    std::string& out) const;
  // Only JSON has a form for errors; the other styles give an empty answer.
  void write_json_error(const Request& request, std::string_view message, std::string& out) const;

  std::string_view function_of(const symbolize::Module* module,
                               const symbolize::FrameView& frame) const;
  std::string_view path_of(const dwarf::SourceFile& file) const;

 private:
  JsonWriter begin_json(const Request& request, std::string& out) const;
  void write_header(const Request& request, std::string& out) const;
  void write_footer(std::string& out) const;
  void write_frame(const symbolize::Module* module, const symbolize::FrameView& frame,
                   bool is_caller, bool is_approximate, std::string& out) const;
  void write_details(const symbolize::Module* module, const symbolize::FrameView& frame,
                     std::string& out) const;
  void write_json_frames(const symbolize::Module* module,
                         std::span<const symbolize::FrameView> frames, bool is_approximate,
                         JsonWriter& json) const;
};

}  // namespace limn::cli
