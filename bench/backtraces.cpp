// Times one library's backtraces, 32 frames down. A macro chooses the library, so that each is
// measured in a small program of its own. It prints nanoseconds, then the count of frames.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#if defined(WITH_LIBUNWIND)
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#elif defined(WITH_GLIBC)
#include <execinfo.h>
#elif defined(WITH_LIBBACKTRACE)
#include <backtrace.h>
#include <cxxabi.h>
#else
#include <limn/debug.hpp>
#endif

namespace {

using Clock = std::chrono::steady_clock;

constexpr int depth = 32;

#if defined(WITH_LIBUNWIND) || defined(WITH_GLIBC)

struct Library {
  std::array<void*, 128> addresses{};

  [[gnu::always_inline]] size_t capture() {
#ifdef WITH_LIBUNWIND
    return unw_backtrace(addresses.data(), addresses.size());
#else
    return backtrace(addresses.data(), addresses.size());
#endif
  }
  static size_t resolve() { return 0; }
};

#elif defined(WITH_LIBBACKTRACE)

// It is given the addresses too, and only has to hand over each demangled name: nothing is stored.
struct Library {
  std::vector<uintptr_t> addresses;
  backtrace_state* state = backtrace_create_state(nullptr, 1, nullptr, nullptr);

  static void ignore(void* /*context*/, const char* /*message*/, int /*error*/) {}

  [[gnu::always_inline]] size_t capture() {
    addresses.clear();
    const auto add = [](void* list, uintptr_t address) {
      static_cast<std::vector<uintptr_t>*>(list)->push_back(address);
      return 0;
    };
    backtrace_simple(state, 0, add, ignore, &addresses);
    return addresses.size();
  }

  size_t resolve() {
    size_t count = 0;
    const auto take = [](void* total, uintptr_t, const char*, int, const char* function) {
      if (function != nullptr) {
        std::free(abi::__cxa_demangle(function, nullptr, nullptr, nullptr));
        ++*static_cast<size_t*>(total);
      }
      return 0;
    };
    for (const uintptr_t address : addresses) {
      backtrace_pcinfo(state, address, take, ignore, &count);
    }
    return count;
  }
};

#else

struct Library {
  limn::debug::Backtrace trace;

  [[gnu::always_inline]] size_t capture() {
    new (&trace) limn::debug::Backtrace(limn::debug::capture());
    return trace.size();
  }
  size_t resolve() const { return trace.frames().size(); }
};

#endif

// The best of several batches, since other work on the machine only ever adds time.
template <typename Work>
[[gnu::always_inline]] inline void measure(int batches, int repeats, const Work& work) {
  Clock::duration best = Clock::duration::max();
  size_t frames = 0;
  for (int batch = 0; batch < batches; ++batch) {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < repeats; ++i) {
      frames = work();
    }
    best = std::min(best, Clock::now() - start);
  }
  // NOLINTNEXTLINE(modernize-use-std-print): GCC 12 lacks it.
  std::printf("%.1f %zu\n", std::chrono::duration<double, std::nano>(best).count() / repeats,
              frames);
}

}  // namespace

namespace pipeline {

// Each level is a function of its own, with a frame of its own size.
template <int Level>
struct Stage {  // NOLINT(misc-use-internal-linkage): its names are to be like a library's.
  [[gnu::noinline]] static int run(std::string_view work) {
    std::array<volatile int, 1 + (Level % 7 * 4)> locals;
    locals[0] = Level;
    return Stage<Level + 1>::run(work) + locals[0];
  }
};

template <>
struct Stage<depth - 2> {
  [[gnu::noinline]] static int run(std::string_view work) {
    Library library;
    if (work == "capture") {
      measure(20, 5000, [&]() __attribute__((always_inline)) { return library.capture(); });
      return 0;
    }
    library.capture();
    const bool is_first = work == "first";
    measure(is_first ? 1 : 20, is_first ? 1 : 500, [&] { return library.resolve(); });
    return 0;
  }
};

}  // namespace pipeline

int main(int count, char** words) {
  return count == 2 && pipeline::Stage<0>::run(words[1]) > 0 ? 0 : 2;
}
