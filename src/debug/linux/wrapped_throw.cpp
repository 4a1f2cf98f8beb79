#include "debug/linux/throw_hook.h"

// Under `--wrap=__cxa_throw` the linker sends here each throw in the code that it links, a static
// C++ runtime's too. Nothing else refers to this file, so a link without that flag leaves it out.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __real___cxa_throw(void* object, void* type, void (*destroy)(void*));

extern "C" [[gnu::used]] void __wrap___cxa_throw(void* object, void* type, void (*destroy)(void*)) {
  __real___cxa_throw(object, type, limn::debug::announce_throw(object, destroy));
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
