#include "arch/processors/riscv/pushes.h"

#include <ranges>
#include <utility>

#include "base/core/riscv.h"

namespace limn::arch {
namespace {

// Bits 12 to 8 choose among those that have a list of registers.
enum class ListForm : uint8_t {
  push = 0x18,
  pop = 0x1a,
  pop_return_zero = 0x1c,
  pop_return = 0x1e
};

RegisterOperand whole_register(const Processor& processor, uint32_t number) {
  return {.target = processor.registers.with_dwarf_number(number), .size = processor.word_size};
}

// Returns the number of `s0`, `s1` and so on.
uint32_t saved_register(uint32_t index) {
  constexpr uint32_t s2 = 18;
  return index < 2 ? riscv::s0 + index : s2 + index - 2;
}

// The list is `ra` and the first saved registers. There is no code for one that ends with `s10`.
std::vector<uint32_t> registers_in_list(uint32_t code) {
  constexpr uint32_t only_ra = 4;
  constexpr uint32_t all = 15;
  std::vector<uint32_t> numbers;
  if (code >= only_ra) {
    numbers.push_back(riscv::ra);
    for (uint32_t index = 0; index < code - only_ra + (code == all ? 1 : 0); ++index) {
      numbers.push_back(saved_register(index));
    }
  }
  return numbers;
}

// The last register of the list is just below the caller's stack pointer.
bool add_list(const Processor& processor, uint32_t bits, ListForm form, Meaning& meaning) {
  constexpr int64_t alignment = 16;
  const std::vector<uint32_t> numbers = registers_in_list(bits >> 4 & 0xf);
  const int64_t saved_size = std::ssize(numbers) * processor.word_size;
  const int64_t frame_size =
      (((saved_size + alignment - 1) / alignment) + (bits >> 2 & 3)) * alignment;
  const bool is_push = form == ListForm::push;
  RegisterOperand stack_pointer = whole_register(processor, riscv::sp);
  meaning.add_write(stack_pointer);
  stack_pointer.is_address = true;
  meaning.add_read(stack_pointer);
  int64_t offset = is_push ? 0 : frame_size;
  for (const uint32_t number : std::views::reverse(numbers)) {
    const RegisterOperand data = whole_register(processor, number);
    offset -= processor.word_size;
    meaning.accesses.push_back({.is_store = is_push,
                                .base = stack_pointer.target,
                                .offset = offset,
                                .size = processor.word_size,
                                .data = data});
    is_push ? meaning.add_read(data) : meaning.add_write(data);
  }
  if (form == ListForm::pop_return_zero) {
    meaning.add_write(whole_register(processor, riscv::a0));
  }
  meaning.flow = is_push || form == ListForm::pop ? Flow::plain : Flow::leave;
  return !numbers.empty();
}

// `cm.mvsa01` and `cm.mva01s`.
bool add_paired_move(const Processor& processor, uint32_t bits, Meaning& meaning) {
  const bool is_to_arguments = (bits >> 6 & 1) != 0;
  for (const uint32_t index : {0, 1}) {
    const RegisterOperand argument = whole_register(processor, riscv::a0 + index);
    const RegisterOperand saved =
        whole_register(processor, saved_register(bits >> (index == 0 ? 7 : 2) & 7));
    meaning.add_read(is_to_arguments ? saved : argument);
    meaning.add_write(is_to_arguments ? argument : saved);
  }
  meaning.is_copy = true;
  return (bits >> 5 & 1) != 0;
}

// `cm.jt` has the first entries of the table, and `cm.jalt` the rest.
void add_table_jump(const Processor& processor, uint32_t bits, Meaning& meaning) {
  constexpr uint32_t first_call = 32;
  const bool is_call = (bits >> 2 & 0xff) >= first_call;
  meaning.flow = is_call ? Flow::call : Flow::branch;
  if (is_call) {
    meaning.add_write(whole_register(processor, riscv::ra));
  }
}

}  // namespace

std::optional<Meaning> meaning_of_riscv_push(const Processor& processor, uint32_t bits) {
  constexpr uint32_t table_jumps = 0;
  constexpr uint32_t paired_moves = 3;
  Meaning meaning{.size = 2, .flow = Flow::plain, .certainty = Meaning::Writes::exact};
  const uint32_t group = bits >> 10 & 7;
  const uint32_t form = bits >> 8 & 0x1f;
  bool is_valid = group == table_jumps;
  if (group == table_jumps) {
    add_table_jump(processor, bits, meaning);
  } else if (group == paired_moves) {
    is_valid = add_paired_move(processor, bits, meaning);
  } else if (form >= std::to_underlying(ListForm::push) && form % 2 == 0) {
    is_valid = add_list(processor, bits, static_cast<ListForm>(form), meaning);
  }
  return is_valid ? std::optional(meaning) : std::nullopt;
}

}  // namespace limn::arch
