#pragma once

#include <cstring>
#include <functional>

#include "sim/core/integer.h"
#include "sim/core/quick_floats.h"
#include "sim/tile.h"

namespace limn::sim {

// Addresses from `begin` on, in whole doubles. One comparison tells whether an access is among them
// and aligned, since the rotation makes a misaligned one seem far away.
struct AlignedRange {
  explicit AlignedRange(Range range)
      : begin(align_up(range.begin, sizeof(double))),
        size(range.end - std::min<Address>(begin, range.end)) {}

  template <typename Value>
  bool holds(uint32_t address) const {
    constexpr int shift = std::countr_zero(sizeof(Value));
    return std::rotr(address - begin, shift) < size >> shift;
  }

  uint32_t begin;
  uint32_t size;
};

// What the quick ops need of their tile, close together.
struct QuickContext {
  explicit QuickContext(Tile& tile)
      : program(*tile.program),
        first(program.quick_code().ops.data()),
        whole_ops(program.code().ops().data()),
        pages(tile.memory->own_pages().data()),
        shadow_pages(tile.shadows != nullptr ? tile.shadows->memory.pages() : nullptr),
        writable(program.file().writable.range),
        start(program.file().writable.start),
        neighbours(tile.neighbours),
        floats(*tile.registers, program.code().reads_float_flags()),
        watches_jumps(tile.maths_call != nullptr ||
                      (tile.shadows != nullptr && tile.shadows->watches_jumps())) {}

  const Program& program;
  const QuickOp* first;
  const Op* whole_ops;
  uint8_t* const* pages;
  const std::unique_ptr<ShadowMemory::Page>* shadow_pages;
  AlignedRange writable;
  uint32_t start;
  uint32_t neighbours;
  QuickFloats::Limits floats;
  bool watches_jumps;
};

// Runs ops in their usual cases. It is all inlined, so that its members are the host's registers.
// A call that returns false has changed nothing, and the op must take the slow way.
template <bool checks, bool records>
class QuickStep {
 public:
  QuickStep(const QuickOp* op, uint64_t* values, Shadow* shadows, StepLog::Entry* entry,
            const QuickContext& context)
      : op_(op), values_(values), shadows_(shadows), entry_(entry), context_(context) {}

  // These return the op that is to run next, and its place in the log.
  const QuickOp* op() const { return op_; }
  StepLog::Entry* entry() const { return entry_; }

  template <Quick kind>
  [[gnu::always_inline]] bool run() {
    using enum Operation;
    // clang-format off
    switch (kind) {
      case Quick::add_immediate: return add_immediate();
      case Quick::add: return on_registers(add);
      case Quick::subtract: return on_registers(subtract);
      case Quick::shift_left: return integer(shift_left, op_->immediate, {});
      case Quick::shift_right: return integer(shift_right, op_->immediate, {});
      case Quick::shift_right_signed: return integer(shift_right_signed, op_->immediate, {});
      case Quick::bit_and: return integer(bit_and);
      case Quick::bit_or: return integer(bit_or);
      case Quick::bit_xor: return on_registers(bit_xor);
      case Quick::less_unsigned: return integer(less_unsigned);
      case Quick::multiply: return on_registers(multiply);
      case Quick::other_integer: return integer(whole_op().operation);
      case Quick::pointer_mark: return mark_pointer();
      case Quick::other_mark: return !checks && integer(add);
      case Quick::branch_equal: return branch(branch_equal);
      case Quick::branch_unequal: return branch(branch_unequal);
      case Quick::branch_less: return branch(branch_less);
      case Quick::branch_not_less: return branch(branch_not_less);
      case Quick::branch_less_unsigned: return branch(branch_less_unsigned);
      case Quick::branch_not_less_unsigned: return branch(branch_not_less_unsigned);
      case Quick::jump: return jump_to(index() + op_->immediate);
      case Quick::jump_to_register: return jump_to(context_.program.code().index_at(address()));
      case Quick::load_byte: return load_value<uint8_t>();
      case Quick::load_signed_byte: return load_value<int8_t>();
      case Quick::load_half: return load_value<uint16_t>();
      case Quick::load_signed_half: return load_value<int16_t>();
      case Quick::load_word: return load_value<uint32_t>();
      case Quick::load_single: return load_value<uint32_t>(single_format.box());
      case Quick::load_double: return has_doubles && load_value<uint64_t>();
      case Quick::store_byte: return store_value<uint8_t>();
      case Quick::store_half: return store_value<uint16_t>();
      case Quick::store_word: return store_value<uint32_t>();
      case Quick::store_double: return store_value<uint64_t>();
      case Quick::single_add: return arithmetic<float>(std::plus());
      case Quick::single_subtract: return arithmetic<float>(std::minus());
      case Quick::single_multiply: return arithmetic<float>(std::multiplies());
      case Quick::single_multiply_add: return multiply_add<float>();
      case Quick::other_single: return other_float<float>();
      case Quick::double_add: return has_doubles && arithmetic<double>(std::plus());
      case Quick::double_subtract: return has_doubles && arithmetic<double>(std::minus());
      case Quick::double_multiply: return has_doubles && arithmetic<double>(std::multiplies());
      case Quick::double_multiply_add: return has_doubles && multiply_add<double>();
      case Quick::other_double: return has_doubles && other_float<double>();
      case Quick::none: return false;
    }
    // clang-format on
    std::unreachable();
  }

