#pragma once

#include "arch/processor.h"

// What gdb's manual, in "Standard Target Features", wants a processor's registers to be.
namespace limn::arch {

struct GdbRegister {
  std::string name;
  uint16_t size = 0;
  std::string_view type;          // One of gdb's own, or `vector` or `boxed`.
  const Register* own = nullptr;  // It is null for one that gdb insists on and no trace has.
};

struct GdbFeature {
  std::string_view name;  // What follows `org.gnu.gdb.`.
  std::vector<GdbRegister> registers;
};

struct GdbTarget {
  std::string_view architecture;
  std::vector<GdbFeature> features;
  // A watchpoint stops before the access, and gdb then steps over that by itself.
  bool stops_before_access = true;
  // Clang does not say how to unwind from an epilogue on some processors, so gdb cannot. These are
  // the registers that a frame may be found by there; the stack pointer comes first.
  std::vector<std::string_view> registers_lost_in_epilogues;
};

// Returns nothing for a processor that is not known.
std::optional<GdbTarget> gdb_target_of(const Processor& processor, const Extensions& extensions);

}  // namespace limn::arch
