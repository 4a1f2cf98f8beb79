#include "dwarf/expression.h"

#include <algorithm>

#include "dwarf/limits.h"
#include "dwarf/operations.h"

namespace limn::dwarf {
namespace {

bool ends_piece(Cursor cursor) {
  const bool is_at_end = cursor.at_end();
  const uint8_t code = cursor.u8();
  return is_at_end || code == operation::piece || code == operation::bit_piece;
}

class Evaluation {
 public:
  // Call-frame information has no `context`, and may not use the operations that need one.
  Evaluation(Cursor expression, const FrameState& frame, LocationContext* context)
      : start_(expression),
        cursor_(expression),
        frame_(frame),
        context_(context),
        generic_{.bit_count = static_cast<uint8_t>(8 * std::clamp<int>(frame.address_size, 1, 8))} {
  }

  Computed run(std::optional<uint64_t> first) {
    if (first) {
      push(*first);
    }
    while (!cursor_.at_end() && !obstacle_) {
      step();
    }
    const uint64_t result = pop_number();
    if (obstacle_ || cursor_.failed()) {
      return std::unexpected(obstacle_.value_or(Obstacle::malformed));
    }
    return result;
  }

  std::optional<Place> run_to_place(Cursor& rest) {
    const Place place = find_place();
    rest = cursor_;
    const bool is_sound = !obstacle_ && !cursor_.failed() && ends_piece(cursor_);
    return is_sound ? std::optional(place) : std::nullopt;
  }

 private:
  Place find_place() {
    while (!ends_piece(cursor_) && !obstacle_) {
      if (const std::optional<Place> place = read_final_operation()) {
        return accept(operation::gnu_uninit) ? Place() : *place;
      }
      step();
    }
    if (steps_ == 0) {
      return {};
    }
    return {.kind = Place::Kind::memory, .number = pop_number()};
  }

  bool accept(uint8_t code) {
    if (cursor_.at_end() || Cursor(cursor_).u8() != code) {
      return false;
    }
    cursor_.skip(1);
    return true;
  }

  // These say what kind of place it is, and nothing may follow them within a piece.
  std::optional<Place> read_final_operation() {
    const uint8_t code = Cursor(cursor_).u8();
    if (code >= operation::first_register && code <= operation::last_register) {
      const uint64_t number = cursor_.u8() - operation::first_register;
      return Place{.kind = Place::Kind::in_register, .number = number};
    }
    if (accept(operation::regx)) {
      return Place{.kind = Place::Kind::in_register, .number = cursor_.uleb()};
    }
    if (accept(operation::implicit_value)) {
      return Place{.kind = Place::Kind::literal, .bytes = cursor_.bytes(cursor_.uleb())};
    }
    if (accept(operation::stack_value)) {
      const Operand value = lone_constant().value_or(pop());
      return Place{
          .kind = Place::Kind::computed, .number = value.bits, .bit_count = value.type.bit_count};
    }
    // A pointer to what has no address has no value, and so neither has the whole variable.
    if (accept(operation::implicit_pointer) || accept(operation::gnu_implicit_pointer) ||
        accept(operation::gnu_uninit)) {
      cursor_.skip(cursor_.remaining());
      return Place();
    }
    return std::nullopt;
  }

  // Clang gives a 64-bit variable's constant this way even where the stack has 32 bits.
  std::optional<Operand> lone_constant() const {
    Cursor cursor = start_;
    const std::optional<uint64_t> constant = read_constant(cursor.u8(), cursor);
    return steps_ == 1 && constant ? std::optional(Operand{.bits = *constant}) : std::nullopt;
  }

  uint64_t refuse(Obstacle obstacle = Obstacle::malformed) {
    obstacle_ = obstacle_.value_or(obstacle);
    return 0;
  }

  uint64_t value_of(const Computed& value) { return value ? *value : refuse(value.error()); }

  template <typename T>
  T required(const std::optional<T>& value) {
    if (!value) {
      refuse();
    }
    return value.value_or(T());
  }

