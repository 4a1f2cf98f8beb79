"""Object files, whose sections all start at 0 and whose DWARF has yet to be relocated."""
import pytest

from programs import CHAIN, SOURCES
from workspace import chain_of

COMPILERS = [
    "gcc",
    "gcc -gdwarf-4",
    "gcc -m32 -fno-pie",
    "gcc -gz",
    "gcc -gsplit-dwarf",
    "gcc -fdebug-types-section",
    "clang-19 -Wa,--crel,--allow-experimental-crel",
    *(
        f"clang-19 --target={target}"
        for target in [
            "x86_64-linux-gnu",
            "aarch64-linux-gnu",
            "aarch64_be-none-elf",
            "thumbv7m-none-eabi",
            "armv7a-none-eabi",
            "riscv32 -mrelax",
            "riscv64-linux-gnu -mrelax",
            "riscv64-linux-gnu -mrelax -gdwarf-4",
            "powerpc64le-linux-gnu",
            "powerpc-none-elf",
            "s390x-linux-gnu",
            "mips64el-linux-gnuabi64",
            "mips-linux-gnu",
            "loongarch64-linux-gnu",
            "sparcv9-linux-gnu",
            "bpf",
            "avr -mmcu=atmega328 -w",
            "msp430",
            "hexagon",
            "amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib",
        ]
    ),
]
EXTRA = """
_Thread_local int own;
struct Pair { int first, second; } pair;
void before(int value) { record(pair.first); record(value); }
"""


@pytest.mark.parametrize("sections", ["", "-ffunction-sections"])
@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_function_that_is_not_first_has_its_own_frames(work, compiler, sections):
    has_threads = "linux" in compiler or compiler.startswith("gcc")
    extra = EXTRA if has_threads else EXTRA.replace("_Thread_local", "")
    work.write({**SOURCES, "both.c": f'extern void record(int);{extra}#include "step.c"\n'})
    work.shell(
        f"{compiler} -O2 -g {sections} -fno-toplevel-reorder -w -c both.c -o both.o"
        if compiler.startswith("gcc")
        else f"{compiler} -O2 -g {sections} -c both.c -o both.o"
    )
    size = work.symbols("both.o")["step"][1]
    chains = [
        chain_of(answer) for answer in work.answers("both.o", [f"step+{at}" for at in range(size)])
    ]
    assert CHAIN in chains
    assert {chain[-1][:2] for chain in chains if chain[-1][2]} == {("step", "step.c")}
    assert work.chain("both.o", "before") == [("before", "both.c", 4)]


def test_relaxation_leaves_each_line_where_the_assembler_put_it(work):
    calls = "".join(f"  record({number});\n" for number in range(40))
    work.write({"calls.c": f"void record(int);\nvoid many(void) {{\n{calls}  for (;;);\n}}\n"})
    work.shell("clang-19 --target=riscv64-linux-gnu -mrelax -O1 -g -c calls.c")
    addresses = [
        address for address, text in work.instructions("calls.o") if text.startswith("jalr")
    ]
    assert [chain_of(answer) for answer in work.answers("calls.o", addresses)] == [
        [("many", "calls.c", line)] for line in range(3, 43)
    ]


def test_an_answer_names_its_section_and_a_bare_number_is_called_ambiguous(work):
    work.write(SOURCES)
    work.shell("gcc -O2 -g -ffunction-sections -c main.c")
    [answer] = work.answers("main.o", [".text.record+1"])
    assert (answer["section"], answer["address"]) == (".text.record", "0x1")
    assert (
        "several sections have code at this offset"
        in work.run("limn", "symbolize", "main.o", "1").stderr
    )
    assert "record has only" in work.refusal("limn", "symbolize", "main.o", "record+0x100")


def test_a_partial_link_keeps_each_units_frames(work):
    work.write(SOURCES)
    work.shell("gcc -O2 -g -c main.c step.c && ld -r main.o step.o -o both.o")
    assert work.chain("both.o", work.first_call("both.o", "step")) == CHAIN


def test_more_sections_than_the_header_can_count(work):
    filler = "".join(f'.section .text.{number},"ax"\nnop\n' for number in range(66000))
    work.write(
        {"wide.s": filler + '.section .text.last,"ax"\n.file 1 "x.c"\nlast: .loc 1 7\nnop\n'}
    )
    work.shell("clang-19 -c wide.s")
    assert work.chain("wide.o", "last") == [("last", "x.c", 7)]
