#include "debug/uncaught.h"

#include <cxxabi.h>

#include <array>
#include <bit>
#include <exception>
#include <typeinfo>
#include <utility>

#include "debug/crash.h"
#include "debug/crash_options.h"
#include "debug/side_stack.h"
#include "debug/throw_sites.h"
#include "debug/turn.h"
#include "symbolize/demangle/demangle.h"

namespace limn::debug {
namespace {

constinit std::terminate_handler earlier_handler = nullptr;

// The exception's `what()` is the program's own code, which may wait for a lock or go wrong.
constexpr std::chrono::seconds time_limit_of_what(3);

// Only the holder of the turn uses it.
constinit bool is_within_what = false;

constexpr size_t most_causes = 16;

// What has the text of an exception, which outlives this handler, since `std::terminate` counts as
// one too, and a nested exception is held by the one around it.
struct Thrown {
  const std::type_info* type = nullptr;
  const std::exception* error = nullptr;
  const char* text = nullptr;
  std::string_view string;
  std::exception_ptr exception;
};

Thrown catch_current_exception() {
  Thrown thrown{.type = abi::__cxa_current_exception_type(), .exception = std::current_exception()};
  try {
    throw;
  } catch (const std::exception& error) {
    thrown.error = &error;
  } catch (const char* text) {
    thrown.text = text;
  } catch (const std::string& string) {
    thrown.string = string;
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has only its type.
  }
  return thrown;
}

std::exception_ptr cause_of_current_exception() {
  try {
    throw;
  } catch (const std::nested_exception& nested) {
    return nested.nested_ptr();
  } catch (...) {
    return nullptr;
  }
}

// The current exception, then the one that is nested in it, and so on. Only a cause needs the heap.
struct ExceptionChain {
  ExceptionChain() {
    all[count++] = catch_current_exception();
    rest = cause_of_current_exception();
    while (rest && count < all.size()) {
      try {
        std::rethrow_exception(rest);
      } catch (...) {
        all[count++] = catch_current_exception();
        rest = cause_of_current_exception();
      }
    }
  }

  std::array<Thrown, 1 + most_causes> all;
  size_t count = 0;
  std::exception_ptr rest;
};

// Its guard is large, so it is called on a side stack.
[[gnu::noinline]] std::string_view read_message(const Thrown& thrown) {
  if (std::exchange(is_within_what, true)) {
    return "(std::terminate was called again, from what())";
  }
  std::string_view message = thrown.string;
  Guard guard;
  const Outcome outcome = guard.run(time_limit_of_what, [&] {
    if (const char* text = thrown.error != nullptr ? thrown.error->what() : thrown.text) {
      message = text;
    }
  });
  is_within_what = false;
  if (outcome == Outcome::timed_out) {
    return "(what() did not return)";
  }
  return outcome == Outcome::faulted ? "(reading its text faulted)" : message;
}

NestedCause describe(const Thrown& thrown, Arena& arena) {
  ScratchText name(arena);
  const char* mangled = thrown.type->name();
  const std::string_view type =
      symbolize::demangle_with_runtime(mangled, name) ? arena.copy(name.view()) : "";
  return {.type = type.empty() ? mangled : type,
          .message = read_message(thrown),
          .throw_site = find_throw_site(thrown.exception)};
}

[[gnu::noinline]] void report_exception(const ExceptionChain& chain, const cpu::Frame& frame) {
  Arena arena;
  std::array<NestedCause, 1 + most_causes> all;
  for (size_t i = 0; i < chain.count; ++i) {
    all[i] = describe(chain.all[i], arena);
  }
  report({.kind = Crash::Kind::exception,
          .name = all[0].type,
          .message = all[0].message,
          .start = &frame,
          .own_count = 1,
          .throw_site = all[0].throw_site,
          .causes = std::span(all).subspan(1, chain.count - 1),
          .has_more_causes = chain.rest != nullptr},
         installed_options().value_or(CrashOptions()));
}

void report_termination(const cpu::Frame& frame) {
  if (std::current_exception()) {
    const ExceptionChain chain;
    take_turn();
    on_side_stack([&] { report_exception(chain, frame); });
  } else {
    take_turn();
    report({.kind = Crash::Kind::exception,
            .message = "std::terminate was called without a C++ exception",
            .start = &frame,
            .own_count = 1},
           installed_options().value_or(CrashOptions()));
  }
  end_turn();
}

// It would only say the same again. Only libstdc++ names its own, and from a DLL that name gives a
// thunk's address.
bool is_runtimes_handler(std::terminate_handler handler) {
#ifdef __GLIBCXX__
  if (handler == __gnu_cxx::__verbose_terminate_handler) {
    return true;
  }
#endif
  const std::optional<Image> image = find_image(std::bit_cast<Address>(handler));
  return image && image->is_runtime();
}

[[noreturn, gnu::noinline]] void on_terminate() {
  cpu::Frame frame;
  cpu::take_own_frame(frame);
  if (!is_thread_reported()) {
    report_termination(frame);
    mark_thread_reported();
  }
  if (earlier_handler != nullptr && !is_runtimes_handler(earlier_handler)) {
    earlier_handler();
  }
  std::abort();
}

}  // namespace

void install_terminate_handler() {
  earlier_handler = std::set_terminate(on_terminate);
  start_recording_throws();
}

}  // namespace limn::debug
