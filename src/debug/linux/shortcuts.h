#pragma once

#include <array>
#include <optional>

#include "debug/linux/checked_table.h"
#include "dwarf/frame_rules.h"

namespace limn::debug {

// The rules of an ordinary frame in one word: enough to get the return address, the stack pointer
// and the frame pointer, which is nearly always all that the next frame needs.
class Shortcut {
 public:
  explicit Shortcut(uint64_t bits = 0) : bits_(bits) {}

  // Nothing if the rules do not fit.
  static std::optional<Shortcut> of(const dwarf::FrameRules& rules);

  // One that starts from the stack pointer and has a caller.
  bool is_plain() const { return bits_ >> flags_shift == 0; }
  bool is_outermost() const { return (bits_ >> flags_shift & outermost) != 0; }

  // Where the return address is: the first holds for a plain shortcut, the second for the others.
  uint64_t from_stack_pointer() const { return static_cast<uint32_t>(bits_); }
  int64_t from_frame_pointer() const { return static_cast<int32_t>(bits_); }

  // These count from where the return address is. The second is 0 if the register is unchanged.
  uint64_t to_caller_stack() const { return static_cast<uint16_t>(bits_ >> stack_shift) * word; }
  int64_t to_frame_pointer() const { return static_cast<int8_t>(bits_ >> frame_shift) * word; }

  uint64_t bits() const { return bits_; }

 private:
  static constexpr int64_t word = 8;
  static constexpr unsigned stack_shift = 32;
  static constexpr unsigned frame_shift = 48;
  static constexpr unsigned flags_shift = 56;
  static constexpr uint64_t uses_frame_pointer = 1;
  static constexpr uint64_t outermost = 2;

  uint64_t bits_;
};

// The shortcuts of the calls that have been seen, for all threads.
//
// `salt` is 0 for code that stays loaded, and else its image's stamp. So what was learned about a
// library is never applied to another that is loaded in its place.
class Shortcuts {
 public:
  [[gnu::always_inline]] bool find(Address return_address, uint64_t salt, Shortcut& found) const {
    uint64_t bits = 0;
    const uint64_t key = return_address ^ salt;
    const bool is_known = table_.find(first_place(return_address), key, bits) ||
                          table_.find(Table::hashed_place(return_address), key, bits);
    found = Shortcut(bits);
    return is_known;
  }

  void add(Address return_address, uint64_t salt, Shortcut shortcut);

 private:
  using Table = CheckedTable<13>;

  // Each frame's lookup waits for the one before it, so the first choice is not hashed at all.
  static size_t first_place(Address address) { return address % Table::size; }

  Table table_;
  std::atomic<uint32_t> evictions_ = 0;
};

}  // namespace limn::debug
