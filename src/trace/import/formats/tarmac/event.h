#pragma once

#include <optional>
#include <string_view>

#include "base/core/bytes.h"

// A line is `[TIME UNIT] [CPU] TYPE …`.
namespace limn::trace {

struct TarmacEvent {
  enum class Kind : uint8_t { other, instruction, update, access, picture, exception };

  std::optional<uint64_t> time;  // With a fraction, it counts millionths of the unit.
  bool has_fraction = false;
  std::string_view cpu;
  std::string_view type;
  Kind kind = Kind::other;
  std::string_view rest;
};

// Returns nothing for a line that is not Tarmac's. After a time, any type will do: models log
// caches, signals and more.
std::optional<TarmacEvent> parse_tarmac_event(std::string_view line);

struct TarmacInstruction {
  Address address = 0;
  std::string_view bits;  // Dashes if the fetch failed.
  bool is_64_bit = false;
  bool is_skipped = false;  // It has failed its condition.
  bool is_of_microcontroller = false;
  // An RTL simulator numbers its instructions, so that other lines can refer to them.
  std::optional<uint64_t> tag;
  std::string_view mode;
  std::string_view text;
};

std::optional<TarmacInstruction> parse_tarmac_instruction(const TarmacEvent& event);

// Returns what an exception's line calls it. It is empty for a reset, which starts no handler, and
// there is none for a line that is about no exception.
std::optional<std::string_view> cause_in_tarmac_event(const TarmacEvent& event);

}  // namespace limn::trace
