#pragma once

#include <optional>
#include <string_view>

#include "base/core/bytes.h"

// A line is `TIME CYCLE PC BITS TEXT EFFECTS`. Tabs part Ibex's columns, but are also within the
// text, and the other tracers have spaces; so lines are read as words.
namespace limn::trace {

struct IbexLine {
  uint64_t cycle = 0;
  Address pc = 0;
  uint32_t bits = 0;
  bool has_trapped = false;
  bool starts_handler = false;
  std::string_view text;
  std::string_view effects;

  // Ibex runs `cm.push` and its kin as several plain instructions. Each has the whole one here.
  std::optional<uint32_t> whole_bits;
  std::string_view whole_text;
};

std::optional<IbexLine> parse_ibex_line(std::string_view line);

// `x8:0x00000001` or `x8=00000001`
struct IbexEffect {
  std::string_view name;
  bool is_write = false;
  bool has_prefix = false;  // Only Ibex writes `0x`.
  std::string_view digits;
};

std::optional<IbexEffect> parse_ibex_effect(std::string_view word);

}  // namespace limn::trace
