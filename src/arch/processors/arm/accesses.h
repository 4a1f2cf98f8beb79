#pragma once

#include "arch/assembly.h"
#include "arch/processor.h"

namespace limn::arch {

// Adds the loads and stores of a 32-bit Arm instruction, from its text. `size` is that of one
// integer's access. An instruction that `may_be_skipped` has only vague stores.
void add_arm_accesses(const Processor& processor, const Assembly& assembly, uint8_t size,
                      bool may_be_skipped, Meaning& meaning);

}  // namespace limn::arch
