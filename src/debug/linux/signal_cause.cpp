#include "debug/linux/signal_cause.h"

#include <unistd.h>

#include "debug/linux/own_memory.h"

namespace limn::debug {
namespace {

using Text = FixedString<120>;

struct Cause {
  int signal;
  int code;
  std::string_view text;
};

// Those of memory faults are followed by the address.
constexpr auto causes = std::to_array<Cause>({
    {SIGSEGV, SEGV_MAPERR, "no memory at "},
    {SIGSEGV, SEGV_ACCERR, "no permission for the access at "},
    {SIGSEGV, SI_KERNEL, "an impossible address, or a misaligned vector access"},
    {SIGBUS, BUS_ADRALN, "a misaligned access at "},
    {SIGBUS, BUS_ADRERR, "the mapped file has no data at "},
    {SIGFPE, FPE_INTDIV, "integer division by zero, or its overflow"},
    {SIGFPE, FPE_INTOVF, "integer overflow"},
    {SIGFPE, FPE_FLTDIV, "floating-point division by zero"},
    {SIGFPE, FPE_FLTOVF, "floating-point overflow"},
    {SIGFPE, FPE_FLTUND, "floating-point underflow"},
    {SIGFPE, FPE_FLTRES, "an inexact floating-point result"},
    {SIGFPE, FPE_FLTINV, "an invalid floating-point operation"},
});

// The access that overflows a stack is just below the stack pointer, or above one that has already
// left the stack.
bool is_stack_overflow(Address fault, const cpu::Frame& frame) {
  constexpr uint64_t reach_below = uint64_t{64} << 10;
  constexpr uint64_t largest_frame = uint64_t{1} << 30;
  const Address sp = frame.registers.get(cpu::stack_pointer).value_or(0);
  return fault < sp ? sp - fault <= reach_below : fault - sp < largest_frame && !is_readable(sp);
}

std::string_view usual_cause(int signal) {
  switch (signal) {
    case SIGILL:
      return "an illegal instruction, or a trap";
    case SIGTRAP:
      return "a breakpoint or a trap, with no debugger";
    case SIGSYS:
      return "a forbidden system call";
    default:
      return "";
  }
}

}  // namespace

std::optional<Address> fault_address_of(const siginfo_t& info) {
  const bool is_memory_fault = info.si_signo == SIGSEGV || info.si_signo == SIGBUS;
  if (!is_memory_fault || info.si_code <= 0 || info.si_code == SI_KERNEL) {
    return std::nullopt;
  }
  return reinterpret_cast<Address>(info.si_addr);
}

bool is_bad_jump(const siginfo_t& info, const cpu::Frame& frame) {
  return info.si_signo == SIGSEGV && fault_address_of(info) == frame.address;
}

// Something may have been mapped at a missing address since, and a file that was short may have
// grown.
bool will_happen_again(const siginfo_t& info) {
  if (info.si_signo == SIGSEGV) {
    return info.si_code == SEGV_ACCERR ||
           (info.si_code == SEGV_MAPERR && !is_readable(*fault_address_of(info)));
  }
  return (info.si_signo == SIGILL || info.si_signo == SIGFPE) && info.si_code > 0;
}

Text explain_signal(const siginfo_t& info, const cpu::Frame& frame) {
  if (info.si_code <= 0) {
    if (info.si_pid != getpid()) {
      return Text::of("sent by process ", info.si_pid);
    }
    return Text::of(info.si_signo == SIGABRT ? "the program aborted" : "raised by the program");
  }
  const std::optional<Address> fault = fault_address_of(info);
  if (is_bad_jump(info, frame)) {
    return Text::of("a jump to ", Hex{*fault}, ", where there is no code");
  }
  if (fault && info.si_signo == SIGSEGV && is_stack_overflow(*fault, frame)) {
    return Text::of("stack overflow");
  }
  for (const Cause& cause : causes) {
    if (cause.signal == info.si_signo && cause.code == info.si_code) {
      return fault ? Text::of(cause.text, Hex{*fault}) : Text::of(cause.text);
    }
  }
  return fault ? Text::of("a fault at ", Hex{*fault}) : Text::of(usual_cause(info.si_signo));
}

}  // namespace limn::debug
