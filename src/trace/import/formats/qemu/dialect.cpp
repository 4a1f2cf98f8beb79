#include "trace/import/formats/qemu/dialect.h"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "base/host/text.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

std::string riscv_name(std::string_view label) {
  const bool is_kept =
      qemu_register_number("x", label).value_or(0) != 0 || qemu_register_number("f", label);
  return std::string(is_kept ? label.substr(0, label.find('/')) : "");
}

std::string aarch64_name(std::string_view label) {
  if (const auto number = qemu_register_number("X", label)) {
    return fmt::format("x{}", *number);
  }
  const bool is_kept = label == "SP" || label == "PSTATE" || label == "FPCR" || label == "FPSR";
  return is_kept ? lower_case(label) : "";
}

std::string arm_name(std::string_view label) {
  for (const std::string_view prefix : {"R", "s", "d"}) {
    if (const auto number = qemu_register_number(prefix, label); number && label != "R15") {
      return fmt::format("{}{}", lower_case(prefix), *number);
    }
  }
  if (label == "PSR") {
    return "cpsr";
  }
  return label == "FPSCR" || label == "XPSR" ? lower_case(label) : "";
}

std::string x86_name(std::string_view label) {
  if (label == "RFL") {
    return "rflags";
  }
  const bool is_kept = (label.starts_with('R') && label != "RIP") || label == "MXCSR";
  return is_kept ? lower_case(label) : "";
}

// Only a whole system has the machine's registers.
bool is_riscv_process(std::string_view dump) {
  return !dump.contains("mstatus");
}

constexpr std::string_view riscv_start = " pc       ";

constexpr auto dialects = std::to_array<QemuDialect>({
    {.processor = arch::riscv32,
     .start = riscv_start,
     .first_line_size = riscv_start.size() + digits_in_32_bits,
     .pc_label = " pc ",
     .has_equal_signs = false,
     .name_of = riscv_name,
     .is_in_user_mode = is_riscv_process},
    {.processor = arch::riscv64,
     .start = riscv_start,
     .pc_label = " pc ",
     .has_equal_signs = false,
     .name_of = riscv_name,
     .is_in_user_mode = is_riscv_process},
    {.processor = arch::aarch64,
     .start = " PC=",
     .pc_label = " PC=",
     .name_of = aarch64_name,
     .is_in_user_mode = [](std::string_view dump) { return dump.contains("EL0t"); }},
    {.processor = arch::arm,
     .start = "R00=",
     .pc_label = "R15=",
     .name_of = arm_name,
     .is_in_user_mode = [](std::string_view dump) { return dump.contains("usr32"); }},
    {.processor = arch::x86_64,
     .start = "RAX=",
     .pc_label = "RIP=",
     .name_of = x86_name,
     .is_in_user_mode = [](std::string_view dump) { return dump.contains("CPL=3"); }},
});

}  // namespace

// This runs for many lines of a log. Comparing a fixed size first spares most of them a call.
const QemuDialect* dialect_of_qemu_dump(std::string_view line) {
  constexpr size_t shortest_start = 4;
  if (line.size() < shortest_start) {
    return nullptr;
  }
  for (const QemuDialect& dialect : dialects) {
    if (std::memcmp(line.data(), dialect.start.data(), shortest_start) == 0 &&
        (dialect.first_line_size == 0 || dialect.first_line_size == line.size()) &&
        line.starts_with(dialect.start)) {
      return &dialect;
    }
  }
  return nullptr;
}

std::optional<Address> pc_of_qemu_dump(std::string_view text, const QemuDialect& dialect) {
  const size_t at = text.find(dialect.pc_label);
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  text.remove_prefix(at + dialect.pc_label.size());
  take_blanks(text);
  return take_hex(text);
}

std::optional<uint64_t> qemu_register_number(std::string_view prefix, std::string_view label) {
  constexpr uint64_t register_count = 32;
  const auto number = take_prefix(label, prefix) ? take_decimal(label) : std::nullopt;
  return number && *number < register_count ? number : std::nullopt;
}

}  // namespace limn::trace
