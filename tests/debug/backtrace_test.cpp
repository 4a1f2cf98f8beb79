#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <atomic>
#include <thread>

#include "limn/debug.hpp"

// The other tests of backtraces build programs of their own. These run under the sanitizers too.
namespace {

using limn::debug::Backtrace;

[[gnu::noinline]] void take(void* trace) {
  *static_cast<Backtrace*>(trace) = limn::debug::capture();
}

Backtrace trace_through(void* plugin) {
  Backtrace trace;
  reinterpret_cast<void (*)(void (*)(void*), void*)>(dlsym(plugin, "enter"))(take, &trace);
  return trace;
}

std::string second_function(const Backtrace& trace) {
  const std::vector<limn::StackFrame> frames = trace.frames();
  return frames.size() > 1 ? frames[1].function : "";
}

TEST(Backtrace, AnEmptyOneHasNoFrames) {
  const Backtrace trace;
  EXPECT_TRUE(trace.empty());
  EXPECT_TRUE(trace.frames({.full = true}).empty());
  EXPECT_EQ(trace.to_string(), "");
  EXPECT_FALSE(trace.truncated());
}

[[gnu::noinline]] void compare_with_the_runtimes_unwinder() {
  std::vector<uint64_t> expected;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* list) {
        if (const uint64_t resume = _Unwind_GetIP(context); resume != 0) {
          static_cast<std::vector<uint64_t>*>(list)->push_back(resume - 1);
        }
        return _URC_NO_REASON;
      },
      &expected);
  for (int round = 0; round < 3; ++round) {
    const Backtrace trace = limn::debug::capture();
    ASSERT_GT(trace.size(), 5);
    ASSERT_EQ(std::vector(trace.begin() + 1, trace.end()),
              std::vector(expected.begin() + 1, expected.end()));
  }
}

// Two of the ways have frames of one size, and the third's grow. So different stacks often end at
// one place, and the words of earlier ones are still there.
template <int Way>
[[gnu::noinline]] void descend(unsigned choices, int levels) {
  static constexpr std::array ways = {descend<0>, descend<1>, descend<2>, descend<2>};
  void* room = Way == 2 ? __builtin_alloca(16 + (choices % 2 * 128)) : nullptr;
  if (levels == 0) {
    compare_with_the_runtimes_unwinder();
  } else {
    ways[choices % 4](choices / 4, levels - 1);
  }
  asm volatile("" : : "r"(room), "i"(Way) : "memory");
}

TEST(Backtrace, HasTheAddressesThatTheRuntimesUnwinderFinds) {
  for (unsigned choices = 0; choices < 1024; ++choices) {
    descend<0>(choices, 4 + static_cast<int>(choices / 7 % 2));
  }
}

// Loads a library again and again, and resolves traces through it while it is loaded and after.
void use_plugin(const char* path, const std::string& function, const std::atomic<bool>& goes_on) {
  for (int round = 0; round < 50 || goes_on; ++round) {
    void* plugin = dlopen(path, RTLD_NOW);
    ASSERT_NE(plugin, nullptr);
    const Backtrace trace = trace_through(plugin);
    EXPECT_FALSE(trace.truncated());
    EXPECT_EQ(second_function(trace), function);
    dlclose(plugin);
    const std::string later = second_function(trace);
    EXPECT_TRUE(later == function || later.empty()) << later;
  }
}

std::vector<std::jthread> start_plugin_users(const std::atomic<bool>& goes_on) {
  std::vector<std::jthread> threads;
  for (int pair = 0; pair < 2; ++pair) {
    threads.emplace_back([&] { use_plugin(FIRST_PLUGIN, "first_plugin", goes_on); });
    threads.emplace_back([&] { use_plugin(SECOND_PLUGIN, "second_plugin", goes_on); });
  }
  return threads;
}

TEST(Backtrace, ThreadsResolveWhileOthersLoadAndUnloadLibraries) {
  std::atomic<bool> goes_on = true;
  const std::vector<std::jthread> users = start_plugin_users(goes_on);
  for (int round = 0; round < 300; ++round) {
    Backtrace trace;
    take(&trace);
    EXPECT_TRUE(trace.frames().at(0).function.ends_with("take"));
  }
  goes_on = false;
}

// A sanitizer's allocator may be left locked in the child of a threaded program.
#ifndef WITH_SANITIZER
TEST(Backtrace, AChildResolvesWhateverItsParentsThreadsWereDoing) {
  std::atomic<bool> goes_on = true;
  const std::vector<std::jthread> users = start_plugin_users(goes_on);
  for (int round = 0; round < 20; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      Backtrace trace;
      take(&trace);
      _exit(trace.frames().at(0).function.ends_with("take") ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  goes_on = false;
}
#endif

}  // namespace
