#include "dwarf/expression.h"

#include <algorithm>

#include "dwarf/limits.h"
#include "dwarf/operations.h"

namespace limn::dwarf {
namespace {

class Evaluation {
 public:
  Evaluation(Cursor expression, const FrameState& frame)
      : start_(expression), cursor_(expression), frame_(frame) {}

  Computed run(std::optional<uint64_t> first) {
    if (first) {
      push(*first);
    }
    for (uint32_t steps = 0; !cursor_.at_end() && !obstacle_; ++steps) {
      if (steps == max_expression_steps) {
        return std::unexpected(Obstacle::malformed);
      }
      execute(cursor_.u8());
    }
    const uint64_t result = pop();
    if (obstacle_ || cursor_.failed()) {
      return std::unexpected(obstacle_.value_or(Obstacle::malformed));
    }
    return result;
  }

 private:
  uint64_t refuse(Obstacle obstacle = Obstacle::malformed) {
    obstacle_ = obstacle_.value_or(obstacle);
    return 0;
  }

  uint64_t value_of(const Computed& value) { return value ? *value : refuse(value.error()); }

  void push(uint64_t value) {
    if (depth_ == stack_.size()) {
      refuse();
      return;
    }
    stack_[depth_++] = frame_.wrapped(value);
  }

  uint64_t pop() { return depth_ == 0 ? refuse() : stack_[--depth_]; }
  uint64_t peek(size_t below_top) {
    return below_top >= depth_ ? refuse() : stack_[depth_ - 1 - below_top];
  }

  int64_t as_signed(uint64_t value) const {
    const unsigned unused = 64 - (8 * std::clamp<unsigned>(frame_.address_size, 1, 8));
    return static_cast<int64_t>(value << unused) >> unused;
  }

  void execute(uint8_t code) {
    if (code >= operation::first_literal && code <= operation::last_literal) {
      push(code - operation::first_literal);
    } else if (code >= operation::first_base_register && code <= operation::last_base_register) {
      push_from_register(code - operation::first_base_register);
    } else if (const std::optional<uint64_t> constant = read_constant(code)) {
      push(*constant);
    } else if (!apply_to_top(code) && !rearrange(code)) {
      const uint64_t right = pop();
      push(combine(code, pop(), right));
    }
  }

  void push_from_register(uint64_t number) {
    push(value_of(frame_.read_register(number)) + cursor_.sleb());
  }

  std::optional<uint64_t> read_constant(uint8_t code) {
    switch (code) {
      case operation::addr:
        return cursor_.sized(frame_.address_size);
      case operation::const1u:
        return cursor_.u8();
      case operation::const1s:
        return static_cast<int8_t>(cursor_.u8());
      case operation::const2u:
        return cursor_.u16();
      case operation::const2s:
        return static_cast<int16_t>(cursor_.u16());
      case operation::const4u:
        return cursor_.u32();
      case operation::const4s:
        return static_cast<int32_t>(cursor_.u32());
      case operation::const8u:
      case operation::const8s:
        return cursor_.u64();
      case operation::constu:
        return cursor_.uleb();
      case operation::consts:
        return cursor_.sleb();
      default:
        return std::nullopt;
    }
  }

  bool apply_to_top(uint8_t code) {
    switch (code) {
      case operation::deref:
        push(value_of(frame_.read_memory(pop(), frame_.address_size)));
        return true;
      case operation::deref_size:
        push(value_of(frame_.read_memory(pop(), cursor_.u8())));
        return true;
      case operation::abs: {
        const uint64_t value = pop();
        push(as_signed(value) < 0 ? -value : value);
        return true;
      }
      case operation::neg:
        push(-pop());
        return true;
      case operation::bitwise_not:
        push(~pop());
        return true;
      case operation::plus_uconst:
        push(pop() + cursor_.uleb());
        return true;
      default:
        return false;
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
        branch(code == operation::skip || pop() != 0);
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
    uint64_t* end = stack_.data() + depth_;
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

  uint64_t combine(uint8_t code, uint64_t left, uint64_t right) {
    constexpr uint64_t widest_shift = 63;
    switch (code) {
      case operation::plus:
        return left + right;
      case operation::minus:
        return left - right;
      case operation::mul:
        return left * right;
      case operation::div:
        return divide(as_signed(left), as_signed(right));
      case operation::mod:
        return right == 0 ? refuse() : left % right;
      case operation::bitwise_and:
        return left & right;
      case operation::bitwise_or:
        return left | right;
      case operation::bitwise_xor:
        return left ^ right;
      case operation::shl:
        return right > widest_shift ? 0 : left << right;
      case operation::shr:
        return right > widest_shift ? 0 : left >> right;
      case operation::shra:
        return as_signed(left) >> std::min(right, widest_shift);
      default:
        return compare(code, as_signed(left), as_signed(right)) ? 1 : 0;
    }
  }

  uint64_t divide(int64_t left, int64_t right) {
    if (right == 0) {
      return refuse();
    }
    // The lowest number divided by -1 would trap.
    return right == -1 ? -static_cast<uint64_t>(left) : left / right;
  }

  bool compare(uint8_t code, int64_t left, int64_t right) {
    switch (code) {
      case operation::eq:
        return left == right;
      case operation::ne:
        return left != right;
      case operation::lt:
        return left < right;
      case operation::le:
        return left <= right;
      case operation::gt:
        return left > right;
      case operation::ge:
        return left >= right;
      default:
        refuse();
        return false;
    }
  }

  Cursor start_;
  Cursor cursor_;
  const FrameState& frame_;
  std::array<uint64_t, max_expression_depth> stack_{};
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
  return Evaluation(expression, frame).run(first);
}

}  // namespace limn::dwarf
