#pragma once

#include "query/timeline/timeline.h"

namespace limn::gdb {

// These are gdb's numbers, which are the same on every system.
enum class Signal : uint8_t {
  interrupt = 2,
  illegal_instruction = 4,
  trap = 5,
  abort = 6,
  arithmetic = 8,
  bus = 10,
  segmentation = 11,
};

struct Fault {
  Signal signal = Signal::abort;
  std::string message;
};

// Takes an event of the kind `fault`. Throws `Error`.
Fault describe_fault(query::Session& session, const query::Event& event);

}  // namespace limn::gdb
