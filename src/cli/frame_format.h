#pragma once

#include <string>

#include "base/json_writer.h"
#include "base/palette.h"
#include "symbolize/module.h"

namespace limn::cli {

// How `limn symbolize` writes frames.
struct FrameFormat {
  Palette palette;
  bool keeps_mangling = false;
  bool has_base_names = false;

  // `add at /src/math.h:25:3 (inlined)`
  void append_text(std::string& out, const symbolize::Module& module,
                   const symbolize::FrameView& frame) const;

  void write_json(JsonWriter& json, const symbolize::Module& module,
                  const symbolize::FrameView& frame) const;

 private:
  std::string_view function_of(const symbolize::Module& module,
                               const symbolize::FrameView& frame) const;
  std::string_view file_of(const symbolize::FrameView& frame) const;
};

}  // namespace limn::cli
