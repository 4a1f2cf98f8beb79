#pragma once

#include <exception>
#include <optional>

#include "debug/trace.h"

// Where the system allows it, the stack of each throw is kept for as long as its exception lives.
namespace limn::debug {

void start_recording_throws();

// The trace lasts as long as the exception. There is none for one that was made without a throw.
std::optional<Trace> find_throw_site(const std::exception_ptr& exception);

}  // namespace limn::debug
