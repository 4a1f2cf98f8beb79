#pragma once

#include <dlfcn.h>
#include <sys/auxv.h>

#include <atomic>

namespace limn::debug {

// The runtime's own function, in front of which Limn has put one of the same name.
template <typename Function>
class NextDefinition {
 public:
  constexpr NextDefinition(const char* name, const char* version)
      : name_(name), version_(version) {}

  // Null if there is none.
  Function* get() {
    Function* next = known_.load(std::memory_order_relaxed);
    if (next == nullptr) {
      next = reinterpret_cast<Function*>(look_up());
      known_.store(next, std::memory_order_relaxed);
    }
    return next;
  }

  // A lookup takes the loader's lock and frees the text of `dlerror`. That is harmless at start-up,
  // and may not be later. A static program has no loader.
  void prepare() {
    if (getauxval(AT_BASE) != 0 && get() == nullptr) {
      dlerror();
    }
  }

 private:
  // A library that was loaded after the runtime, and binds to its own symbols, has nothing after
  // it. There the symbol's version tells the runtime's definition from Limn's.
  void* look_up() const {
    void* found = dlsym(RTLD_NEXT, name_);
#ifdef __GLIBC__
    found = found != nullptr ? found : dlvsym(RTLD_DEFAULT, name_, version_);
#endif
    return found;
  }

  const char* name_;
  [[maybe_unused]] const char* version_;
  std::atomic<Function*> known_ = nullptr;
};

}  // namespace limn::debug
