#include "debug/uncaught.h"

#include <cxxabi.h>
#include <unwind.h>

#include <cstring>
#include <exception>
#include <typeinfo>

#include "base/lock.h"
#include "debug/crash.h"
#include "debug/crash_options.h"
#include "debug/reported_mark.h"
#include "debug/side_stack.h"
#include "debug/throw_hook.h"
#include "debug/turn.h"
#include "symbolize/demangle.h"

namespace limn::debug {
namespace {

struct ThrowSite {
  Lock lock;
  const void* object = nullptr;
  const void* type = nullptr;
  limn_backtrace trace{};
};

// The allocator hands out the same few addresses again and again, so an exception that is kept, as
// in a future, seldom loses its slot.
constexpr unsigned slot_bits = 6;
constinit std::array<ThrowSite, size_t{1} << slot_bits> throw_sites;

constinit std::terminate_handler earlier_handler = nullptr;

ThrowSite& slot_of(const void* object) {
  return throw_sites[(reinterpret_cast<Address>(object) * golden_ratio) >> (64 - slot_bits)];
}

// The trace's first frames are the capture's, this function's and the hook's.
constexpr size_t own_frames_of_throw = 3;

[[gnu::noinline]] void record_throw(const void* object, const void* type) {
  ThrowSite& site = slot_of(object);
  if (site.lock.try_lock()) {
    site.object = object;
    site.type = type;
    limn_capture(&site.trace);
    site.lock.unlock();
  }
}

// In the Itanium ABI an `exception_ptr` points to the object, which follows the unwinder's header.
// That names a frame once a search has found a handler. Until then nothing has been unwound, or the
// exception was made without being thrown, and a record at its address would be another's.
bool find_throw_site(const std::exception_ptr& exception, const void* type, limn_backtrace& trace) {
  const void* object = nullptr;
  std::memcpy(static_cast<void*>(&object), static_cast<const void*>(&exception), sizeof object);
  ThrowSite& site = slot_of(object);
  if ((static_cast<const _Unwind_Exception*>(object) - 1)->private_2 == 0 ||
      !site.lock.try_lock()) {
    return false;
  }
  const bool is_same = site.object == object && site.type == type;
  trace = site.trace;
  site.lock.unlock();
  return is_same;
}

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
  Trace thrown;
  if (type != nullptr && find_throw_site(exception, type, site)) {
    thrown = Trace::of(site);
    thrown.own_count = std::min(own_frames_of_throw, thrown.addresses.size());
    crash.recorded = &thrown;
  }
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

[[noreturn, gnu::noinline]] void on_terminate() {
  cpu::Frame frame;
  cpu::take_own_frame(frame);
  if (!has_reported_mark(signal_mask())) {
    report_termination(frame);
    mark_thread_reported();
  }
  // The runtime's own handler would only say the same again.
  if (earlier_handler != nullptr && earlier_handler != __gnu_cxx::__verbose_terminate_handler) {
    earlier_handler();
  }
  std::abort();
}

}  // namespace

void install_terminate_handler() {
  earlier_handler = std::set_terminate(on_terminate);
  throw_listener = record_throw;
}

}  // namespace limn::debug
