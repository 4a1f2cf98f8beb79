#include "debug/throw_sites.h"
#include "limn/debug.hpp"

namespace limn::debug {
namespace {

// Only a program that asks for throw sites links this file, and pays for them.
[[gnu::constructor(101)]] void record_from_the_start() {
  start_recording_throws();
}

}  // namespace

Backtrace current_exception_trace(const std::exception_ptr& exception) noexcept {
  const std::optional<Trace> site = find_throw_site(exception);
  return site ? Backtrace(site->to_raw()) : Backtrace();
}

Backtrace current_exception_trace() noexcept {
  return current_exception_trace(std::current_exception());
}

}  // namespace limn::debug
