#pragma once

#include "arch/processor.h"
#include "base/core/riscv.h"

namespace limn::arch {

inline riscv::Width riscv_width_of(const Processor& processor) {
  return processor.word_size == sizeof(uint32_t) ? riscv::Width::rv32 : riscv::Width::rv64;
}

// Returns the meaning of an instruction that has bits. One that is not in a standard extension that
// Limn knows may write any register, store anywhere, and jump.
Meaning meaning_of_riscv_bits(const Processor& processor, const Instruction& instruction);

}  // namespace limn::arch
