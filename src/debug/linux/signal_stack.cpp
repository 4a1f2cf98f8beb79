#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <optional>

#include "debug/linux/own_code.h"
#include "debug/side_stack.h"
#include "limn/debug.h"

namespace limn::debug {
namespace {

// The kernel's record of the registers can take 11 KiB, and earlier handlers run here too. Pages
// cost nothing until they are touched.
constexpr size_t signal_stack_size = size_t{256} << 10;
// Enough for Limn's handler, which moves to a side stack at once.
constexpr size_t least_signal_stack_size = size_t{32} << 10;

void release_signal_stack(void* start) {
  stack_t current{};
  sigaltstack(nullptr, &current);
  const stack_t none{.ss_flags = SS_DISABLE};
  if (current.ss_sp != start || sigaltstack(&none, nullptr) == 0) {
    unmap_stack({static_cast<std::byte*>(start), signal_stack_size});
  }
}

std::optional<pthread_key_t> make_key() {
  keep_own_code_loaded();
  pthread_key_t key{};
  return pthread_key_create(&key, release_signal_stack) == 0 ? std::optional(key) : std::nullopt;
}

}  // namespace
}  // namespace limn::debug

bool limn_prepare_thread() {
  using namespace limn::debug;
  static const std::optional<pthread_key_t> key = make_key();
  stack_t current{};
  sigaltstack(nullptr, &current);
  if ((current.ss_flags & SS_DISABLE) == 0 && current.ss_size >= least_signal_stack_size) {
    return true;
  }
  if (!key) {
    errno = EAGAIN;
    return false;
  }
  void* start = pthread_getspecific(*key);
  if (start == nullptr) {
    start = map_stack(signal_stack_size).data();
    pthread_setspecific(*key, start);
  }
  const stack_t stack{.ss_sp = start, .ss_size = signal_stack_size};
  return start != nullptr && sigaltstack(&stack, nullptr) == 0;
}
