#include "debug/linux/throw_hook.h"

#include <cstdlib>

#include "debug/linux/next_definition.h"

// By the time that an exception is caught, its stack is gone. So Limn stands in front of the
// runtime's `__cxa_throw`, for the program and all its libraries. Where the runtime is linked
// statically its own definition wins over this weak one, and wrapped_throw.cpp serves. No C++
// header is included: they declare the function with other types than the compilers do.
extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
void __cxa_rethrow();
[[gnu::weak, gnu::visibility("default")]] void __cxa_throw(void* object, void* type,
                                                           void (*destroy)(void*));
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
}

namespace limn::debug {
namespace {

// This draws in the object file of a static runtime that has the real `__cxa_throw` too.
[[gnu::used]] const auto keeps_runtimes_throw = &__cxa_rethrow;

constinit NextDefinition<void(void*, void*, Destroy)> runtimes_throw("__cxa_throw", "CXXABI_1.3");

[[gnu::constructor(101)]] void find_runtimes_throw() {
  runtimes_throw.prepare();
}

}  // namespace

constinit std::atomic<ThrowListener> throw_listener = nullptr;

}  // namespace limn::debug

// It ends in a jump. A frame more to unwind would cost a throw more than the recording does.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
void __cxa_throw(void* object, void* type, void (*destroy)(void*)) {
  auto* next = limn::debug::runtimes_throw.get();
  if (next == nullptr) {
    std::abort();
  }
  next(object, type, limn::debug::announce_throw(object, destroy));
}
