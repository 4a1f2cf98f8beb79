#pragma once

#include <optional>
#include <string_view>

#include "base/core/bytes.h"

namespace limn::trace {

// `TICK: CPU: T0 : 0xPC @SYMBOL+OFFSET. MICRO : TEXT : CLASS :  D=0xDATA A=0xADDRESS`. Versions
// before 2020 have no colon after the CPU, and either the address or the symbol.
struct Gem5Line {
  uint64_t tick = 0;
  std::string_view cpu;
  uint64_t thread = 0;
  std::optional<Address> pc;
  std::string_view symbol;
  uint64_t offset = 0;
  std::optional<uint64_t> micro_pc;  // Only a micro-operation has one.
  std::string_view text;
  bool has_run = false;     // The line for a whole instruction that is split has only its text.
  bool is_skipped = false;  // It has failed its condition.
  bool is_load = false;
  bool is_store = false;
  std::optional<uint64_t> data;  // The last value that it wrote, wherever that went.
  std::optional<Address> address;
};

std::optional<Gem5Line> parse_gem5_line(std::string_view text);

}  // namespace limn::trace
