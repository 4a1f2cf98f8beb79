// A bare RISC-V program. Its only contact with the world is a dump of its memory, through qemu.
#include "every_print.c"

static limn_word memory[LIMN_PRINT_BUFFER_BYTES(4096) / 4];
static float a[6] = {0.5f, 1, 2, 3, 4, __builtin_inff()};

static void system_call(long number, long first, const void* second, long third) {
  __asm__ volatile("mv a7, %0; mv a0, %1; mv a1, %2; mv a2, %3; ecall"
                   :
                   : "r"(number), "r"(first), "r"(second), "r"(third)
                   : "a0", "a1", "a2", "a7", "memory");
}

void _start(void) {
  limn_print_buffer* out = limn_print_init(memory, sizeof memory, 0);
  every_print(out, a, 2);
  system_call(64, 1, memory, sizeof memory);
  system_call(93, 0, 0, 0);
}
