#pragma once

#include <optional>
#include <string_view>

#include "base/core/bytes.h"

namespace limn::trace {

// `TIME CYCLE PRIVILEGE 0xPC DASM(BITS) #; {'source': 0x0, 'stall': 0x0, …}` has the signals of one
// unit in one cycle. They keep the names that the hardware has for them, and are 0 where the line
// lacks them or has unknown digits.
struct SnitchLine {
  enum class Unit : uint8_t { core, fpu, other };

  uint64_t cycle = 0;
  Address pc = 0;  // Only the core's lines have one.
  uint32_t bits = 0;
  Unit unit = Unit::other;

  uint64_t stall = 0;
  uint64_t exception = 0;
  uint64_t rd = 0;
  uint64_t is_load = 0;
  uint64_t is_store = 0;
  uint64_t write_rd = 0;
  uint64_t retire_load = 0;
  uint64_t lsu_rd = 0;
  uint64_t retire_acc = 0;
  uint64_t acc_pid = 0;
  uint64_t fpu_offload = 0;
  uint64_t is_seq_insn = 0;

  uint64_t acc_q_hs = 0;
  uint64_t use_fpu = 0;
  uint64_t fpu_in_acc = 0;
  uint64_t fpu_in_rd = 0;
  uint64_t fpr_we = 0;
  uint64_t fpr_waddr = 0;

  // Returns a signal that carries data, and so may be unknown.
  std::optional<uint64_t> value_of(std::string_view name) const;

  std::string_view signals;
};

std::optional<SnitchLine> parse_snitch_line(std::string_view text);

}  // namespace limn::trace
