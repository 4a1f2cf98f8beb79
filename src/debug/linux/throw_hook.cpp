#include "debug/linux/throw_hook.h"

#include <dlfcn.h>

#include <cstdlib>

// By the time that `std::terminate` runs, `noexcept` or a rethrow may have unwound the stack. So
// Limn stands in front of the runtime's `__cxa_throw`. Where the runtime is linked statically, its
// own definition wins over this weak one. No C++ header is included: they declare the function with
// other types than the compilers do.
extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
void __cxa_rethrow();
[[gnu::weak, gnu::visibility("default")]] void __cxa_throw(void* object, void* type,
                                                           void (*destroy)(void*));
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
}

namespace limn::debug {
namespace {

using Throw = void (*)(void*, void*, void (*)(void*));

// This draws in the object file of a static runtime that has the real `__cxa_throw` too.
[[gnu::used]] const auto keeps_runtimes_throw = &__cxa_rethrow;

constinit std::atomic<Throw> next_throw = nullptr;

// A library that was loaded after the runtime, and binds to its own symbols, has nothing after it.
Throw find_next_throw() {
  void* found = dlsym(RTLD_NEXT, "__cxa_throw");
  return reinterpret_cast<Throw>(
      found != nullptr ? found : dlvsym(RTLD_DEFAULT, "__cxa_throw", "CXXABI_1.3"));
}

}  // namespace

constinit std::atomic<ThrowListener> throw_listener = nullptr;

}  // namespace limn::debug

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
void __cxa_throw(void* object, void* type, void (*destroy)(void*)) {
  using namespace limn::debug;
  if (const ThrowListener listener = throw_listener.load(std::memory_order_relaxed)) {
    listener(object, type);
  }
  Throw next = next_throw.load(std::memory_order_relaxed);
  if (next == nullptr) {
    next = find_next_throw();
    next_throw.store(next, std::memory_order_relaxed);
  }
  if (next != nullptr) {
    next(object, type, destroy);
  }
  std::abort();
}
