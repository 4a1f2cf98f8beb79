#pragma once

#include <atomic>

namespace limn::debug {

// An exception's destructor, as `__cxa_throw` takes it. It may be null.
using Destroy = void (*)(void* object);

// While this is set, it hears of each exception just before it is thrown, and returns the
// destructor that the runtime is to call. The hooks are apart from it because every program links
// them.
using ThrowListener = Destroy (*)(void* object, Destroy destroy);
extern std::atomic<ThrowListener> throw_listener;

[[gnu::always_inline]] inline Destroy announce_throw(void* object, Destroy destroy) {
  const ThrowListener listener = throw_listener.load(std::memory_order_relaxed);
  return listener != nullptr ? listener(object, destroy) : destroy;
}

}  // namespace limn::debug
