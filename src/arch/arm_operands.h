#pragma once

#include "arch/assembly.h"
#include "arch/meaning.h"

// What the assembly languages of 32-bit Arm and AArch64 have in common.
namespace limn::arch {

// What an instruction does with a register that it mentions.
enum class Access : uint8_t { read, written, updated };

// Follows the rule that an instruction names what it writes first, and the rule's exceptions.
Access arm_access_of(const Assembly& assembly, const Mention& mention);

// Returns the address that a jump or a call has as its last operand, where that is in hex.
std::optional<uint64_t> arm_target_of(const Assembly& assembly, Flow flow);

// Lists the operand among the reads, the writes or both.
void add_operand(Meaning& meaning, const RegisterOperand& operand, Access access);

}  // namespace limn::arch