 private:
  uint32_t index() const { return op_ - context_.first; }
  const Op& whole_op() const { return context_.whole_ops[index()]; }
  uint32_t value_of(uint8_t number) const { return static_cast<uint32_t>(values_[number]); }
  uint32_t address() const { return value_of(op_->rs1) + op_->immediate; }
  Shadow shadow_of(uint8_t number) const { return checks ? shadows_[number] : Shadow(); }
  QuickFloats floats() const { return {values_, context_.floats}; }
  Shadow both_shadows() const { return shadow_of(op_->rs1) | shadow_of(op_->rs2); }

  // Most stay as they are, and a store would make the next op that reads it wait.
  [[gnu::always_inline]] void set_shadow(uint8_t number, Shadow shadow) {
    if (checks && shadows_[number] != shadow) {
      shadows_[number] = shadow;
    }
  }

  // Completes an op that writes no register, and goes on by that many.
  [[gnu::always_inline]] bool go_on(int32_t distance = 1, uint32_t written = 0) {
    if constexpr (records) {
      *entry_++ = {.site = index(), .value = written};
    }
    op_ += distance;
    return true;
  }

  [[gnu::always_inline]] bool complete(uint64_t result, Shadow shadow, int32_t distance = 1) {
    const uint8_t rd = op_->rd;
    values_[rd] = result;
    set_shadow(rd, shadow);
    return go_on(distance, static_cast<uint32_t>(result));
  }

  [[gnu::always_inline]] bool add_immediate() {
    const Shadow shadow = shadow_of(op_->rs1);
    return !shadow.is_unset() && complete(address(), shadow);
  }

  [[gnu::always_inline]] bool mark_pointer() {
    const Shadow start = Shadow::pointer(0, address(), 0);
    return complete(address(),
                    checks ? context_.program.quick_code().pointers[index()] + start : start);
  }

  [[gnu::always_inline]] bool on_registers(Operation operation) {
    return integer(operation, value_of(op_->rs2), shadow_of(op_->rs2));
  }

  [[gnu::always_inline]] bool integer(Operation operation) {
    return integer(operation, value_of(op_->rs2) + op_->immediate, shadow_of(op_->rs2));
  }

  [[gnu::always_inline]] bool integer(Operation operation, uint32_t b, Shadow of_b) {
    const uint32_t result = calculate_integer(operation, value_of(op_->rs1), b);
    const Shadow of_a = shadow_of(op_->rs1);
    using enum Operation;
    if (operation == add) {
      return !both_shadows().is_unset() && complete(result, of_a + of_b);
    }
    if (operation == subtract) {
      const bool may_be_distance = of_b.is_plain() && !of_a.is_plain() && b >= start_of_code;
      return !both_shadows().is_unset() && !may_be_distance && complete(result, of_a - of_b);
    }
    if (operation == less_unsigned) {
      return !both_shadows().is_unset() && complete(result, {});
    }
    if (operation >= add_doubled && operation <= add_octupled) {
      return of_a.is_plain() && !of_b.is_unset() && complete(result, of_b);
    }
    return (of_a | of_b).is_plain() && complete(result, {});
  }

  [[gnu::always_inline]] bool branch(Operation operation) {
    if (both_shadows().is_unset()) {
      return false;
    }
    // As a conditional move, this would make every later op wait for the comparison.
    if (is_taken(operation, value_of(op_->rs1), value_of(op_->rs2))) {
      asm volatile("");
      return go_on(op_->immediate);
    }
    return go_on();
  }

  [[gnu::always_inline]] bool jump_to(uint32_t target) {
    return !context_.watches_jumps && target != no_op && !shadow_of(op_->rs1).is_unset() &&
           complete(whole_op().next_address(), {}, static_cast<int32_t>(target - index()));
  }

  template <typename Value>
  [[gnu::always_inline]] bool is_in_variable(uint32_t place) const {
    return !checks || shadow_of(op_->rs1).surely_admits(place, sizeof(Value));
  }

