#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "summary/records/record.h"

namespace limn::summary {

// What is done to the memory at some depth of a parameter.
struct Effect {
  // What is `handed_over` escapes if it is a variable or a plain pointer's target. An object's own
  // memory, such as a string's characters, does not.
  enum class Kind : uint8_t { read, write, guessed_read, guessed_write, handed_over, escape };

  Kind kind = Kind::read;
  uint8_t depth = 1;
  Index members = none;

  auto operator<=>(const Effect&) const = default;
};

class Effects {
 public:
  // Returns whether it is new.
  bool add(Effect effect) {
    if (effect.members == none) {
      const uint32_t bit = bit_of(effect.kind, effect.depth);
      return (std::exchange(bits_, bits_ | bit) & bit) == 0;
    }
    const auto place = std::ranges::lower_bound(on_members_, effect);
    if (place != on_members_.end() && *place == effect) {
      return false;
    }
    on_members_.insert(place, effect);
    return true;
  }

  // Returns whether it has that effect without members.
  bool has(Effect::Kind kind, uint8_t depth) const { return (bits_ & bit_of(kind, depth)) != 0; }

  size_t member_count() const { return on_members_.size(); }

  // Those that `is_chosen` is true of lose their members.
  template <typename IsChosen>
  void widen(IsChosen is_chosen) {
    for (Effect effect : std::exchange(on_members_, {})) {
      effect.members = is_chosen(effect) ? none : effect.members;
      add(effect);
    }
  }

  void add_from(uint8_t depth, Effect::Kind kind) {
    for (; depth <= deepest; ++depth) {
      add({.kind = kind, .depth = depth});
    }
  }

  void add_all(const Effects& more) {
    bits_ |= more.bits_;
    if (on_members_.empty()) {
      on_members_ = more.on_members_;
      return;
    }
    for (const Effect effect : more.on_members_) {
      add(effect);
    }
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (uint32_t rest = bits_; rest != 0; rest &= rest - 1) {
      const int bit = std::countr_zero(rest);
      visit(Effect{.kind = static_cast<Effect::Kind>(bit / depth_count),
                   .depth = static_cast<uint8_t>(bit % depth_count)});
    }
    std::ranges::for_each(on_members_, visit);
  }

  Effects as_guesses() const {
    Effects guesses;
    for_each([&](Effect effect) {
      if (effect.kind == Effect::Kind::read) {
        effect.kind = Effect::Kind::guessed_read;
      } else if (effect.kind == Effect::Kind::write) {
        effect.kind = Effect::Kind::guessed_write;
      }
      guesses.add(effect);
    });
    return guesses;
  }

 private:
  static constexpr size_t depth_count = deepest + 1;

  static_assert((std::to_underlying(Effect::Kind::escape) + 1) * depth_count <= 32);

  static uint32_t bit_of(Effect::Kind kind, uint8_t depth) {
    return 1U << ((std::to_underlying(kind) * depth_count) + depth);
  }

  uint32_t bits_ = 0;               // Those without members.
  std::vector<Effect> on_members_;  // Sorted.
};

}  // namespace limn::summary
