#pragma once

#include <cstdint>
#include <string>
#include <vector>

// This header is also compiled as C++20, in the LLVM module.
namespace limn::arch {

// What LLVM makes of an instruction's bytes.
struct Disassembly {
  uint8_t size = 0;
  std::string text;  // For x86 it is in Intel's syntax, which states the size of each access.

  // The registers have LLVM's names in lower case. They include those that the text does not show.
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  bool may_load = false;
  bool may_store = false;
};

}  // namespace limn::arch
