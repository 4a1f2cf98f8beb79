#pragma once

#include "sim/checks/marks.h"

// How shadows go from an op's operands to its result. Unset bits are followed one by one, as
// Valgrind's Memcheck does, so that bit-fields and padding raise no false alarm.
namespace limn::sim {

using RegisterShadows = std::array<Shadow, register_slots>;

// Returns the shadow of what an op on integers or floats has made of the registers.
Shadow shadow_of_result(const Op& op, const Registers& registers, const RegisterShadows& shadows,
                        const Marks& marks);

// Returns whether the branch could go either way, for all that its operands' set bits say.
bool is_undecided(const Op& branch, const Registers& registers, const RegisterShadows& shadows);

// Returns the shadow of `size` bytes of a value, from its byte `first` on.
Shadow shadow_of_bytes(Shadow whole, uint32_t first, uint32_t size);

// Returns the shadow of a value once `size` of its bytes are replaced by the low ones of another.
Shadow with_bytes(Shadow whole, uint32_t first, uint32_t size, Shadow part);

// A double's register has one shadow for its two words, in which each byte has 4 bits.
Shadow shadow_of_double(Shadow low, Shadow high);
Shadow word_of_double(Shadow whole, uint32_t word);

// Returns the shadow of a load's register, given that of its bytes.
Shadow shadow_of_loaded(const Op& load, Shadow bytes);

// Returns the first of the two that is unset, or else the second.
inline Shadow first_unset(Shadow a, Shadow b) {
  return a.is_unset() ? a : b;
}

}  // namespace limn::sim
