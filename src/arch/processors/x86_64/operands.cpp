#include "arch/processors/x86_64/operands.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/host/text.h"

namespace limn::arch {
namespace {

std::optional<RegisterOperand> part_of(const Processor& processor, std::string_view whole,
                                       uint16_t size, uint8_t first_byte = 0) {
  const Register* target = processor.registers.find(whole);
  if (target == nullptr ||
      (target->kind != Register::Kind::general && target->kind != Register::Kind::vector)) {
    return std::nullopt;
  }
  // Writing 32 bits clears the rest, and writing fewer does not.
  return RegisterOperand{
      .target = target, .size = size, .first_byte = first_byte, .keeps_rest = size < 4};
}

uint16_t size_stated_in(std::string_view text) {
  constexpr auto sizes = std::to_array<std::pair<std::string_view, uint16_t>>({{"byte ", 1},
                                                                               {"word ", 2},
                                                                               {"dword ", 4},
                                                                               {"qword ", 8},
                                                                               {"tbyte ", 10},
                                                                               {"xmmword ", 16},
                                                                               {"ymmword ", 32},
                                                                               {"zmmword ", 64}});
  const auto* found =
      std::ranges::find_if(sizes, [&](const auto& each) { return text.starts_with(each.first); });
  return found != sizes.end() ? found->second : 0;
}

// Adds `rax`, `4*rax`, `rip` or a number to the address. Returns false if it cannot have that.
bool add_summand(const Processor& processor, std::string_view text, bool is_negative, uint64_t next,
                 MemoryOperand& memory) {
  if (const std::optional<int64_t> parsed = parse_immediate(text); parsed || text == "rip") {
    const uint64_t number = parsed ? *parsed : next;
    memory.offset = static_cast<int64_t>(memory.offset + (is_negative ? -number : number));
    return true;
  }
  const size_t star = text.find('*');
  const bool is_scaled = star != std::string_view::npos;
  const std::string_view name = text.substr(star + 1);
  if (name == "riz") {  // It stands for no index.
    return true;
  }
  const std::optional<RegisterOperand> part = x86_register_called(processor, name);
  const Register*& place = is_scaled || memory.base != nullptr ? memory.index : memory.base;
  if (!part || part->size != sizeof(uint64_t) || place != nullptr) {
    return false;
  }
  place = part->target;
  if (is_scaled) {
    memory.shift = std::countr_zero(static_cast<uint64_t>(text[0] - '0'));
  }
  return true;
}

// `qword ptr fs:[rax + 8*rbx - 0x10]`
X86Operand parse_x86_address(const Processor& processor, std::string_view text, uint64_t next) {
  MemoryOperand memory{.size = size_stated_in(text)};
  if (text.contains("fs:") || text.contains("gs:")) {
    memory.base = processor.registers.find(text.contains("fs:") ? "fs_base" : "gs_base");
  }
  std::string_view rest = text.substr(text.find('[') + 1);
  rest = rest.substr(0, rest.find(']'));
  for (bool is_negative = false; !rest.empty();) {
    const size_t end = std::min(rest.find(' '), rest.size());
    if (!add_summand(processor, rest.substr(0, end), is_negative, next, memory)) {
      return {.has_unknown_address = true};
    }
    is_negative = rest.substr(end).starts_with(" - ");
    rest.remove_prefix(std::min(end + std::string_view(" + ").size(), rest.size()));
  }
  return {.memory = memory};
}

}  // namespace

std::optional<RegisterOperand> x86_register_called(const Processor& processor,
                                                   std::string_view name) {
  if (name.size() < 2) {
    return std::nullopt;
  }
  if (name.starts_with("xmm") || name.starts_with("ymm")) {
    return part_of(processor, fmt::format("x{}", name.substr(1)),
                   name[0] == 'y' ? 2 * xmm_size : xmm_size);
  }
  if (name[0] == 'r') {
    const bool is_numbered = name[1] >= '0' && name[1] <= '9';
    const size_t suffix =
        is_numbered ? std::string_view("bwd").find(name.back()) : std::string::npos;
    return suffix == std::string::npos
               ? part_of(processor, name, 8)
               : part_of(processor, name.substr(0, name.size() - 1), 1 << suffix);
  }
  if (name[0] == 'e') {
    return part_of(processor, fmt::format("r{}", name.substr(1)), 4);
  }
  if (name.size() == 2 && (name[1] == 'l' || name[1] == 'h')) {
    return part_of(processor, fmt::format("r{}x", name[0]), 1, name[1] == 'h' ? 1 : 0);
  }
  const bool is_byte = name.size() == 3 && name[2] == 'l';  // As `sil` is.
  return part_of(processor, fmt::format("r{}", is_byte ? name.substr(0, 2) : name),
                 is_byte ? 1 : 2);
}

std::vector<X86Operand> parse_x86_operands(const Processor& processor, const Assembly& assembly,
                                           uint64_t next) {
  std::vector<X86Operand> operands;
  for (const std::string_view text : split_operands(assembly.operands)) {
    operands.push_back(text.contains('[') ? parse_x86_address(processor, text, next)
                                          : X86Operand{.part = x86_register_called(processor, text),
                                                       .number = parse_immediate(text)});
  }
  return operands;
}

std::vector<RegisterOperand> x86_vector_parts(const Processor& processor,
                                              const RegisterOperand& whole, size_t first,
                                              size_t size) {
  std::vector<RegisterOperand> parts;
  for (size_t at = first; at < first + size; at += parts.back().size) {
    RegisterOperand part = whole;
    if (at >= xmm_size) {
      part.target = processor.registers.find(fmt::format("y{}h", whole.target->name.substr(1)));
    }
    part.first_byte = at % xmm_size;
    part.size = std::min<size_t>(first + size - at, xmm_size - part.first_byte);
    part.position = at - first;
    if (part.target == nullptr) {
      break;
    }
    parts.push_back(part);
  }
  return parts;
}

}  // namespace limn::arch
