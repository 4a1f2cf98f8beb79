#pragma once

#include <optional>
#include <string_view>

#include "arch/meaning.h"

namespace limn::arch {

// A function of the compiler's library that stands in for a float instruction. Its terms are its
// arguments, which are all of one type.
struct SoftFloatRoutine {
  Operation operation = Operation::other;
  ElementType input = ElementType::f64;
  ElementType result = ElementType::f64;
  bool swaps_terms = false;
};

// Knows libgcc's names, which compiler-rt has too, and those of Arm's run-time ABI.
std::optional<SoftFloatRoutine> soft_float_routine_called(std::string_view name);

}  // namespace limn::arch
