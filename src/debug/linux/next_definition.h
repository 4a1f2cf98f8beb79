#pragma once

#include <dlfcn.h>

namespace limn::debug {

// The runtime's own function, in front of which Limn has put one of the same name; null if there is
// none. A library that was loaded after the runtime, and binds to its own symbols, has nothing
// after it. There the symbol's version tells the runtime's definition from Limn's.
inline void* find_next_definition(const char* name, [[maybe_unused]] const char* version) {
  void* found = dlsym(RTLD_NEXT, name);
#ifdef __GLIBC__
  found = found != nullptr ? found : dlvsym(RTLD_DEFAULT, name, version);
#endif
  return found;
}

}  // namespace limn::debug
