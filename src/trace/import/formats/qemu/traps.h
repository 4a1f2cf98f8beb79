#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "trace/store/record.h"

namespace limn::trace {

// What QEMU says of a trap: with `-d int` for a system, or with `-d strace` for a process.
struct QemuTrap {
  // Whether the instruction before it is to blame.
  enum class Blame : uint8_t {
    unknown,
    no,
    yes,
    unless_it_jumps,  // A signal for a bad address may be about where it has gone.
  };

  std::optional<uint32_t> cpu;
  std::string cause;
  Blame blame = Blame::unknown;
  std::optional<Address> address;
  std::optional<Address> pc;  // The instruction to blame, where the line names it.
};

// Returns the trap that the line announces.
std::optional<QemuTrap> parse_qemu_trap(std::string_view line);

// Returns the address that a later line about the same trap gives.
std::optional<Address> parse_qemu_fault_address(std::string_view line);

// Returns the trap for a signal of Linux's that an instruction causes, given its number.
std::optional<QemuTrap> qemu_trap_of_signal(uint64_t number);

// Returns whether `-d int` or `-d page` writes such lines, which tell nothing more.
bool is_qemu_remark(std::string_view line);

}  // namespace limn::trace
