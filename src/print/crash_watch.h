#pragma once

#include <array>
#include <iosfwd>
#include <memory>

#include "print/pool.h"

namespace limn::print {

// Has the pool's prints written to `out` if the process dies of a fault or an abort while the pool
// lives; a null `out` ends that. Returns where they would have gone before.
std::ostream* show_on_crash(const std::shared_ptr<Pool>& pool, std::ostream* out);

// Lets the watch see an overflow of this thread's stack too.
class SignalStack {
 public:
  SignalStack();
  ~SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

 private:
  std::unique_ptr<std::array<char, size_t{64} << 10>> memory_;
};

}  // namespace limn::print
