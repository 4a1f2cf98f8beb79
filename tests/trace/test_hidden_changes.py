"""What a log does not show is worked out or unknown, and never left as it was before."""
import pytest

from traces import QEMU, ask, ask_one

READER = """
volatile int given[3];
volatile int copy;
static long call(long number, long first, long second, long third) {
  register long a7 asm("a7") = number, a0 asm("a0") = first, a1 asm("a1") = second;
  register long a2 asm("a2") = third;
  asm volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
  return a0;
}
void _start(void) {
  given[0] = given[1] = given[2] = 5;
  CALL;
  copy = given[0];
  call(93, 0, 0, 0);
}
"""


def import_reader(work, bits, call):
    """Runs the call with 8 bytes on standard input."""
    work.write({"app.c": READER.replace("CALL", call), "input": bytes([7, 0, 0, 0, 8, 0, 0, 0])})
    target = f"--target=riscv{bits}-linux-gnu -mno-relax"
    work.shell(f"clang-19 {target} -O1 -g -nostdlib -static -fuse-ld=lld app.c -o app")
    work.shell(f"qemu-riscv{bits} {QEMU},cpu -D log ./app < input")
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")


def first_bytes(work, *options):
    return ask_one(work, "state", "--memory", "given+12", *options)["bytes"][::4]


@pytest.mark.parametrize("bits", [32, 64])
def test_what_a_system_call_has_read_into_is_unknown_until_it_is_loaded(work, bits):
    import_reader(work, bits, "call(63, 0, (long)given, 12)")
    read = next(step["step"] for step in ask(work, "show") if step["asm"] == "ecall")
    assert first_bytes(work, "--step", read) == [5, 5, 5]
    assert first_bytes(work, "--step", read + 1) == [None, None, 5]
    assert first_bytes(work) == [7, None, 5]
    reason = ask_one(work, "origin", "--address", "copy")["reason"]
    assert f"the system call at step {read}, or a trap, may have written" in reason


@pytest.mark.parametrize(
    "call, expected",
    [
        ("call(64, 1, (long)given, 12)", [5, 5, 5]),
        ("call(63, 99, (long)given, 12)", [5, 5, 5]),
        ("long parts[] = {(long)(given + 1), 4}; call(65, 0, (long)parts, 1)", [5, None, None]),
    ],
    ids=["write", "failed read", "readv"],
)
def test_a_call_leaves_known_only_what_it_cannot_have_written(work, call, expected):
    import_reader(work, 64, call)
    assert first_bytes(work) == expected


def test_the_names_of_one_aarch32_float_register_agree(work):
    writes = [
        "d0 1111111122222222",
        "s1 33333333",
        "q0 44444444555555556666666677777777",
        "d1 8888888899999999",
        "r0 00000000",
    ]
    lines = [
        f"{n} clk IT ({n}) {0x8000 + 4 * n:08x} e320f000 A svc : NOP\n{n} clk R {write}\n"
        for n, write in enumerate(writes)
    ]
    work.write({"log": "".join(lines)})
    work.limn("trace", "import", "log", "-o", "out")

    def registers(step):
        state = ask_one(work, "state", "--step", step)
        return {name: int(value, 16) for name, value in state["registers"].items()}

    assert registers(2) == {"d0": 0x3333333322222222, "s1": 0x33333333}
    assert registers(4) == {
        "s1": 0x66666666,
        "d0": 0x6666666677777777,
        "q0": 0x8888888899999999_6666666677777777,
        "d1": 0x8888888899999999,
    }
