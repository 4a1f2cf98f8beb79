#include "debug/windows/guard.h"

#include <atomic>
#include <bit>

#include "debug/thread.h"
#include "debug/windows/walker.h"

// Calls `function(context)`, having put the stack pointer into `saved`. A thread that is sent to
// `limn_detail_escape` with that stack pointer returns from this call. The C runtime's `longjmp`
// would unwind, and Clang's built-in one restores the wrong frame pointer here.
extern "C" void limn_detail_call_escapably(void* context, void (*function)(void*), uint64_t* saved);
extern "C" void limn_detail_escape();

asm(R"(
  .text
  .globl limn_detail_call_escapably
  .globl limn_detail_escape
  .def limn_detail_call_escapably; .scl 2; .type 32; .endef
  .seh_proc limn_detail_call_escapably
limn_detail_call_escapably:
  .irp name, rbp, rbx, rdi, rsi, r12, r13, r14, r15
  push %\name
  .seh_pushreg %\name
  .endr
  sub $200, %rsp
  .seh_stackalloc 200
  .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movaps %xmm\n, (16 * \n - 64)(%rsp)
  .seh_savexmm %xmm\n, 16 * \n - 64
  .endr
  .seh_endprologue
  mov %rsp, (%r8)
  call *%rdx
limn_detail_escape:
  .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movaps (16 * \n - 64)(%rsp), %xmm\n
  .endr
  add $200, %rsp
  .irp name, r15, r14, r13, r12, rsi, rdi, rbx, rbp
  pop %\name
  .endr
  ret
  .seh_endproc
)");

namespace limn::debug {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds time_to_start(250);
constexpr std::chrono::seconds time_to_escape(2);
constexpr UINT exit_code_of_abort = 3;

// Where broken-off work returns to.
struct Escape {
  FunctionRef<void()> work;
  Address stack_pointer = 0;
  std::atomic<Outcome> outcome = Outcome::finished;
};

constinit std::atomic<HANDLE> guard_has_begun = nullptr;
constinit std::atomic<bool> is_watching = false;
constinit std::atomic<DWORD> guarded_thread = 0;
constinit std::atomic<Escape*> escape = nullptr;
constinit std::atomic<Clock::time_point> deadline = Clock::time_point::max();

// Makes the thread leave its work when it goes on. Returns false if it has left already.
bool redirect(CONTEXT& context, Outcome outcome) {
  Escape* place = escape.exchange(nullptr);
  if (place == nullptr) {
    return false;
  }
  place->outcome = outcome;
  context.Rip = std::bit_cast<Address>(&limn_detail_escape);
  context.Rsp = place->stack_pointer;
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
  // NOLINTNEXTLINE(misc-redundant-expression): both flags have the processor's bit.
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
  is_watching = true;
  while (WaitForSingleObject(event, INFINITE) == WAIT_OBJECT_0) {
    keep_time();
  }
  return 0;
}

}  // namespace

// A thread takes the heap's lock and the loader's as it starts, so it must be past that by the time
// of a crash. Within `DllMain` it cannot start, and the wait ends.
void start_watchdog() {
  constexpr size_t stack_size = size_t{64} << 10;
  if (guard_has_begun == nullptr) {
    guard_has_begun = CreateEventW(nullptr, FALSE, FALSE, nullptr);
    CloseHandle(CreateThread(nullptr, stack_size, watch, guard_has_begun,
                             STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
    for (const auto end = Clock::now() + time_to_start; !is_watching && Clock::now() < end;) {
      Sleep(1);
    }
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
Outcome Guard::run(std::chrono::milliseconds time_limit, FunctionRef<void()> work) {
  const Range stack = cpu::own_stack();
  Escape place{.work = work};
  const auto run_work = [](void* context) {
    auto* own = static_cast<Escape*>(context);
    escape = own;
    own->work();
    escape = nullptr;
  };
  deadline = Clock::now() + time_limit;
  limn_detail_call_escapably(&place, run_work, &place.stack_pointer);
  deadline = Clock::time_point::max();
  cpu::set_own_stack(stack);
  return place.outcome;
}

}  // namespace limn::debug
