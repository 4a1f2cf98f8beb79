#include "debug/linux/riscv_prologue.h"

#include "debug/linux/riscv_instruction.h"

namespace limn::debug::riscv {
namespace {

using Kind = Instruction::Kind;
using dwarf::Row;
using dwarf::Rule;

// In instructions.
constexpr size_t longest_function = 16384;
constexpr size_t longest_prologue = 64;
constexpr size_t longest_look_ahead = 512;

// Where the nearest instruction before `offset` is that `matches`.
template <typename Matches>
std::optional<size_t> find_before(Bytes code, size_t offset, size_t most_steps, Matches matches) {
  std::optional<size_t> place = offset;
  for (size_t step = 0; step < most_steps; ++step) {
    place = previous_instruction(code, *place);
    if (!place || matches(decode(code, *place).value_or(Instruction()))) {
      return place;
    }
  }
  return std::nullopt;
}

std::optional<size_t> find_frame_start(Bytes code, size_t offset) {
  return find_before(code, offset, longest_prologue, [](const Instruction& instruction) {
    return instruction.moves_stack() && instruction.immediate < 0;
  });
}

Rule offset_rule(Rule::Kind kind, int64_t value) {
  return {.kind = kind, .value = static_cast<int32_t>(value)};
}

// Follows what a function does to its frame, from its first move of the stack pointer.
class Prologue {
 public:
  // Returns false at the prologue's end.
  bool add(const Instruction& instruction) {
    const bool has_saved_ra = row_.registers[ra].kind != Rule::Kind::unchanged;
    if (const int64_t move = stack_move(instruction); move != 0) {
      // A frame may be given up on a side path before the function has made all of it.
      size_ -= std::min<int64_t>(move, 0);
      return move < 0 || !has_saved_ra;
    }
    if (instruction.saves(ra) || instruction.saves(s0)) {
      Rule& rule = row_.registers[instruction.source];
      if (rule.kind == Rule::Kind::unchanged) {
        rule = offset_rule(Rule::Kind::saved_at_offset, instruction.immediate - size_);
      }
    } else if (instruction.kind == Kind::add_immediate) {
      if (instruction.target == s0 && instruction.base == sp && !above_frame_pointer_) {
        above_frame_pointer_ = size_ - instruction.immediate;
      }
      constants_[instruction.target] = constants_[instruction.base] + instruction.immediate;
      constants_[zero] = 0;
    }
    return instruction.kind != Kind::call || !has_saved_ra;
  }

  // A frame pointer points just above the return address. Otherwise s0 is an ordinary register.
  Row row() {
    const Rule saved = row_.registers[ra];
    const bool has_frame_pointer =
        saved.kind != Rule::Kind::unchanged && above_frame_pointer_ == -(saved.value + 8);
    row_.cfa_register = has_frame_pointer ? s0 : sp;
    row_.cfa =
        offset_rule(Rule::Kind::is_offset, has_frame_pointer ? *above_frame_pointer_ : size_);
    return row_;
  }

 private:
  // A move of over 2 KiB takes its distance from a register.
  int64_t stack_move(const Instruction& instruction) const {
    if (instruction.kind == Kind::add && instruction.target == sp && instruction.base == sp) {
      return constants_[instruction.source];
    }
    return instruction.moves_stack() ? instruction.immediate : 0;
  }

  Row row_;
  int64_t size_ = 0;
  std::optional<int64_t> above_frame_pointer_;  // From s0 to the CFA.
  std::array<int64_t, dwarf::Registers::count> constants_{};
};

std::optional<Row> read_prologue(Bytes code, std::optional<size_t> start, size_t end) {
  if (!start) {
    return std::nullopt;
  }
  Prologue prologue;
  for (size_t place = *start; place < end;) {
    const std::optional<Instruction> instruction = decode(code, place);
    if (!instruction || !prologue.add(*instruction)) {
      break;
    }
    place += instruction->size;
  }
  return prologue.row();
}

}  // namespace

std::optional<Row> row_after_call(Bytes code, size_t offset) {
  const std::optional<size_t> save = find_before(
      code, offset, longest_function, [](const Instruction& each) { return each.saves(ra); });
  return save ? read_prologue(code, find_frame_start(code, *save), offset) : std::nullopt;
}

// What comes next on a straight path tells how far the function has got with its frame.
std::optional<Row> row_at_instruction(Bytes code, size_t offset) {
  int64_t moved = 0;
  size_t place = offset;
  for (size_t step = 0; step < longest_look_ahead; ++step) {
    const std::optional<Instruction> next = decode(code, place);
    const bool starts_frame = next && next->moves_stack() && next->immediate < 0;
    // A frame that starts after another has ended is that of a tail call's target.
    if (!next || next->kind == Kind::jump_to_base || (starts_frame && moved > 0)) {
      break;
    }
    if (next->kind == Kind::call || next->restores(ra)) {
      return row_after_call(code, offset);
    }
    if (next->saves(ra)) {
      if (moved < 0) {
        break;
      }
      return read_prologue(code, find_frame_start(code, offset), offset);
    }
    moved += next->moves_stack() ? next->immediate : 0;
    place += next->kind == Kind::jump ? static_cast<size_t>(next->immediate) : next->size;
  }
  return Row{.cfa_register = sp,
             .cfa = offset_rule(Rule::Kind::is_offset, std::max<int64_t>(moved, 0))};
}

bool follows_call(Bytes code, size_t offset) {
  const std::optional<size_t> place = previous_instruction(code, offset);
  const std::optional<Instruction> before = place ? decode(code, *place) : std::nullopt;
  return before && before->kind == Kind::call && *place + before->size == offset;
}

}  // namespace limn::debug::riscv
