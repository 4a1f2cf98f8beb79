#pragma once

#include <atomic>

namespace limn::debug {

// While this is set, it hears of each exception just before it is thrown. The hook is apart from
// the crash handler because every program that throws links it.
using ThrowListener = void (*)(const void* object, const void* type);
extern std::atomic<ThrowListener> throw_listener;

}  // namespace limn::debug
