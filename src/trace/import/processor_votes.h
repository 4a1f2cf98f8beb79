#pragma once

#include <array>
#include <string_view>

#include "arch/processor.h"

namespace limn::trace {

// Tells the processor of a log that does not name it, from the registers in its disassembly.
class ProcessorVotes {
 public:
  void add(std::string_view text);

  // RISC-V's two widths share their names. `usual_riscv` stands where no instruction tells them
  // apart.
  const arch::Processor& winner(const arch::Processor& (*usual_riscv)()) const;

 private:
  enum Family : uint8_t { riscv, arm, aarch64, x86, family_count };

  std::array<size_t, family_count> votes_{};
  bool has_64_bit_riscv_ = false;
  bool has_32_bit_riscv_ = false;
};

}  // namespace limn::trace
