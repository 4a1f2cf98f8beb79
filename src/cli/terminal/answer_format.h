#pragma once

#include <string>

#include "base/core/palette.h"
#include "base/host/text.h"
#include "base/json/writer.h"
#include "symbolize/process/backtrace_line.h"
#include "symbolize/process/target.h"

namespace limn::cli {

// This struct writes the answers of `limn symbolize`, as text or as JSON.
struct AnswerFormat {
  Palette palette;
  bool is_json = false;
  bool keeps_mangling = false;
  bool has_parameters = true;
  bool has_base_names = false;

  // `reason` says why there is no source line.
  void write(const symbolize::Target& target, const symbolize::Frames& frames,
             std::string_view reason, std::string& out) const;

  // Writes a line of a log, with `frames` in place of its module and offset.
  void write_backtrace_line(const symbolize::BacktraceLine& line, const symbolize::Target& target,
                            const symbolize::Frames& frames, std::string& out) const;

  // Writes a line whose frame has no source line. It keeps its module and offset, for better files.
  void write_named_backtrace_line(const symbolize::BacktraceLine& line,
                                  const symbolize::Target& target,
                                  const symbolize::FrameView& frame, std::string& out) const;

  // A program that waits for a line of JSON for each query gets one for a bad query too.
  void write_refusal(std::string_view query, std::string_view error, std::string& out) const;

  void append_frame(const symbolize::Target& target, const symbolize::FrameView& frame,
                    std::string& out) const;
  std::string_view function_of(const symbolize::Module& module,
                               const symbolize::FrameView& frame) const;

 private:
  void write_text(const symbolize::Target& target, const symbolize::Frames& frames,
                  std::string& out) const;
  void write_json(const symbolize::Target& target, const symbolize::Frames& frames,
                  std::string_view reason, std::string& out) const;
  void write_frames(const symbolize::Target& target, const symbolize::Frames& frames,
                    JsonWriter& json) const;
  std::string_view file_of(const symbolize::FrameView& frame) const;
};

}  // namespace limn::cli
