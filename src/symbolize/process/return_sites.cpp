#include "symbolize/process/return_sites.h"

#include <algorithm>
#include <array>

#include "base/core/cursor.h"
#include "object/elf.h"

namespace limn::symbolize {
namespace {

// The two parts of a section's code around an address. Both are empty in a debug file.
struct CodeAround {
  Bytes before;
  Bytes after;
};

CodeAround code_around(const Module& module, Address address) {
  const object::Section* section = module.program().code_section_at(address);
  if (section == nullptr || address - section->address >= section->plain_bytes().size()) {
    return {};
  }
  const Bytes code = section->plain_bytes();
  const uint64_t offset = address - section->address;
  return {.before = code.first(offset), .after = code.subspan(offset)};
}

// Returns whether `code` is exactly one `call` through a register or memory, without prefixes.
bool is_x86_indirect_call(Bytes code) {
  constexpr uint8_t opcode = 0xff;
  constexpr int call_extension = 2;
  constexpr int register_mode = 3;
  constexpr int with_index = 4;
  constexpr int without_base = 5;
  constexpr auto displacement_sizes = std::to_array<size_t>({0, 1, 4, 0});
  if (code[0] != opcode || (code[1] >> 3 & 7) != call_extension) {
    return false;
  }
  const int mode = code[1] >> 6;
  const bool has_index = mode != register_mode && (code[1] & 7) == with_index;
  const size_t head = has_index ? 3 : 2;
  const bool is_absolute = mode == 0 && code.size() >= head && (code[head - 1] & 7) == without_base;
  return code.size() == head + (is_absolute ? 4 : displacement_sizes[mode]);
}

bool ends_with_x86_call(Bytes code) {
  constexpr uint8_t direct_call = 0xe8;
  constexpr size_t direct_size = 5;
  constexpr size_t longest_call = 7;
  for (size_t size = 2; size <= std::min(longest_call, code.size()); ++size) {
    const Bytes last = code.last(size);
    if ((size == direct_size && last[0] == direct_call) || is_x86_indirect_call(last)) {
      return true;
    }
  }
  return false;
}

bool ends_with_aarch64_call(Bytes code) {
  const uint32_t word =
      Cursor(code.last(std::min<size_t>(code.size(), 4)), ByteOrder::little).u32();
  const bool is_bl = (word & 0xfc000000) == 0x94000000;
  const bool is_blr = (word & 0xfefff000) == 0xd63f0000;  // With or without authentication.
  return is_bl || is_blr;
}

}  // namespace

// The C library may be stripped, and a debug file has no code, so either sign will do.
bool is_signal_trampoline(const Module& module, Address address) {
  // `mov $SYS_rt_sigreturn, %rax; syscall`
  constexpr auto trampoline = std::to_array<uint8_t>({0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05});
  const Bytes code = code_around(module, address).after;
  if (code.size() >= trampoline.size()) {
    return std::ranges::equal(code.first(trampoline.size()), trampoline);
  }
  return std::ranges::any_of(module.symbols().table().starting_at(address),
                             [](const auto& symbol) { return symbol.name == "__restore_rt"; });
}

bool may_follow_call(const Module& module, Address address) {
  namespace machine = object::elf::machine;
  const Bytes code = code_around(module, address).before;
  const uint16_t processor = module.program().machine;
  if (code.empty()) {
    return true;
  }
  if (processor == machine::x86_64 || processor == machine::x86) {
    return ends_with_x86_call(code);
  }
  return processor != machine::aarch64 || ends_with_aarch64_call(code);
}

}  // namespace limn::symbolize
