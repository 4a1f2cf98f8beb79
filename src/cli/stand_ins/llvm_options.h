#pragma once

#include <string>
#include <vector>

#include "cli/arguments/binary_options.h"
#include "cli/stand_ins/llvm_format.h"

namespace limn::cli {

// llvm-symbolizer's command line.
struct LlvmOptions {
  std::string path;      // Empty if each query names its file.
  std::string build_id;  // If this is not empty, it stands for `path`.
  std::vector<std::string> queries;
  std::string_view information;  // Help or the version, printed in place of any answers.
  LlvmFormat format;
  symbolize::BinaryOptions binary = console_binary_options();
  bool shows_inlines = true;
  bool is_relative = false;
  bool skips_line_zero = false;
  bool filters_markup = false;
  Address adjustment = 0;  // Subtracted from each address.
};

// `words` come after those in LLVM_SYMBOLIZER_OPTS. Throws a `usage_error`.
LlvmOptions parse_llvm_options(const std::vector<std::string>& words);

// A number in decimal, as LLVM reads it, unless it starts with `0x`, or with zeros as `nm` prints
// it.
std::optional<uint64_t> parse_llvm_number(std::string_view text);

}  // namespace limn::cli