  void push(Operand value) {
    if (depth_ == stack_.size()) {
      refuse();
      return;
    }
    stack_[depth_++] = value;
  }

  void push(uint64_t bits, OperandType type) { push(Operand::wrapped(bits, type)); }
  void push(uint64_t bits) { push(bits, generic_); }

  Operand pop() { return depth_ == 0 ? Operand{.bits = refuse()} : stack_[--depth_]; }
  Operand peek(size_t below_top) {
    return below_top >= depth_ ? Operand{.bits = refuse()} : stack_[depth_ - 1 - below_top];
  }

  Operand pop_integer() {
    const Operand value = pop();
    if (value.type.kind == OperandType::Kind::opaque) {
      refuse();
    }
    return value;
  }

  uint64_t pop_number() { return frame_.wrapped(pop_integer().bits); }

  void step() {
    if (steps_++ == max_expression_steps) {
      refuse();
      return;
    }
    execute(cursor_.u8());
  }

  void execute(uint8_t code) {
    if (code >= operation::first_base_register && code <= operation::last_base_register) {
      push_from_register(code - operation::first_base_register);
    } else if (const std::optional<uint64_t> constant = read_constant(code, cursor_)) {
      push(*constant);
    } else if (!apply_to_top(code) && !rearrange(code) && !use_context(code)) {
      const Operand right = pop();
      push(required(combine(code, pop(), right, generic_)));
    }
  }

  void push_from_register(uint64_t number) {
    push(value_of(frame_.read_register(number)) + cursor_.sleb());
  }

  std::optional<uint64_t> read_constant(uint8_t code, Cursor& cursor) const {
    if (code >= operation::first_literal && code <= operation::last_literal) {
      return code - operation::first_literal;
    }
    switch (code) {
      case operation::addr:
        return cursor.sized(frame_.address_size);
      case operation::const1u:
        return cursor.u8();
      case operation::const1s:
        return static_cast<int8_t>(cursor.u8());
      case operation::const2u:
        return cursor.u16();
      case operation::const2s:
        return static_cast<int16_t>(cursor.u16());
      case operation::const4u:
        return cursor.u32();
      case operation::const4s:
        return static_cast<int32_t>(cursor.u32());
      case operation::const8u:
      case operation::const8s:
        return cursor.u64();
      case operation::constu:
        return cursor.uleb();
      case operation::consts:
        return cursor.sleb();
      default:
        return std::nullopt;
    }
  }

  bool apply_to_top(uint8_t code) {
    switch (code) {
      case operation::deref:
        push(value_of(frame_.read_memory(pop_number(), frame_.address_size)));
        return true;
      case operation::deref_size:
        push(value_of(frame_.read_memory(pop_number(), cursor_.u8())));
        return true;
      case operation::abs:
      case operation::neg:
      case operation::bitwise_not:
      case operation::plus_uconst: {
        const Operand value = pop_integer();
        push(changed(code, value), value.type);
        return true;
      }
      default:
        return false;
    }
  }

  uint64_t changed(uint8_t code, Operand value) {
    switch (code) {
      case operation::abs: {
        const bool has_sign = value.type.kind != OperandType::Kind::unsigned_integer;
        return has_sign && value.as_signed() < 0 ? -value.bits : value.bits;
      }
      case operation::neg:
        return -value.bits;
      case operation::bitwise_not:
        return ~value.bits;
      default:
        return value.bits + cursor_.uleb();
    }
  }

  bool rearrange(uint8_t code) {
    switch (code) {
      case operation::bregx:
        push_from_register(cursor_.uleb());
        return true;
      case operation::dup:
      case operation::over:
        push(peek(code == operation::dup ? 0 : 1));
        return true;
      case operation::pick:
        push(peek(cursor_.u8()));
        return true;
      case operation::drop:
        pop();
        return true;
      case operation::swap:
      case operation::rot:
        sink_top(code == operation::swap ? 2 : 3);
        return true;
      case operation::skip:
      case operation::bra:
        branch(code == operation::skip || pop_integer().bits != 0);
        return true;
      default:
        return code == operation::nop;
    }
  }

