#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "trace/store/record.h"

namespace limn::trace {

// The instructions that `-d in_asm` shows, once each, when QEMU translates them.
class QemuCode {
 public:
  // Returns false for a line that is no part of a listing.
  bool take_line(std::string_view line);

  // Sets the size, the encoding and the text, which last as long as this does.
  void describe(Record& record) const {
    if (instructions_.empty()) {
      return;
    }
    const auto found = instructions_.find(record.address);
    const Instruction instruction = found != instructions_.end() ? found->second : Instruction();
    record.size = instruction.size;
    record.bits = instruction.bits;
    record.bytes = as_bytes(instruction.bytes);
    record.text = instruction.text;
  }

 private:
  struct Instruction {
    uint8_t size = 0;
    std::optional<uint32_t> bits;
    std::string_view bytes;
    std::string_view text;
  };

  bool take_instruction(std::string_view line);

  std::unordered_map<Address, Instruction> instructions_;
  std::unordered_set<std::string> texts_;
  std::optional<Address> latest_;
  bool is_in_listing_ = false;
};

}  // namespace limn::trace
