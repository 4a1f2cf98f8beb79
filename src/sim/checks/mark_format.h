#pragma once

#include <cstdint>

// A *mark* tells the runner's checks what the machine code no longer shows: which variable a
// pointer comes from, or that a value was never set. The pass in plugins/checks writes them, and
// docs/run-directory.md describes their bytes.
namespace limn::sim {

constexpr uint32_t mark_version = 1;

// Kernels store these numbers.
enum class MarkKind : uint8_t {
  optimised_unit,    // Each source has this mark or the next.
  unoptimised_unit,  // Every branch in its code is one that the source has.
  local_pointer,     // The instruction makes a pointer to the start of a local variable.
  global_pointer,    // It makes a pointer to the start of a global one.
  stored_pointer,    // The word at the address starts as a pointer into a global variable.
  unset_register,    // The instruction makes the value of a variable that has not been set.
  unset_memory,      // Its operands give the bytes of such a variable. It does nothing.
};

}  // namespace limn::sim