  // Moves the top value below the others of the top `count`.
  void sink_top(size_t count) {
    if (count > depth_) {
      refuse();
      return;
    }
    Operand* end = stack_.data() + depth_;
    std::rotate(end - count, end - 1, end);
  }

  void branch(bool is_taken) {
    const auto distance = static_cast<int16_t>(cursor_.u16());
    if (is_taken && !cursor_.failed()) {
      const uint64_t place = cursor_.offset() - start_.offset() + distance;
      cursor_ = start_;
      cursor_.skip(place);
    }
  }

  bool use_context(uint8_t code) {
    if (context_ == nullptr) {
      return false;
    }
    switch (code) {
      case operation::fbreg:
        push(value_of(context_->frame_base()) + cursor_.sleb());
        return true;
      case operation::call_frame_cfa:
        push(value_of(context_->cfa()));
        return true;
      case operation::addrx:
      case operation::gnu_addr_index:
        push(required(context_->indexed_address(cursor_.uleb())));
        return true;
      default:
        return use_type(code);
    }
  }

  bool use_type(uint8_t code) {
    switch (code) {
      case operation::convert:
      case operation::gnu_convert:
        push(required(convert(pop(), read_type())));
        return true;
      case operation::reinterpret:
      case operation::gnu_reinterpret: {
        const Operand value = pop();
        push_exactly(value.bits, value.type.bit_count, read_type());
        return true;
      }
      case operation::const_type:
      case operation::gnu_const_type: {
        const OperandType type = read_type();
        const uint8_t size = cursor_.u8();
        push_exactly(cursor_.sized(size), 8 * size, type);
        return true;
      }
      case operation::deref_type:
      case operation::gnu_deref_type: {
        const uint8_t size = cursor_.u8();
        push_exactly(value_of(frame_.read_memory(pop_number(), size)), 8 * size, read_type());
        return true;
      }
      case operation::regval_type:
      case operation::gnu_regval_type:
        push_typed_register();
        return true;
      default:
        return false;
    }
  }

  OperandType read_type() {
    const uint64_t offset = cursor_.uleb();
    return offset == 0 ? generic_ : required(context_->base_type(offset));
  }

  void push_exactly(uint64_t bits, unsigned bit_count, OperandType type) {
    push(bit_count == type.bit_count ? bits : refuse(), type);
  }

  // GCC names only the first of a pair of registers, and which is the second is not written down.
  void push_typed_register() {
    const uint64_t number = cursor_.uleb();
    const OperandType type = read_type();
    const bool fits = type.bit_count <= 8 * context_->register_size(number);
    push(fits ? value_of(frame_.read_register(number)) : refuse(), type);
  }

  Cursor start_;
  Cursor cursor_;
  const FrameState& frame_;
  LocationContext* context_;
  OperandType generic_;
  std::array<Operand, max_expression_depth> stack_{};
  uint32_t steps_ = 0;
  size_t depth_ = 0;
  std::optional<Obstacle> obstacle_;
};

Computed known_or(std::optional<uint64_t> value, Obstacle obstacle) {
  return value ? Computed(*value) : std::unexpected(obstacle);
}

}  // namespace

Computed FrameState::read_register(uint64_t number) const {
  return known_or(
      number < Registers::count ? registers.get(number) : target.constant_register(number),
      Obstacle::unknown_register);
}

Computed FrameState::read_memory(Address address, uint8_t size) const {
  if (size == 0 || size > sizeof(uint64_t)) {
    return std::unexpected(Obstacle::malformed);
  }
  return known_or(target.read(wrapped(address), size), Obstacle::unreadable_memory);
}

Computed evaluate(Cursor expression, const FrameState& frame, std::optional<uint64_t> first) {
  return Evaluation(expression, frame, nullptr).run(first);
}

std::optional<Place> evaluate_place(Cursor& expression, const FrameState& frame,
                                    LocationContext& context) {
  return Evaluation(expression, frame, &context).run_to_place(expression);
}

}  // namespace limn::dwarf