  // Returns null if the page has no shadows, so that they are all plain.
  [[gnu::always_inline]] Shadow* shadow_at(uint32_t offset) const {
    ShadowMemory::Page* page =
        checks ? context_.shadow_pages[offset / rundir::page_size].get() : nullptr;
    return page != nullptr ? &(*page)[ShadowMemory::place_in_page(offset)] : nullptr;
  }

  template <typename Value>
  static bool are_plain(const Shadow* shadows) {
    return shadows[0].is_plain() && (sizeof(Value) <= sizeof(uint32_t) || shadows[1].is_plain());
  }

  template <typename Value>
  [[gnu::always_inline]] bool load_value(uint64_t box = 0) {
    const uint32_t place = address();
    const rundir::KernelFile& file = context_.program.file();
    const uint8_t* bytes = nullptr;
    const Shadow* shadows = nullptr;
    if (context_.writable.template holds<Value>(place)) [[likely]] {
      const uint32_t offset = place - context_.start;
      const uint8_t* page = context_.pages[offset / rundir::page_size];
      bytes = page != nullptr ? page + (offset % rundir::page_size) : &file.writable.bytes[offset];
      shadows = shadow_at(offset);
    } else if (AlignedRange(file.fixed.range).holds<Value>(place)) {
      const uint32_t offset = place - file.fixed.start;
      const std::span<const Shadow> all = context_.program.marks().constant_shadows();
      bytes = &file.fixed.bytes[offset];
      shadows = checks && !all.empty() ? &all[offset / sizeof(uint32_t)] : nullptr;
    } else {
      // Loops that send and receive ask for this each time.
      return place == LIMN_DETAIL_PORT_NEIGHBOURS && sizeof(Value) <= sizeof(uint32_t) &&
             shadow_of(op_->rs1).is_plain() && complete(context_.neighbours | box, {});
    }
    constexpr bool is_word = sizeof(Value) == sizeof(uint32_t);
    if (!is_in_variable<Value>(place) ||
        (!is_word && shadows != nullptr && !are_plain<Value>(shadows))) {
      return false;
    }
    Value value;
    std::memcpy(&value, bytes, sizeof value);
    using Held = std::conditional_t<sizeof(Value) <= sizeof(uint32_t), uint32_t, uint64_t>;
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): the instruction extends the sign.
    return complete(static_cast<Held>(value) | box,
                    is_word && shadows != nullptr ? *shadows : Shadow());
  }

  template <typename Value>
  [[gnu::always_inline]] bool store_value() {
    const uint32_t place = address();
    const uint32_t offset = place - context_.start;
    if (!context_.writable.template holds<Value>(place) || !is_in_variable<Value>(place)) {
      return false;
    }
    uint8_t* page = context_.pages[offset / rundir::page_size];
    Shadow* shadows = shadow_at(offset);
    const Shadow own = shadow_of(op_->rs2);
    if (page == nullptr) {
      return false;
    }
    if (sizeof(Value) == sizeof(uint32_t) && shadows != nullptr && !own.is_unset()) {
      *shadows = own;
    } else if (!own.is_plain() || (shadows != nullptr && !are_plain<Value>(shadows))) {
      return false;
    }
    const auto value = static_cast<Value>(values_[op_->rs2]);
    std::memcpy(page + (offset % rundir::page_size), &value, sizeof value);
    return go_on();
  }

  [[gnu::always_inline]] bool complete_float() {
    set_shadow(op_->rd, {});
    return go_on(1, value_of(op_->rd));
  }

  template <typename Float, typename Calculate>
  [[gnu::always_inline]] bool arithmetic(Calculate calculate) {
    return both_shadows().is_plain() &&
           floats().template binary<Float>(op_->rd, op_->rs1, op_->rs2, calculate) &&
           complete_float();
  }

  template <typename Float>
  [[gnu::always_inline]] bool multiply_add() {
    const auto rs3 = static_cast<uint8_t>(op_->immediate);
    return (both_shadows() | shadow_of(rs3)).is_plain() &&
           floats().template multiply_add<Float>(op_->rd, op_->rs1, op_->rs2, rs3,
                                                 op_->immediate >> 8) &&
           complete_float();
  }

  template <typename Float>
  [[gnu::always_inline]] bool other_float() {
    return both_shadows().is_plain() && floats().template other<Float>(whole_op()) &&
           complete_float();
  }

  // A log's entry has room for only 32 bits.
  static constexpr bool has_doubles = !records;
  // No pointer is below this.
  static constexpr uint32_t start_of_code = 0x10000;

  const QuickOp* op_;
  uint64_t* values_;
  Shadow* shadows_;
  StepLog::Entry* entry_;
  const QuickContext& context_;
};

}  // namespace limn::sim
