#pragma once

#include "arch/processor.h"

namespace limn::arch {

// Returns what a RISC-V instruction's text tells, for a log that has no bits. It takes the
// assembler's spelling, and gem5's, which has `c_lwsp` for `c.lwsp`.
Meaning meaning_of_riscv_text(const Processor& processor, std::string_view text);

}  // namespace limn::arch
