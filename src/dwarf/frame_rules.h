#pragma once

#include "dwarf/call_frames.h"
#include "dwarf/target.h"

namespace limn::dwarf {

// How to get a register as the caller had it. "CFA" is the canonical frame address: the stack
// pointer just before the call.
struct Rule {
  enum class Kind : uint8_t {
    unchanged,
    undefined,
    saved_at_offset,      // From the CFA.
    is_offset,            // The value is that address itself.
    in_register,          // `value` is the other register's number.
    saved_at_expression,  // `value` is where in the section the expression's length stands.
    is_expression,
  };

  Kind kind = Kind::unchanged;
  int32_t value = 0;
};

// One row of the table that call-frame information describes.
struct Row {
  uint32_t cfa_register = 0;
  Rule cfa{.kind = Rule::Kind::undefined};  // An offset from that register, or an expression.
  std::array<Rule, Registers::count> registers{};
};

// The row for one instruction, and what is needed to apply it.
struct FrameRules {
  Row row;
  FrameSection section;
  uint64_t return_address_register = 0;
  bool is_signal_frame = false;  // The caller was interrupted, and made no call.
};

// Runs the description's instructions up to `address`. Nothing if they are malformed.
std::optional<FrameRules> rules_at(const FrameDescription& description, Address address);

}  // namespace limn::dwarf
