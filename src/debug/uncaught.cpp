#include "debug/uncaught.h"

#include <cxxabi.h>

#include <bit>
#include <exception>
#include <typeinfo>

#include "debug/crash.h"
#include "debug/crash_options.h"
#include "debug/side_stack.h"
#include "debug/turn.h"
#include "symbolize/demangle.h"

namespace limn::debug {
namespace {

constinit std::terminate_handler earlier_handler = nullptr;

// The current exception outlives this handler, since `std::terminate` counts as one too.
std::string_view message_of_current_exception() {
  const char* text = nullptr;
  try {
    throw;
  } catch (const std::exception& error) {
    text = error.what();
  } catch (const char* thrown) {
    text = thrown;
  } catch (const std::string& thrown) {
    return thrown;
  } catch (...) {  // NOLINT(bugprone-empty-catch): any other type has no text.
  }
  return text != nullptr ? text : "";
}

[[gnu::noinline]] void report_exception(const std::type_info& type, Crash crash) {
  Arena arena;
  ScratchText name(arena);
  crash.name = symbolize::demangle_with_runtime(type.name(), name) ? name.view() : type.name();
  report(crash, installed_options().value_or(CrashOptions()));
}

void report_termination(const cpu::Frame& frame) {
  Crash crash{.kind = Crash::Kind::exception, .start = &frame, .own_count = 1};
  const std::exception_ptr exception = std::current_exception();
  const std::type_info* type = exception ? abi::__cxa_current_exception_type() : nullptr;
  limn_backtrace site;
  const std::optional<Trace> thrown =
      type != nullptr ? find_throw_site(exception, type, site) : std::nullopt;
  crash.recorded = thrown ? &*thrown : nullptr;
  crash.message = type != nullptr ? message_of_current_exception()
                                  : "std::terminate was called without a C++ exception";
  take_turn();
  if (type != nullptr) {
    on_side_stack([&] { report_exception(*type, crash); });
  } else {
    report(crash, installed_options().value_or(CrashOptions()));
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
