#include "debug/windows/guard.h"

#include <atomic>
#include <bit>

#include "debug/thread.h"
#include "debug/windows/walker.h"

namespace limn::debug {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds time_to_escape(2);
constexpr UINT exit_code_of_abort = 3;

// Where broken-off work returns to.
struct Escape {
  std::array<void*, 5> jump;
  Address stack_pointer = 0;
  std::atomic<Outcome> outcome = Outcome::finished;
};

constinit std::atomic<HANDLE> guard_has_begun = nullptr;
constinit std::atomic<DWORD> guarded_thread = 0;
constinit std::atomic<Escape*> escape = nullptr;
constinit std::atomic<Clock::time_point> deadline = Clock::time_point::max();

// The C runtime's `longjmp` would unwind.
[[noreturn]] void leave_work(Escape* place) {
  __builtin_longjmp(place->jump.data(), 1);
}

// Makes the thread call `leave_work` when it goes on. Returns false if it has left already.
bool redirect(CONTEXT& context, Outcome outcome) {
  constexpr Address room = 256;
  Escape* place = escape.exchange(nullptr);
  if (place == nullptr) {
    return false;
  }
  place->outcome = outcome;
  context.Rip = std::bit_cast<Address>(&leave_work);
  context.Rcx = std::bit_cast<Address>(place);
  context.Rsp = ((place->stack_pointer - room) & ~Address{15}) - sizeof(Address);
  return true;
}

// The system's faults have just the two high bits set.
LONG WINAPI on_fault(EXCEPTION_POINTERS* exception) {
  constexpr DWORD kind_bits = 0xf0000000;
  constexpr DWORD system_fault = 0xc0000000;
  const bool is_taken = GetCurrentThreadId() == guarded_thread &&
                        (exception->ExceptionRecord->ExceptionCode & kind_bits) == system_fault &&
                        redirect(*exception->ContextRecord, Outcome::faulted);
  return is_taken ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

// Reading the context waits until the thread has stopped, so the deadline is then its present one.
void interrupt_if_late(HANDLE thread) {
  CONTEXT context{.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER};
  SuspendThread(thread);
  if (GetThreadContext(thread, &context) != 0 && Clock::now() > deadline.load() &&
      redirect(context, Outcome::timed_out)) {
    SetThreadContext(thread, &context);
  }
  ResumeThread(thread);
  CancelSynchronousIo(thread);
}

void keep_time() {
  HANDLE thread = OpenThread(THREAD_ALL_ACCESS, FALSE, guarded_thread);
  while (thread != nullptr && guarded_thread != 0) {
    const Clock::time_point end = deadline;
    if (Clock::now() - time_to_escape > end) {
      TerminateProcess(GetCurrentProcess(), exit_code_of_abort);
    } else if (Clock::now() > end) {
      interrupt_if_late(thread);
    }
    pause_briefly();
  }
  CloseHandle(thread);
}

DWORD WINAPI watch(void* event) {
  while (WaitForSingleObject(event, INFINITE) == WAIT_OBJECT_0) {
    keep_time();
  }
  return 0;
}

}  // namespace

void start_watchdog() {
  constexpr size_t stack_size = size_t{64} << 10;
  if (guard_has_begun == nullptr) {
    guard_has_begun = CreateEventW(nullptr, FALSE, FALSE, nullptr);
    CloseHandle(CreateThread(nullptr, stack_size, watch, guard_has_begun,
                             STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  }
}

Guard::Guard() : fault_handler_(AddVectoredExceptionHandler(1, on_fault)) {
  start_watchdog();
  guarded_thread = GetCurrentThreadId();
  SetEvent(guard_has_begun);
}

Guard::~Guard() {
  guarded_thread = 0;
  if (fault_handler_ != nullptr) {
    RemoveVectoredExceptionHandler(fault_handler_);
  }
}

// The work may have been on another side stack when it was broken off.
[[gnu::noinline]] Outcome Guard::run(std::chrono::milliseconds time_limit,
                                     FunctionRef<void()> work) {
  const Range stack = cpu::own_stack();
  Escape place{};
  asm volatile("mov %%rsp, %0" : "=r"(place.stack_pointer));
  if (__builtin_setjmp(place.jump.data()) == 0) {
    deadline = Clock::now() + time_limit;
    escape = &place;
    work();
    escape = nullptr;
  }
  deadline = Clock::time_point::max();
  cpu::set_own_stack(stack);
  return place.outcome;
}

}  // namespace limn::debug
