// Times one library's backtraces, 32 frames down. A macro chooses the library, so that each is
// measured in a small program of its own. It prints nanoseconds, then the count of frames.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <stdexcept>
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

[[gnu::noinline]] void fail() {
  throw std::runtime_error("failed");
}

// The handler is one frame above the throw, which makes it as cheap as a throw can be.
[[gnu::noinline]] size_t throw_and_catch() {
  try {
    fail();
  } catch (const std::runtime_error&) {
    return depth;
  }
  return 0;
}

// Each call takes its own way down through four functions, so no two stacks in a row are alike.
template <int Way>
[[gnu::noinline]] size_t wander(Library* library, uint64_t choices, int levels) {
  static constexpr std::array ways = {wander<0>, wander<1>, wander<2>, wander<3>};
  std::array<volatile int, 1 + (Way * 4)> locals;
  locals[0] = 0;
  if (levels == 0) {
    return (library != nullptr ? library->capture() : depth) + locals[0];
  }
  return ways[choices % 4](library, choices / 4, levels - 1) + locals[0];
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
    if (work == "throw" || work == "recorded-throw") {
      measure(20, 2000, throw_and_catch);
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
  const std::string_view work = count == 2 ? words[1] : "";
  if (work == "wander" || work == "wander-idle") {
    Library library;
    // NOLINTNEXTLINE(bugprone-random-generator-seed): each library gets the same.
    std::mt19937_64 random(1);
    measure(20, 5000,
            [&] { return wander<0>(work == "wander" ? &library : nullptr, random(), depth - 2); });
    return 0;
  }
#ifdef LIMN_DEBUG_H
  if (work == "recorded-throw") {
    limn::debug::install_crash_handler();
  }
#endif
  return !work.empty() && pipeline::Stage<0>::run(work) > 0 ? 0 : 2;
}
