#include "trace/import/formats/qemu/traps.h"

#include <algorithm>
#include <array>

#include "trace/import/log_import.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

using Blame = QemuTrap::Blame;

struct FaultSignal {
  uint64_t number = 0;
  std::string_view name;
  Blame blame = Blame::yes;
};

constexpr auto fault_signals =
    std::to_array<FaultSignal>({{4, "SIGILL"},
                                {7, "SIGBUS", Blame::unless_it_jumps},
                                {8, "SIGFPE"},
                                {11, "SIGSEGV", Blame::unless_it_jumps}});

std::optional<uint32_t> cpu_after(std::string_view line, std::string_view mark) {
  line = text_after(line, mark);
  const std::optional<uint64_t> number = take_decimal(line);
  return number && *number < max_log_cpus ? std::optional<uint32_t>(*number) : std::nullopt;
}

// `Taking exception 4 [Data Abort] on CPU 0`. Two of Arm's exceptions are QEMU's own business.
std::optional<QemuTrap> parse_arm_trap(std::string_view line) {
  std::string_view cause = text_after(line, "[");
  cause = cause.substr(0, cause.find(']'));
  if (cause.starts_with("QEMU ") || cause.starts_with("Semihosting")) {
    return std::nullopt;
  }
  const bool is_fault = cause == "Data Abort" || cause == "Undefined Instruction" ||
                        cause == "Breakpoint" || cause == "Hypervisor Trap" ||
                        cause.ends_with("UsageFault");
  return QemuTrap{.cpu = cpu_after(line, " on CPU "),
                  .cause = std::string(cause),
                  .blame = is_fault ? Blame::yes : Blame::no};
}

// `riscv_cpu_do_interrupt: hart:0, async:0, cause:7, epc:0x80000010, tval:0x40, desc=store_fault`
QemuTrap parse_riscv_trap(std::string_view line) {
  const bool is_interrupt = line.contains("async:1");
  return {.cpu = cpu_after(line, "hart:"),
          .cause = std::string(first_word(text_after(line, "desc="))),
          .blame = is_interrupt ? Blame::no : Blame::yes,
          .address = is_interrupt ? std::nullopt : hex_after(line, "tval:0x"),
          .pc = hex_after(line, "epc:0x")};
}

// `--- SIGSEGV {si_signo=SIGSEGV, si_code=2, si_addr=0x4000006000} ---`. One that a process has
// sent has no address.
QemuTrap parse_signal(std::string_view line) {
  const std::string_view name = first_word(text_after(line, "--- "));
  const auto* known = std::ranges::find(fault_signals, name, &FaultSignal::name);
  const bool is_fault = known != fault_signals.end() && line.contains("si_addr=");
  return {.cause = std::string(name),
          .blame = is_fault ? known->blame : Blame::no,
          .address = line.contains("si_addr=NULL") ? 0 : hex_after(line, "si_addr=0x")};
}

}  // namespace

std::optional<QemuTrap> parse_qemu_trap(std::string_view line) {
  if (line.starts_with("Taking exception ")) {
    return parse_arm_trap(line);
  }
  if (line.starts_with("...tailchaining")) {
    return QemuTrap{.cause = "IRQ", .blame = Blame::no};
  }
  if (line.starts_with("riscv_cpu_do_interrupt: ")) {
    return parse_riscv_trap(line);
  }
  return line.starts_with("--- SIG") ? std::optional(parse_signal(line)) : std::nullopt;
}

std::optional<Address> parse_qemu_fault_address(std::string_view line) {
  if (line.starts_with("...at fault address")) {
    return hex_after(line, "0x");
  }
  return line.starts_with("...with ") ? hex_after(line, "FAR 0x") : std::nullopt;
}

std::optional<QemuTrap> qemu_trap_of_signal(uint64_t number) {
  const auto* known = std::ranges::find(fault_signals, number, &FaultSignal::number);
  if (known == fault_signals.end()) {
    return std::nullopt;
  }
  return QemuTrap{.cause = std::string(known->name), .blame = known->blame};
}

bool is_qemu_remark(std::string_view line) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"Taking exception ", "Exception return", "Loaded reset SP", "Linking TBs ",
       " V      =", "host mmap_min_addr", "Locating guest address", "page layout changed", "start ",
       "guest_base ", "start_", "end_", "brk ", "entry ", "argv_start", "env_start", "auxv_start"});
  if (std::ranges::any_of(starts, [&](auto start) { return line.starts_with(start); })) {
    return true;
  }
  // Arm's details of an exception are lines such as `...with ESR 0x25/0x96000050`.
  if (line.starts_with("...") && line.size() > 3 && line[3] != '.') {
    return true;
  }
  // A mapping is `START-END SIZE r-x`.
  return take_hex_digits(line).size() >= digits_in_32_bits && take_hex_after(line, "-") &&
         take_hex_after(line, " ");
}

}  // namespace limn::trace
