#pragma once

#include <utility>

#include "sim/checks/marks.h"

namespace limn::sim {

// What the quick loop does for an op. The commonest have a kind of their own.
enum class Quick : uint8_t {
  add_immediate,
  add,
  subtract,
  shift_left,  // These three are by a constant.
  shift_right,
  shift_right_signed,
  bit_and,
  bit_or,
  bit_xor,  // It has no constant.
  less_unsigned,
  multiply,
  other_integer,
  pointer_mark,
  other_mark,

  branch_equal,
  branch_unequal,
  branch_less,
  branch_not_less,
  branch_less_unsigned,
  branch_not_less_unsigned,
  jump,
  jump_to_register,

  load_byte,
  load_signed_byte,
  load_half,
  load_signed_half,
  load_word,
  load_single,
  load_double,
  store_byte,
  store_half,
  store_word,
  store_double,

  single_add,
  single_subtract,
  single_multiply,
  single_multiply_add,
  other_single,
  double_add,
  double_subtract,
  double_multiply,
  double_multiply_add,
  other_double,

  none,  // It always takes the slow way.
};

constexpr size_t quick_kind_count = std::to_underlying(Quick::none) + 1;

// The host's jump to the next op costs more than most ops do, so a common op and the one after it
// share a handler. The first of such a pair is one of those that do not branch.
constexpr std::array paired_kinds = {
    Quick::add_immediate,       Quick::add,          Quick::shift_left,
    Quick::shift_right,         Quick::bit_and,      Quick::bit_xor,
    Quick::load_word,           Quick::load_single,  Quick::store_word,
    Quick::single_multiply_add, Quick::branch_equal, Quick::branch_unequal};
constexpr size_t first_in_pair_count = paired_kinds.size() - 2;

// Each kind has the handler with its own number, and those of the pairs follow.
constexpr size_t quick_handler_count =
    quick_kind_count + (first_in_pair_count * paired_kinds.size());
static_assert(quick_handler_count <= UINT8_MAX);

// An op in 8 bytes. A jump's immediate counts ops, and that of a fused multiplication has its third
// register in the low byte and its variant above.
struct QuickOp {
  uint8_t handler = 0;
  uint8_t rd = 0;
  uint8_t rs1 = 0;
  uint8_t rs2 = 0;
  int32_t immediate = 0;
};

// It has the same indexes as the `Code`.
struct QuickCode {
  QuickCode(const Code& code, const Marks& marks);

  std::vector<QuickOp> ops;
  // For an op that marks a pointer: its shadow, were the variable at address 0.
  std::vector<Shadow> pointers;
};

}  // namespace limn::sim
