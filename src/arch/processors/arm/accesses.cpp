#include "arch/processors/arm/accesses.h"

#include <algorithm>

#include "base/host/text.h"

namespace limn::arch {
namespace {

// Returns the registers of a list such as `{r4-r7, lr}`, or nothing if it has anything else.
std::vector<const Register*> registers_in(const Processor& processor, std::string_view list) {
  std::vector<const Register*> registers;
  for (const std::string_view item : split_operands(list.substr(1, list.find('}') - 1))) {
    const size_t dash = item.find('-');
    const Register* first = processor.registers.find(trimmed(item.substr(0, dash)));
    const Register* last = processor.registers.find(trimmed(item.substr(dash + 1)));
    if (first == nullptr || last == nullptr || last < first || last->size != first->size) {
      return {};
    }
    for (const Register* each = first; each <= last; ++each) {
      registers.push_back(each);
    }
  }
  return registers;
}

// Reads `[r0]`, `[r0, #8]` or `[r0, r1, lsl #2]`. What follows the bracket only changes the base.
std::optional<MemoryOperand> parse_arm_address(const Processor& processor, std::string_view text) {
  constexpr int64_t widest_shift = 4;
  const std::vector<std::string_view> parts = split_operands(text.substr(1, text.find(']') - 1));
  MemoryOperand memory{.base = parts.empty() ? nullptr : processor.registers.find(parts[0])};
  if (memory.base == nullptr || memory.base->kind != Register::Kind::general) {
    return std::nullopt;
  }
  if (const auto offset = parts.size() > 1 ? parse_immediate(parts[1]) : 0) {
    memory.offset = *offset;
    return memory;
  }
  memory.index = processor.registers.find(parts[1]);
  std::optional<int64_t> shift = 0;
  if (parts.size() != 2) {
    shift = parts[2].starts_with("lsl") ? parse_immediate(parts[2].substr(3)) : std::nullopt;
  }
  if (memory.index == nullptr || !shift || *shift < 0 || *shift > widest_shift) {
    return std::nullopt;
  }
  memory.shift = *shift;
  return memory;
}

// A transfer of registers to or from memory, in which the first has the lowest address.
struct Transfer {
  MemoryOperand start;
  std::vector<const Register*> registers;
};

std::optional<Transfer> parse_list_transfer(const Processor& processor, const Assembly& assembly,
                                            std::span<const std::string_view> operands) {
  const bool is_on_stack = assembly.starts_with({"push", "pop", "vpush", "vpop"});
  const std::string_view base =
      is_on_stack ? processor.stack_pointer : operands[0].substr(0, operands[0].find('!'));
  Transfer transfer{.start = {.base = processor.registers.find(base)}};
  if (operands.back().starts_with('{') && operands.back().ends_with('}')) {
    transfer.registers = registers_in(processor, operands.back());
  }
  // The letters after the mnemonic say whether the address goes up or down, and before or after.
  const std::string_view mode =
      std::string_view(assembly.mnemonic).substr(assembly.mnemonic.find('m') + 1, 2);
  const bool names_stack =
      !is_on_stack && (mode == "fd" || mode == "ed" || mode == "fa" || mode == "ea");
  if (transfer.start.base == nullptr || transfer.registers.empty() || names_stack) {
    return std::nullopt;
  }
  const auto size = static_cast<int64_t>(transfer.registers.size() * transfer.registers[0]->size);
  if (is_on_stack ? assembly.mnemonic.contains("push") : mode == "db") {
    transfer.start.offset = -size;
  } else if (!is_on_stack && (mode == "ib" || mode == "da")) {
    transfer.start.offset = processor.word_size - (mode == "da" ? size : 0);
  }
  return transfer;
}

std::optional<Transfer> parse_single_transfer(const Processor& processor,
                                              std::span<const std::string_view> operands) {
  Transfer transfer;
  for (const std::string_view operand : operands) {
    if (operand.starts_with('[')) {
      const std::optional<MemoryOperand> start = parse_arm_address(processor, operand);
      transfer.start = start.value_or(MemoryOperand());
      break;
    }
    transfer.registers.push_back(processor.registers.find(operand));
  }
  const bool is_whole = transfer.start.base != nullptr && !transfer.registers.empty() &&
                        std::ranges::count(transfer.registers, nullptr) == 0;
  return is_whole ? std::optional(transfer) : std::nullopt;
}

}  // namespace

void add_arm_accesses(const Processor& processor, const Assembly& assembly, uint8_t size,
                      bool may_be_skipped, Meaning& meaning) {
  const bool is_store = assembly.starts_with({"st", "vst", "push", "vpush", "swp", "srs"});
  const std::vector<std::string_view> operands = split_operands(assembly.operands);
  std::optional<Transfer> transfer;
  if (!operands.empty() &&
      assembly.starts_with({"push", "pop", "vpush", "vpop", "ldm", "stm", "vldm", "vstm"})) {
    transfer = parse_list_transfer(processor, assembly, operands);
  } else if (assembly.starts_with({"ldr", "str", "vldr", "vstr"})) {
    transfer = parse_single_transfer(processor, operands);
  }
  // An exclusive store may fail, and its first register says whether it did.
  const bool is_exclusive = assembly.starts_with({"strex"});
  const bool lacks_second =
      assembly.starts_with({"ldrd", "strd"}) && transfer && transfer->registers.size() != 2;
  if (!transfer || lacks_second || (is_exclusive && transfer->registers.size() < 2) ||
      (may_be_skipped && !is_store)) {
    meaning.may_store_anywhere = is_store;
    return;
  }
  const uint8_t float_size = assembly.suffix == "16" ? 2 : 0;
  MemoryOperand access = transfer->start;
  access.is_store = is_store;
  access.is_vague = may_be_skipped || is_exclusive;
  for (const Register* each : std::span(transfer->registers).subspan(is_exclusive ? 1 : 0)) {
    const bool is_float = each->kind == Register::Kind::floating;
    const uint8_t stated_size = is_float ? float_size : size;
    access.size = stated_size != 0 ? stated_size : each->size;
    access.data.reset();
    if (each->kind != Register::Kind::program_counter) {
      access.data = {.target = each,
                     .size = access.size,
                     .format = is_float ? Format{float_type(access.size)} : Format()};
    }
    meaning.accesses.push_back(access);
    access.offset += access.size;
  }
}

}  // namespace limn::arch
