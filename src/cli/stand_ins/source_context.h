#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace limn::cli {

// Returns `count` lines of the file around `line`, numbered as llvm-symbolizer numbers them. It is
// empty if the file cannot be read.
std::string source_context(std::string_view path, uint32_t line, uint32_t count);

}  // namespace limn::cli
