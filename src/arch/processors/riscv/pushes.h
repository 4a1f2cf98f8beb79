#pragma once

#include "arch/processor.h"

// Zcmp's pushes, pops and paired moves, and Zcmt's jumps through a table.
namespace limn::arch {

// Returns whether the bits are those of `c.fsdsp`, which a core with these extensions lacks.
constexpr bool may_be_riscv_push(uint32_t bits) {
  return (bits & 0xffffe003) == 0xa002;
}

// Returns nothing for a code that is reserved.
std::optional<Meaning> meaning_of_riscv_push(const Processor& processor, uint32_t bits);

}  // namespace limn::arch
