// Calls through copies of machine code that lie in no file, as a JIT compiler's does.
#include <limn/debug.hpp>
#include <sys/mman.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>
#define APART __attribute__((noinline))
#define STAY asm volatile("" ::: "memory")

// Each function calls its first argument, and passes its second on as that one's first.
asm(R"(
  .pushsection .rodata
  .globl code_start, frameless, code_end
  .balign 4
code_start:
)"
#if defined(__x86_64__)
    R"(
  push %rbp; mov %rsp, %rbp; sub $48, %rsp; xchg %rdi, %rsi; call *%rsi; leave; ret
frameless:
  sub $24, %rsp; call *%rdi; add $24, %rsp; ret
)"
#elif defined(__aarch64__)
    R"(
  stp x29, x30, [sp, -64]!; mov x29, sp; mov x2, x0; mov x0, x1; blr x2; ldp x29, x30, [sp], 64; ret
frameless:
)"
#else
    R"(
  addi sp, sp, -64; sd ra, 56(sp); sd s0, 48(sp); addi s0, sp, 64; mv a2, a0; mv a0, a1; jalr a2
  ld ra, 56(sp); ld s0, 48(sp); addi sp, sp, 64; ret
frameless:
)"
#endif
    R"(
code_end:
  .popsection
)");
extern "C" char code_start[], frameless[], code_end[];
extern "C" void __register_frame(void*);
extern "C" void __deregister_frame(void*);

using Generated = void (*)(void*, void*);
bool throws;

APART void callback() {
  limn::debug::capture().print(1);  // callback
  if (throws) {
    throw 1;
  }
}

APART void enter(char* code, void* first, void* second = nullptr) {
  volatile char room[40];
  room[0] = 0;
  reinterpret_cast<Generated>(code)(first, second);  // enter
  room[1] = room[0];
}

// `.eh_frame` for x86-64's function that has no frame pointer, as the System V ABI lays it out.
std::vector<uint8_t> table_for(char* code) {
  std::vector<uint8_t> table;
  const auto add = [&](std::initializer_list<uint8_t> bytes) { table.insert(table.end(), bytes); };
  add({20, 0, 0, 0, 0, 0, 0, 0});            // The common entry's length and mark
  add({1, 'z', 'R', 0, 1, 0x78, 16, 1, 0});  // Its factors; addresses are absolute
  add({0x0c, 7, 8, 0x90, 1, 0, 0});          // The rules at a function's start
  add({28, 0, 0, 0, 28, 0, 0, 0});           // The function's entry
  add({0, 0, 0, 0, 0, 0, 0, 0});             // Its address
  add({11, 0, 0, 0, 0, 0, 0, 0, 0});         // Its size, and no more data
  add({0x44, 0x0e, 32, 0x46, 0x0e, 8, 0});   // The stack grows and shrinks
  add({0, 0, 0, 0});                         // The end
  std::memcpy(&table[32], &code, sizeof code);
  return table;
}

int main(int, char** words) {
  const std::string what = words[1];
  char* code = static_cast<char*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memcpy(code + 64, code_start, code_end - code_start);
  __builtin___clear_cache(code, code + 4096);
  char* with_pointer = code + 64;
  char* without = with_pointer + (frameless - code_start);
  if (what == "pointer") {
    enter(with_pointer, with_pointer, reinterpret_cast<void*>(callback));  // pointer
    return 0;
  }
  std::vector<uint8_t> table = table_for(without);
  __register_frame(table.data());
  if (what == "withdrawn") {
    __deregister_frame(table.data());
  }
  throws = what == "table";
  try {
    enter(without, reinterpret_cast<void*>(callback));  // table
  } catch (int) {
    throws = false;
  }
  return throws;
}
