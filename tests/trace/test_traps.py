"""Traps in real QEMU logs. The programs' sources say what has and has not happened."""
import json

import pytest

from traces import QEMU, QEMU_SYSTEM, ask, ask_one, functions_of
from workspace import line_of

# The second store is to a page that the program has just made read-only.
PROTECTED = """
volatile int page[1024] __attribute__((aligned(4096)));
long call(long number, long first, long second, long third);
void _start(void) {
  call(MPROTECT, (long)page, 4096, 3);
  page[1] = 7;
  call(MPROTECT, (long)page, 4096, 1);
  (void)page[1];
  page[1] = 99;  // faults
}
"""
SYSTEM_CALLS = {
    "riscv64": (226, "mv a7, a0; mv a0, a1; mv a1, a2; mv a2, a3; ecall; ret"),
    "aarch64": (226, "mov x8, x0; mov x0, x1; mov x1, x2; mov x2, x3; svc #0; ret"),
    "x86_64": (10, "mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx; syscall; ret"),
}

FIRMWARE = """
volatile unsigned ticks, sum;
__attribute__((noinline)) unsigned leaf(unsigned x) { return x * 3 + 1; }
__attribute__((noinline)) unsigned mid(unsigned x) { return leaf(x) + leaf(sum); }
void tick(void) { ticks += leaf(ticks) != 0; }
__attribute__((noinline)) void quit(void) {
  register unsigned operation __asm__("r0") = 0x18, reason __asm__("r1") = 0x20026;
  __asm__ volatile("bkpt 0xab" ::"r"(operation), "r"(reason));
}
void reset(void) {
  *(volatile unsigned*)0xe000e014 = 150;  // SysTick's period
  *(volatile unsigned*)0xe000e010 = 7;
  while (ticks < 20) sum += mid(sum);
  *(volatile unsigned*)0xe000e010 = 0;
  quit();
}
__attribute__((section(".vectors"), used)) void* const vectors[16] = {
    (void*)0x20001000, reset, [15] = tick};
"""
FIRMWARE_LAYOUT = """SECTIONS {
  .vectors 0 : { *(.vectors) }
  .text : { *(.text*) }
  .bss 0x20000000 : { *(.bss*) }
  /DISCARD/ : { *(.ARM.exidx*) }
}"""


@pytest.mark.per_compiler
@pytest.mark.parametrize("processor", SYSTEM_CALLS)
def test_a_store_that_faults_has_no_effect_and_is_listed_with_its_cause(work, processor):
    number, code = SYSTEM_CALLS[processor]
    work.write({"app.c": PROTECTED, "call.s": f".globl call\ncall: {code}\n"})
    compiler = f"clang-19 --target={processor}-linux-gnu -O1 -g -nostdlib -static -fuse-ld=lld"
    work.shell(f"{compiler} -DMPROTECT={number} app.c call.s -o app")
    work.run("bash", "-c", f"qemu-{processor} {QEMU},cpu,strace -D log ./app")
    work.limn("trace", "import", "log", "--program=app", "-o", "out")
    [fault] = ask(work, "show", "--traps")
    assert fault["frames"][0]["line"] == line_of(PROTECTED, "// faults")
    assert (fault["fault"], fault["cause"], fault["memory"]) == (True, "SIGSEGV", [])
    assert int(fault["trap_address"], 16) == work.symbols("app")["page"][0] + 4
    assert [write["new"] for write in ask(work, "writes", "page[1]")] == [7]


@pytest.mark.parametrize("items", ["", ",int,cpu"])
def test_a_cortex_ms_interrupts_leave_no_frames_and_icount_repeats_no_step(work, items):
    work.write({"app.c": FIRMWARE, "app.ld": FIRMWARE_LAYOUT})
    compiler = "clang-19 --target=thumbv7m-none-eabi -O1 -g -nostdlib -fuse-ld=lld"
    work.shell(f"{compiler} -fno-optimize-sibling-calls -T app.ld -e reset app.c -o app")
    board = "-M mps2-an385 -display none -semihosting -icount shift=6 -kernel app"
    work.shell(f"qemu-system-arm {board} {QEMU_SYSTEM}{items} -D log")
    work.limn("trace", "import", "log", "--program=app", "-o", "out")
    assert functions_of(ask_one(work, "state")) == ["quit", "reset"]
    steps = ask(work, "show")
    assert all(one["addr"] != other["addr"] for one, other in zip(steps, steps[1:]))
    tick = work.symbols("app")["tick"][0]
    starts = [step["step"] for step in steps if int(step["addr"], 16) == tick]
    assert len(starts) >= 20
    if items:
        assert [step["step"] for step in ask(work, "show", "--traps")] == starts
        # The processor has pushed eight words, which the log does not show.
        pointer = ask_one(work, "state", "--step", starts[-1])["registers"]["sp"]
        pushed = ask_one(work, "state", "--step", starts[-1], "--memory", f"{pointer}+32")
        assert pushed["bytes"] == [None] * 32


def test_a_prefixed_call_is_a_call(work):
    # 0x67 is `addr32` and 0xf2 is `bnd`, which later assemblers drop or refuse.
    code = "_start: .byte 0x67; call f; .byte 0xf2; call f; ud2\nf: .byte 0xf2; ret\n"
    work.write({"app.s": ".globl _start\n" + code})
    work.shell("gcc -nostdlib -static app.s -o app")
    work.run("bash", "-c", f"qemu-x86_64 {QEMU} -D log ./app")
    work.limn("trace", "import", "log", "--program=app", "-o", "out")
    steps = ask(work, "show")
    assert not any(step.get("trap") for step in steps), json.dumps(steps)
    depths = [len(ask_one(work, "state", "--step", step["step"])["stack"]) for step in steps]
    assert depths == [1, 2, 1, 2, 1]
