#include <io.h>
#include <windows.h>

#include <bit>
#include <cerrno>
#include <csignal>

#include "base/core/lock.h"
#include "debug/crash.h"
#include "debug/crash_options.h"
#include "debug/descriptor.h"
#include "debug/side_stack.h"
#include "debug/turn.h"
#include "debug/uncaught.h"
#include "debug/windows/exception_cause.h"

namespace limn::debug {
namespace {

using SignalHandler = void (*)(int);

constinit Lock installation;
constinit bool is_installed = false;
constinit LPTOP_LEVEL_EXCEPTION_FILTER earlier_filter = nullptr;
constinit SignalHandler earlier_abort_handler = SIG_DFL;

// Its throw goes on to call `std::terminate` if the search for a handler comes back.
bool is_cxx_exception(const EXCEPTION_RECORD& record) {
  constexpr DWORD gcc_throw = 0x20474343;
  return record.ExceptionCode == gcc_throw;
}

[[gnu::noinline]] void report_exception(const EXCEPTION_POINTERS& exception, Range stack) {
  const cpu::Frame frame{
      .context = *exception.ContextRecord, .stack = stack, .is_interrupted = true};
  const ExceptionCause cause = explain_exception(*exception.ExceptionRecord);
  report({.name = cause.name.view(),
          .message = cause.text.view(),
          .fault_address = cause.fault_address,
          .start = &frame,
          .own_count = cause.is_bad_jump ? 1U : 0U},
         installed_options().value_or(CrashOptions()));
}

// Going on with the search ends the process with the exception's code, after any dump.
LONG WINAPI on_unhandled_exception(EXCEPTION_POINTERS* exception) {
  if (is_cxx_exception(*exception->ExceptionRecord)) {
    return EXCEPTION_CONTINUE_EXECUTION;
  }
  if (!is_thread_reported()) {
    const Range stack = cpu::own_stack();
    take_turn();
    on_side_stack([&] { report_exception(*exception, stack); });
    end_turn();
  }
  return earlier_filter != nullptr ? earlier_filter(exception) : EXCEPTION_CONTINUE_SEARCH;
}

[[gnu::noinline]] void on_abort(int number) {
  cpu::Frame frame;
  cpu::take_own_frame(frame);
  if (!is_thread_reported()) {
    take_turn();
    report({.name = "SIGABRT", .message = "the program aborted", .start = &frame, .own_count = 1},
           installed_options().value_or(CrashOptions()));
    end_turn();
  }
  if (earlier_abort_handler != SIG_DFL && earlier_abort_handler != SIG_IGN) {
    earlier_abort_handler(number);
  }
  // The C runtime has put the default back, which ends the process.
  std::raise(number);
}

// If Limn is part of a library, the handlers now point into it, so it must stay.
void keep_own_code_loaded() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&keep_own_code_loaded), &module);
}

// A pipe's reader could take an empty write for the end.
bool is_writable(int descriptor) {
  auto* handle = std::bit_cast<HANDLE>(_get_osfhandle(descriptor));
  DWORD count = 0;
  return handle != INVALID_HANDLE_VALUE &&
         (GetFileType(handle) != FILE_TYPE_DISK || WriteFile(handle, "", 0, &count, nullptr) != 0);
}

void install_handlers() {
  const Locked locked(installation);
  if (std::exchange(is_installed, true)) {
    return;
  }
  keep_own_code_loaded();
  start_watchdog();
  earlier_filter = SetUnhandledExceptionFilter(on_unhandled_exception);
  earlier_abort_handler = std::signal(SIGABRT, on_abort);
  install_terminate_handler();
}

}  // namespace

bool install_crash_handler(const CrashOptions& options) noexcept {
  if (options.descriptor != standard_error && !is_writable(options.descriptor)) {
    errno = EBADF;
    return false;
  }
  if (!reserve_side_stacks() || !prepare_thread()) {
    errno = ENOMEM;
    return false;
  }
  set_installed_options(options);
  install_handlers();
  return true;
}

}  // namespace limn::debug

// The handler runs on what is left of the thread's own stack, until it moves to a side stack. The
// system keeps that room only where it has yet to commit the stack, and Wine commits all at once.
bool limn_prepare_thread() {
  constexpr ULONG room = 32 << 10;
  ULONG size = room;
  if (SetThreadStackGuarantee(&size) == 0) {
    return false;
  }
  MEMORY_BASIC_INFORMATION here{};
  VirtualQuery(&here, &here, sizeof here);
  auto* guard = static_cast<std::byte*>(here.AllocationBase) + room;
  const bool is_committed =
      limn::debug::cpu::own_stack().begin <= std::bit_cast<limn::Address>(guard);
  if (is_committed && guard < here.BaseAddress) {
    DWORD earlier = 0;
    VirtualProtect(guard, 1, PAGE_READWRITE | PAGE_GUARD, &earlier);
  }
  return true;
}
