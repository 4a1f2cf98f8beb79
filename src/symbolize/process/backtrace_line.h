#pragma once

#include <optional>
#include <string_view>

#include "base/core/bytes.h"

namespace limn::symbolize {

// A kernel's log gives no module for the kernel's own code, so its frames get this one.
constexpr std::string_view kernel_image_name = "vmlinux";

// These are the parts of a log's line that has an unresolved frame.
struct BacktraceLine {
  enum class Format : uint8_t {
    sanitizer,  // `#3 0x55d0 (/srv/app+0x1139) (BuildId: 3f2a)`, as Limn's backtraces are too.
    glibc,      // `./app(main+0x9) [0x55d01139]`
    kernel,     // `probe+0x4/0x10 [driver]`
    android,    // `#03 pc 00001139  /system/bin/app (main+9) (BuildId: 3f2a)`
    markup,     // `{{{bt:3:0x55d01139}}}`, which `MarkupContext` reads.
  };

  Format format = Format::sanitizer;
  std::string_view prefix;    // The text before the frame, up to the end of its number.
  std::string_view module;    // glibc gives none for a static program.
  std::string_view build_id;  // This is empty if the line gives none.
  std::string_view symbol;    // If this is empty, `offset` is an address in the module's file.
  Address offset = 0;
  std::string_view function;        // A name that stands beside such an address.
  uint64_t symbol_size = 0;         // Only the kernel gives this.
  bool is_within_call = false;      // A sanitizer's frames after the first are.
  Address run_time_address = 0;     // Only glibc gives this.
  bool is_program_counter = false;  // Only the kernel says this.
  std::string_view text;            // All that is between the prefix and the suffix.
  std::string_view suffix;

  bool names_function() const { return !symbol.empty() || !function.empty(); }
};

// Returns nothing for a line that has no frame, or whose frame is resolved already. Markup is not
// looked for.
std::optional<BacktraceLine> parse_backtrace_line(std::string_view line);

}  // namespace limn::symbolize
