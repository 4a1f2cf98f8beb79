#pragma once

#include "trace/store/core_state.h"

// A recorder that knows all registers and all of its sites beforehand can hand over most steps in 8
// bytes each, and the encoder then takes them several times as fast.
namespace limn::trace {

// A step that comes one unit of time after the one before it, and has at most one value.
struct BriefStep {
  uint32_t site;  // An index in the recorder's own list of sites.
  uint32_t value;
};

// A site, with what its steps do where that is no more than one access and one write.
struct BriefSite {
  BriefSite() = default;
  BriefSite(const Site& whole, bool hidden);

  const Site* site = nullptr;
  bool is_hidden = false;
  bool is_simple = false;  // The rest holds only then.

  uint32_t id = 0;
  uint32_t address = 0;
  uint32_t next_address = 0;  // It is 0 after a call, which always changes the stack.

  uint8_t access_size = 0;
  bool is_store = false;
  RegisterId base = zero_register;
  int32_t offset = 0;

  RegisterId written = zero_register;
  arch::Format format;

  // The float that it writes or stores is finite unless all these bits are set.
  const Slot* given = nullptr;
  uint64_t exponent_bits = UINT64_MAX;
  RegisterId stored = zero_register;
};

}  // namespace limn::trace
