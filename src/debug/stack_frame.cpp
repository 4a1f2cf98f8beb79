#include "base/host/string_sink.h"
#include "debug/frame_line.h"
#include "limn/debug.hpp"

namespace limn {

std::string StackFrame::to_string() const {
  StringSink out;
  debug::write_frame(
      out, {.function = function, .file = file, .line = line, .column = column, .inlined = inlined},
      {.address = address, .module = module, .offset = module_offset, .build_id = build_id},
      /*options=*/{});
  return std::move(out.text);
}

}  // namespace limn
