#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/core/escape.h"
#include "debug/descriptor_sink.h"

// liblimn-preload.so installs the crash handler in a program that knows nothing of it.
namespace limn::debug {
namespace {

void complain(const char* variable, std::string_view problem) {
  std::array<char, 1024> buffer;
  DescriptorSink out(standard_error, buffer);
  out += "limn: ";
  out += variable;
  out += '=';
  append_printable(out, std::getenv(variable));
  out += ": ";
  out += problem;
  out += "; it is ignored\n";
  out.flush();
}

std::string_view setting(const char* variable) {
  const char* value = secure_getenv(variable);
  return value != nullptr ? value : "";
}

int number_setting(const char* variable, int otherwise) {
  const std::string_view text = setting(variable);
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && number >= 0) {
    return number;
  }
  if (!text.empty()) {
    complain(variable, "not a whole number from 0 to 2147483647");
  }
  return otherwise;
}

[[gnu::constructor]] void install_from_environment() {
  constexpr const char* descriptor_variable = "LIMN_CRASH_FD";
  constexpr const char* format_variable = "LIMN_CRASH_FORMAT";
  constexpr const char* threads_variable = "LIMN_CRASH_THREADS";
  CrashOptions options;
  options.descriptor = number_setting(descriptor_variable, options.descriptor);
  options.time_limit = std::chrono::milliseconds(
      number_setting("LIMN_CRASH_TIME_LIMIT_MS", options.time_limit.count()));
  const std::string_view format = setting(format_variable);
  options.json = format == "json";
  if (!options.json && !format.empty() && format != "text") {
    complain(format_variable, "neither text nor json");
  }
  const std::string_view threads = setting(threads_variable);
  options.all_threads = threads == "all";
  if (!options.all_threads && !threads.empty() && threads != "one") {
    complain(threads_variable, "neither one nor all");
  }
  if (!install_crash_handler(options) && errno == EBADF && options.descriptor != standard_error) {
    complain(descriptor_variable, "that descriptor is not open for writing");
    options.descriptor = standard_error;
    install_crash_handler(options);
  }
}

template <typename Result>
struct ThreadStart {
  Result (*function)(void*);
  void* argument;

  static Result run(void* record) {
    const ThreadStart start = *static_cast<ThreadStart*>(record);
    std::free(record);
    prepare_thread();
    return start.function(start.argument);
  }
};

// `create` takes a function and its argument, and returns 0 on success.
template <typename Result, typename Create>
int start_prepared(Result (*function)(void*), void* argument, const Create& create) {
  auto* record = static_cast<ThreadStart<Result>*>(std::malloc(sizeof(ThreadStart<Result>)));
  if (record == nullptr) {
    return create(function, argument);
  }
  *record = {.function = function, .argument = argument};
  const int status = create(ThreadStart<Result>::run, record);
  if (status != 0) {
    std::free(record);
  }
  return status;
}

}  // namespace
}  // namespace limn::debug

// glibc declares the function so, and musl does not.
constexpr bool has_noexcept_threads = noexcept(
    pthread_create(std::declval<pthread_t*>(), nullptr, std::declval<void* (*)(void*)>(), nullptr));

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
[[gnu::visibility("default")]] int pthread_create(pthread_t* thread,
                                                  const pthread_attr_t* attributes,
                                                  void* (*function)(void*),
                                                  void* argument) noexcept(has_noexcept_threads) {
  static auto* const next =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return limn::debug::start_prepared(function, argument, [&](void* (*start)(void*), void* record) {
    return next(thread, attributes, start, record);
  });
}

[[gnu::visibility("default")]] int thrd_create(thrd_t* thread, thrd_start_t function,
                                               void* argument) {
  static auto* const next =
      reinterpret_cast<decltype(&thrd_create)>(dlsym(RTLD_NEXT, "thrd_create"));
  return limn::debug::start_prepared(function, argument, [&](thrd_start_t start, void* record) {
    return next(thread, start, record);
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
