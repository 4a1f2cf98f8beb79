#pragma once

#include <exception>
#include <optional>

#include "debug/trace.h"

namespace limn::debug {

// Has `std::terminate` write a crash report.
void install_terminate_handler();

// Where the system allows it, the stack of a throw is kept, for an exception that unwinds it before
// `std::terminate` is called. The trace is in `storage`.
void start_recording_throws();
std::optional<Trace> find_throw_site(const std::exception_ptr& exception, const void* type,
                                     limn_backtrace& storage);

}  // namespace limn::debug
