#include "debug/linux/shortcuts.h"

#include <utility>

#include "debug/linux/cpu.h"

namespace limn::debug {

std::optional<Shortcut> Shortcut::of(const dwarf::FrameRules& rules) {
  using Kind = dwarf::Rule::Kind;
  const dwarf::Row& row = rules.row;
  const dwarf::Rule return_address = row.registers[rules.return_address_register];
  const dwarf::Rule frame_pointer = row.registers[cpu::frame_pointer];
  if (return_address.kind == Kind::undefined) {
    return Shortcut(outermost << flags_shift);
  }
  const bool uses_stack_pointer = row.cfa_register == cpu::stack_pointer;
  const bool saves_frame_pointer = frame_pointer.kind == Kind::saved_at_offset;
  const bool is_ordinary = !rules.is_signal_frame && row.cfa.kind == Kind::is_offset &&
                           (uses_stack_pointer || row.cfa_register == cpu::frame_pointer) &&
                           return_address.kind == Kind::saved_at_offset &&
                           (saves_frame_pointer || frame_pointer.kind == Kind::unchanged) &&
                           row.registers[cpu::stack_pointer].kind == Kind::unchanged;
  const int64_t to_return = int64_t{row.cfa.value} + return_address.value;
  const int64_t to_stack = -int64_t{return_address.value};
  const int64_t to_frame = saves_frame_pointer ? frame_pointer.value + to_stack : 0;
  // The walk checks only the ends of a plain frame, so both words must lie within it.
  const bool is_within = to_stack >= word && to_frame + word <= to_stack &&
                         (!uses_stack_pointer || to_return + std::min<int64_t>(to_frame, 0) >= 0);
  const bool fits_fields =
      to_stack % word == 0 && to_frame % word == 0 && std::in_range<int32_t>(to_return) &&
      std::in_range<uint16_t>(to_stack / word) && std::in_range<int8_t>(to_frame / word);
  if (!is_ordinary || !is_within || !fits_fields) {
    return std::nullopt;
  }
  return Shortcut(uint64_t{static_cast<uint32_t>(to_return)} |
                  uint64_t{static_cast<uint16_t>(to_stack / word)} << stack_shift |
                  uint64_t{static_cast<uint8_t>(to_frame / word)} << frame_shift |
                  (uses_stack_pointer ? 0 : uses_frame_pointer) << flags_shift);
}

// When both places are taken they are overwritten in turn, so that no two calls evict each other
// for ever.
void Shortcuts::add(Address return_address, uint64_t salt, Shortcut shortcut) {
  const size_t first = first_place(return_address);
  const size_t second = Table::hashed_place(return_address);
  const bool takes_first =
      table_.is_empty(first) ||
      (!table_.is_empty(second) && evictions_.fetch_add(1, std::memory_order_relaxed) % 3 == 0);
  table_.store(takes_first ? first : second, return_address ^ salt, shortcut.bits());
}

}  // namespace limn::debug
