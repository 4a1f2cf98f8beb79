#include "debug/side_stack.h"

#include <windows.h>

// Calls `function(context)` on the stack from `bottom` to `top`. The thread's own record of its
// stack goes along, since the system checks frames against it.
extern "C" void limn_detail_call_on_stack(void* context, void (*function)(void*), void* top,
                                          void* bottom);

asm(R"(
  .text
  .globl limn_detail_call_on_stack
  .def limn_detail_call_on_stack; .scl 2; .type 32; .endef
  .seh_proc limn_detail_call_on_stack
limn_detail_call_on_stack:
  push %rbp
  .seh_pushreg %rbp
  mov %rsp, %rbp
  .seh_setframe %rbp, 0
  .seh_endprologue
  pushq %gs:8
  pushq %gs:16
  mov %r8, %gs:8
  mov %r9, %gs:16
  lea -32(%r8), %rsp
  call *%rdx
  mov -8(%rbp), %rax
  mov %rax, %gs:8
  mov -16(%rbp), %rax
  mov %rax, %gs:16
  mov %rbp, %rsp
  pop %rbp
  ret
  .seh_endproc
)");

namespace limn::debug {

void call_on_stack(FunctionRef<void()> work, std::span<std::byte> stack) {
  const auto run = [](void* context) { (*static_cast<FunctionRef<void()>*>(context))(); };
  const DWORD saved_error = GetLastError();
  limn_detail_call_on_stack(&work, run, stack.data() + stack.size(), stack.data());
  SetLastError(saved_error);
}

// What is reserved and not committed faults.
std::span<std::byte> map_stack(size_t size) {
  auto* start = static_cast<std::byte*>(
      VirtualAlloc(nullptr, stack_guard_size + size, MEM_RESERVE, PAGE_NOACCESS));
  if (start == nullptr) {
    return {};
  }
  const std::span stack(start + stack_guard_size, size);
  if (VirtualAlloc(stack.data(), size, MEM_COMMIT, PAGE_READWRITE) == nullptr) {
    unmap_stack(stack);
    return {};
  }
  return stack;
}

void unmap_stack(std::span<std::byte> stack) {
  if (!stack.empty()) {
    VirtualFree(stack.data() - stack_guard_size, 0, MEM_RELEASE);
  }
}

}  // namespace limn::debug
