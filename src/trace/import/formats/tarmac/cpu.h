#pragma once

#include <string>
#include <vector>

#include "trace/import/formats/tarmac/event.h"
#include "trace/import/formats/tarmac/registers.h"

namespace limn::trace {

// Gathers the lines of one CPU into records. An instruction's line is followed by lines for the
// registers and the memory that it touched, so it is held back until the next instruction or
// exception. An RTL simulator that tags its instructions writes those lines as the pipeline gets to
// them, so the last few instructions are held.
class TarmacCpu {
 public:
  // The log outlives it.
  TarmacCpu(LogImport& log, uint32_t number) : log_(log), number_(number) {}

  void take_instruction(const TarmacInstruction& instruction, std::optional<uint64_t> time);

  // These take what follows the line's type, and return false if it is malformed.
  bool take_access(std::string_view type, std::string_view text);
  bool take_picture(Operand::Kind kind, std::string_view text);
  void take_update(std::string_view text);

  // An empty cause is a reset.
  void take_exception(std::string_view cause);

  // If the log `is_cut`, the last instruction may lack some of its lines.
  void finish(bool is_cut);

 private:
  struct Held {
    Record record{.is_text_padded = true};
    std::string text;
    std::string cause;
    std::optional<uint64_t> tag;
    std::vector<const arch::Register*>
        awaited;  // What a tagged one writes, and has no line for yet.
  };

  static constexpr size_t most_held = 16;

  Held& held_at(size_t age) { return held_[(newest_ + most_held - age) % most_held]; }
  void release_down_to(size_t count);
  void await_writes(Held& held, const TarmacInstruction& instruction);
  bool give_to_writer(const TarmacUpdate& update);
  Record& record_for_access(std::optional<uint64_t> tag);
  bool has_room(size_t operands);

  LogImport& log_;
  uint32_t number_;
  TarmacRegisters registers_;
  std::array<Held, most_held> held_;
  size_t newest_ = 0;
  size_t held_count_ = 0;
  bool is_64_bit_ = false;
  bool has_accesses_ = false;

  std::string cause_;                  // It is set from an exception until its handler starts.
  std::vector<TarmacUpdate> updates_;  // Those that no instruction made: a reset's or a trap's.
  std::vector<TarmacUpdate> early_;    // Those that have come before their tagged instruction.
  std::optional<uint64_t> early_tag_;  // The tag of the instruction before the first of those.
  Record of_trap_;                     // It has the accesses that no instruction made.
};

}  // namespace limn::trace
