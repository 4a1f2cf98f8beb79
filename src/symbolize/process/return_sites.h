#pragma once

#include "symbolize/module.h"

// What a module's code shows about an address that a backtrace gives as a return address.
namespace limn::symbolize {

// Returns whether x86-64's trampoline, to which a signal handler returns, starts at `address`.
bool is_signal_trampoline(const Module& module, Address address);

// Returns false only if the code is at hand, is for x86 or AArch64, and has no call that ends
// there.
bool may_follow_call(const Module& module, Address address);

}  // namespace limn::symbolize
