#include "dwarf/frame_rules.h"

#include "dwarf/limits.h"

namespace limn::dwarf {
namespace {

using Kind = Rule::Kind;

// DWARF 5, section 7.24. The first three keep their operand in the code's low six bits.
constexpr uint8_t operand_mask = 0x3f;
enum class Instruction : uint8_t {
  advance_loc = 0x40,
  offset = 0x80,
  restore = 0xc0,
  nop = 0x00,
  set_loc = 0x01,
  advance_loc1 = 0x02,
  advance_loc2 = 0x03,
  advance_loc4 = 0x04,
  offset_extended = 0x05,
  restore_extended = 0x06,
  undefined = 0x07,
  same_value = 0x08,
  in_register = 0x09,
  remember_state = 0x0a,
  restore_state = 0x0b,
  def_cfa = 0x0c,
  def_cfa_register = 0x0d,
  def_cfa_offset = 0x0e,
  def_cfa_expression = 0x0f,
  expression = 0x10,
  offset_extended_sf = 0x11,
  def_cfa_sf = 0x12,
  def_cfa_offset_sf = 0x13,
  val_offset = 0x14,
  val_offset_sf = 0x15,
  val_expression = 0x16,
  aarch64_negate_ra_state_with_pc = 0x2c,
  aarch64_negate_ra_state = 0x2d,
  gnu_args_size = 0x2e,
  gnu_negative_offset_extended = 0x2f,
};

class RowBuilder {
 public:
  RowBuilder(const FrameDescription& description, Address wanted, Row& row)
      : description_(description), wanted_(wanted), location_(description.code.begin), row_(row) {}

  bool build() {
    if (!run(description_.common_instructions)) {
      return false;
    }
    initial_ = row_;
    return run(description_.instructions);
  }

 private:
  bool run(Cursor instructions) {
    cursor_ = instructions;
    while (!cursor_.at_end() && location_ <= wanted_) {
      const uint8_t code = cursor_.u8();
      const auto instruction =
          static_cast<Instruction>(code > operand_mask ? code & ~operand_mask : code);
      if (!move(instruction, code & operand_mask) && !define_cfa(instruction) &&
          !change_state(instruction)) {
        define_register(instruction, code > operand_mask ? code & operand_mask : cursor_.uleb());
      }
    }
    return !cursor_.failed();
  }

  Rule make_rule(Kind kind, uint64_t value) {
    const auto narrow = static_cast<int32_t>(value);
    if (narrow != static_cast<int64_t>(value)) {
      cursor_.fail();
    }
    return {.kind = kind, .value = narrow};
  }

  Rule factored(Kind kind, uint64_t count) {
    return make_rule(kind, count * static_cast<uint64_t>(description_.data_factor));
  }

  Rule take_expression(Kind kind) {
    const Rule rule = make_rule(kind, cursor_.offset());
    cursor_.skip(cursor_.uleb());
    return rule;
  }

  bool move(Instruction instruction, uint64_t steps) {
    switch (instruction) {
      case Instruction::set_loc:
        location_ =
            read_encoded_pointer(description_.section, description_.pointer_encoding, cursor_);
        return true;
      case Instruction::advance_loc:
        break;
      case Instruction::advance_loc1:
        steps = cursor_.u8();
        break;
      case Instruction::advance_loc2:
        steps = cursor_.u16();
        break;
      case Instruction::advance_loc4:
        steps = cursor_.u32();
        break;
      default:
        return false;
    }
    location_ += steps * description_.code_factor;
    return true;
  }

  bool define_cfa(Instruction instruction) {
    using enum Instruction;
    if (instruction == def_cfa || instruction == def_cfa_sf || instruction == def_cfa_register) {
      row_.cfa_register = make_rule(Kind::in_register, cursor_.uleb()).value;
    }
    switch (instruction) {
      case def_cfa:
      case def_cfa_offset:
        row_.cfa = make_rule(Kind::is_offset, cursor_.uleb());
        return true;
      case def_cfa_sf:
      case def_cfa_offset_sf:
        row_.cfa = factored(Kind::is_offset, cursor_.sleb());
        return true;
      case def_cfa_expression:
        last_cfa_offset_ = row_.cfa.kind == Kind::is_offset ? row_.cfa.value : last_cfa_offset_;
        row_.cfa = take_expression(Kind::is_expression);
        return true;
      case def_cfa_register:
        // DWARF forbids this after an expression, but assembly relies on what GCC's runtime does.
        if (row_.cfa.kind != Kind::is_offset) {
          row_.cfa = {.kind = Kind::is_offset, .value = last_cfa_offset_};
        }
        return true;
      default:
        return false;
    }
  }

  bool change_state(Instruction instruction) {
    switch (instruction) {
      case Instruction::remember_state:
        if (remembered_count_ == remembered_.size()) {
          cursor_.fail();
        } else {
          remembered_[remembered_count_++] = row_;
        }
        return true;
      case Instruction::restore_state:
        if (remembered_count_ == 0) {
          cursor_.fail();
        } else {
          row_ = remembered_[--remembered_count_];
        }
        return true;
      case Instruction::gnu_args_size:
        cursor_.uleb();
        return true;
      // Whether a return address is signed need not be known: the unwinder strips every one.
      case Instruction::aarch64_negate_ra_state:
      case Instruction::aarch64_negate_ra_state_with_pc:
      case Instruction::nop:
        return true;
      default:
        return false;
    }
  }

  // Rules for floating-point and vector registers are read and dropped.
  void define_register(Instruction instruction, uint64_t number) {
    const bool is_kept = number < Registers::count;
    const Rule rule = read_rule(instruction, is_kept ? initial_.registers[number] : Rule());
    if (is_kept) {
      row_.registers[number] = rule;
    }
  }

  Rule read_rule(Instruction instruction, Rule initial) {
    switch (instruction) {
      case Instruction::offset:
      case Instruction::offset_extended:
        return factored(Kind::saved_at_offset, cursor_.uleb());
      case Instruction::offset_extended_sf:
        return factored(Kind::saved_at_offset, cursor_.sleb());
      case Instruction::gnu_negative_offset_extended:
        return factored(Kind::saved_at_offset, -cursor_.uleb());
      case Instruction::val_offset:
        return factored(Kind::is_offset, cursor_.uleb());
      case Instruction::val_offset_sf:
        return factored(Kind::is_offset, cursor_.sleb());
      case Instruction::restore:
      case Instruction::restore_extended:
        return initial;
      case Instruction::undefined:
        return {.kind = Kind::undefined};
      case Instruction::same_value:
        return {.kind = Kind::unchanged};
      case Instruction::in_register:
        return make_rule(Kind::in_register, cursor_.uleb());
      case Instruction::expression:
        return take_expression(Kind::saved_at_expression);
      case Instruction::val_expression:
        return take_expression(Kind::is_expression);
      default:
        cursor_.fail();
        return {};
    }
  }

  const FrameDescription& description_;
  Address wanted_;
  Address location_;
  Cursor cursor_;
  Row& row_;
  Row initial_;
  int32_t last_cfa_offset_ = 0;
  std::array<Row, max_remembered_rows> remembered_;
  size_t remembered_count_ = 0;
};

}  // namespace

std::optional<FrameRules> rules_at(const FrameDescription& description, Address address) {
  std::optional<FrameRules> rules(std::in_place);
  rules->section = description.section;
  rules->return_address_register = description.return_address_register;
  rules->is_signal_frame = description.is_signal_frame;
  if (description.return_address_register >= Registers::count ||
      !RowBuilder(description, address, rules->row).build()) {
    rules.reset();
  }
  return rules;
}

}  // namespace limn::dwarf
