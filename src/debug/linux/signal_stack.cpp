#include <dlfcn.h>
#include <pthread.h>

#include <cerrno>
#include <csignal>

#include "debug/image.h"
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

// If Limn is part of a library, handlers and destructors now point into it, so it must stay. Naming
// `dlopen` would make the linker warn about every static program.
void keep_own_code_loaded() {
  const std::optional<Image> image = find_image(reinterpret_cast<Address>(&keep_own_code_loaded));
  if (!image || image->is_program()) {
    return;
  }
  if (auto* load = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_DEFAULT, "dlopen"))) {
    load(image->name().data(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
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
