// A library for debug_test, which is built twice with different names and frame sizes.
#include <array>

extern "C" [[gnu::noinline]] void PLUGIN_FUNCTION(void (*call)(void*), void* context) {
  std::array<volatile char, PLUGIN_ROOM> room;
  call(context);
  room[0] = 0;
}

extern "C" [[gnu::visibility("default")]] void enter(void (*call)(void*), void* context) {
  PLUGIN_FUNCTION(call, context);
  asm volatile("");
}
