"""Code that the linker discarded, folded or moved, under each linker."""
import pytest

from programs import CHAIN, SOURCES, build
from workspace import chain_of, line_of

LINKERS = ["bfd", "gold", "lld", "mold"]
COMPILERS = ["gcc", "gcc -gdwarf-4", "clang-19", "clang-19 -gdwarf-4"]


def dead_function(name, statements):
    return f"void {name}(void) {{\n" + "  total += 7;\n" * statements + "}\n"


def every_chain(work, file, functions):
    """The distinct (function, file) of the real frame at each byte of each function."""
    symbols = work.symbols(file)
    return {
        name: {
            chain_of(answer)[-1][:2]
            for answer in work.answers(file, range(symbols[name][0], sum(symbols[name])))
            if chain_of(answer)[-1][2]
        }
        for name in functions
    }


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.per_compiler
def test_discarded_code_never_answers(work, linker, compiler):
    """One dead function shares a unit with live code; the others share one discarded section."""
    work.write(
        {
            "dead.c": "extern volatile int total;\n"
            + "".join(dead_function(f"dead{n}", 150) for n in range(9)),
            "mixed.c": "extern volatile int total;\n"
            + dead_function("lost", 1500)
            + '#include "step.c"\n',
        }
    )
    address = build(
        work,
        f"{compiler} -O2 -g -c dead.c && {compiler} -O2 -g -ffunction-sections "
        f"-fuse-ld={linker} -B/usr/lib/llvm-19/bin -Wl,--gc-sections dead.o mixed.c main.c -o app",
    )
    assert work.chain("app", address) == CHAIN
    everything = work.limn("symbolize", "app", stdin="\n".join(hex(at) for at in range(0x5000)))
    assert not any(word in everything for word in ("dead", "lost", "mixed.c"))


FIRMWARE = """\
volatile int total;
void lost_before(void) {
  total = 1;
}
void reset(void) {
  total = 2;
}
void lost_after(void) {
  total = 3;
}
void idle(void) {
  total = 4;
}
"""
SCRIPT = """
SECTIONS { . = 0; .text : { KEEP(*(.vectors)) KEEP(*(.text.reset)) KEEP(*(.text.idle)) *(.text*) }
           .bss 0x100000 : { *(.bss*) *(.sbss*) } /DISCARD/ : { *(.eh_frame) *(.ARM.exidx*) } }
"""
FIRMWARE_BUILDS = [
    *((compiler, f"ld.{linker}") for compiler in COMPILERS for linker in ("bfd", "gold", "lld-19")),
    ("clang-19 --target=thumbv7m-none-eabi", "ld.lld-19"),
    ("clang-19 --target=riscv32", "ld.lld-19"),
]


def link_firmware(work, compiler, linker, sources, entry="reset", level="-g"):
    work.write(
        {
            "board.c": FIRMWARE,
            "board.ld": SCRIPT,
            "dead.c": "extern volatile int total;\n" + dead_function("dead", 50),
        }
    )
    work.shell(
        f"for source in {sources}; do {compiler} -O1 {level} -fno-pie -ffunction-sections"
        " -c $source"
        f' -o $source.o; objects+=" $source.o"; done; '
        f"{linker} -T board.ld -e {entry} --gc-sections $objects -o app"
    )


@pytest.mark.parametrize("compiler, linker", FIRMWARE_BUILDS)
@pytest.mark.per_compiler
def test_live_code_at_address_zero_wins_over_dead_code_of_its_own_size(work, compiler, linker):
    link_firmware(work, compiler, linker, "dead.c board.c")
    assert work.symbols("app")["reset"][0] == 0
    for name, lines in (("reset", {5, 6, 7}), ("idle", {11, 12, 13})):
        start, size = work.symbols("app")[name]
        for [(function, file, line)] in map(
            chain_of, work.answers("app", range(start, start + size))
        ):
            assert (function, file) == (name, "board.c") and line in lines
    assert [each["name"] for each in work.debuginfo("app")["functions"]] == ["reset", "idle"]


@pytest.mark.parametrize("compiler, linker", FIRMWARE_BUILDS)
def test_a_vector_table_at_address_zero_is_not_taken_for_dead_code(work, compiler, linker):
    work.write({"table.c": '__attribute__((section(".vectors"))) const int vectors[8] = {1};\n'})
    link_firmware(work, compiler, linker, "dead.c board.c table.c")
    assert {tuple(chain_of(answer)) for answer in work.answers("app", range(32))} == {
        (("vectors", "", 0),)
    }
    assert every_chain(work, "app", ["reset"]) == {"reset": {("reset", "board.c")}}


@pytest.mark.parametrize("compiler, linker", FIRMWARE_BUILDS)
def test_assembly_at_address_zero_keeps_its_lines(work, compiler, linker):
    work.write({"start.s": '.section .vectors,"ax"\n.globl start\nstart:\n  nop\n  nop\n'})
    link_firmware(work, compiler, linker, "dead.c board.c start.s", entry="start")
    assert work.chain("app", 0) == [("start", "start.s", 4)]


def test_without_symbols_dead_code_that_overlaps_live_code_still_loses(work):
    link_firmware(work, "clang-19", "ld.lld-19", "dead.c board.c")
    idle = work.symbols("app")["idle"][0]
    work.shell("objcopy --strip-all --keep-section='.debug*' app")
    assert work.chain("app", idle)[0][:2] == ("idle", "board.c")
    # Three functions of one size claim address 0, and nothing is left to tell them apart.
    assert work.chain("app", 0) == []


TWINS = """\
extern volatile int total;
void third(int);
__attribute__((noinline)) void first(int x) {
  total = x * 7;  // in first
}
__attribute__((noinline)) void second(int x) {
  total = x * 7;  // in second
}
void alias(int) __attribute__((alias("first")));
int main(int count, char **words) { second(count); first(count); third(count); return 0; }
"""
THIRD = "extern volatile int total;\nvoid third(int x) {\n  total = x * 7;\n}\n"


def those_kept(work, linker, functions):
    """Later versions of mold leave a symbol and an address to only one of the folded functions."""
    symbols = "".join(work.symbols("app"))
    kept = [each for each in functions if linker != "mold" or each[0] in symbols]
    assert kept
    return kept


@pytest.mark.parametrize("order", ["twins.c third.c", "third.c twins.c"])
@pytest.mark.parametrize("compiler", ["gcc -fno-ipa-icf", "clang-19", "clang-19 -gdwarf-4"])
@pytest.mark.parametrize("linker", LINKERS[1:])
def test_folded_functions_each_keep_their_own_name_and_line(work, linker, compiler, order):
    work.write({"twins.c": TWINS, "third.c": THIRD, "total.c": "volatile int total;\n"})
    work.shell(
        f"{compiler} -O2 -g -fno-asynchronous-unwind-tables -ffunction-sections -fuse-ld={linker} "
        f"-B/usr/lib/llvm-19/bin -Wl,--icf=all {order} total.c -o app"
    )
    call = [text for _, text in work.instructions("app", "main") if text.startswith("call")]
    [target] = {int(text.split()[1], 16) for text in call}
    [answer] = work.answers("app", [target + 2])
    found = chain_of(answer) + chain_of({"frames": answer.get("candidates", [])})
    functions = [
        ("first", "twins.c", line_of(TWINS, "in first")),
        ("second", "twins.c", line_of(TWINS, "in second")),
        ("third", "third.c", 3),
    ]
    assert sorted(found) == those_kept(work, linker, functions)


def test_functions_that_gcc_folds_are_candidates_and_constructors_are_not(work):
    work.write(
        {
            "twins.cpp": """volatile int total;
        __attribute__((noinline)) static void first(int x) { total = x * 7; }
        __attribute__((noinline)) static void second(int x) { total = x * 7; }
        struct Box { Box(); };
        Box::Box() { total = 1; }
        int main(int count, char **) { first(count); second(count); }"""
        }
    )
    work.shell("g++ -O2 -g twins.cpp -o app")
    folded, constructor = work.answers("app", ["_ZL6secondi", "Box::Box"])
    assert sorted(chain_of(folded) + chain_of({"frames": folded["candidates"]})) == [
        ("first(int)", "twins.cpp", 2),
        ("second(int)", "twins.cpp", 3),
    ]
    assert "candidates" not in constructor


SCATTERED = """\
#include "include/scale.h"
__attribute__((cold, noinline)) void complain(void) { total = -1; }
void step(int value) {
  if (value > 100) {
    complain();
    scale(value);  // rarely
  }
  total = 0;
}
"""


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc",
        "gcc -gdwarf-4 -gsplit-dwarf",
        "gcc -flto -rdynamic",
        "clang-19 -fbasic-block-sections=all -funique-basic-block-section-names",
        "clang-19 -fbasic-block-sections=all -gsplit-dwarf",
    ],
)
@pytest.mark.parametrize("linker", ["bfd", "gold", "mold"])
def test_each_part_of_a_scattered_function_has_its_name_and_lines(work, compiler, linker):
    work.write({**SOURCES, "step.c": SCATTERED})
    work.shell(f"gcc -O2 -g -c main.c && {compiler} -O2 -g -fuse-ld={linker} step.c main.o -o app")
    parts = [name for name in work.symbols("app") if name.startswith("step") and "$" not in name]
    assert len(parts) > 1
    calls = [
        address
        for part in parts
        for address, text in work.instructions("app", part)
        if text.startswith("call") and "<record" in text
    ]
    assert [chain_of(answer) for answer in work.answers("app", calls)] == [
        [CHAIN[0], ("step", "step.c", line_of(SCATTERED, "rarely"))]
    ]


@pytest.mark.parametrize("linker", LINKERS)
def test_an_inline_function_has_the_lines_of_the_copy_that_was_kept(work, linker):
    def unit(name):
        return (
            f"inline int shared(int x) {{ return x + 1; }}\nint {name}() {{ return shared(1); }}\n"
        )

    work.write({"one.cpp": unit("main"), "two.cpp": "\n\n" + unit("other")})
    work.shell(f"g++ -g -fuse-ld={linker} -B/usr/lib/llvm-19/bin one.cpp two.cpp -o app")
    assert work.chain("app", "shared+4") == [("shared(int)", "one.cpp", 1)]


def test_a_kept_copy_without_entries_is_not_described_by_a_discarded_one(work):
    """GNU ld points a discarded copy's debug info at the kept one, if their sizes match."""
    work.write({"two.cpp": "inline void shared() {}\nint main() { shared(); }\n"})
    work.shell("g++ -g -c two.cpp")
    size = work.symbols("two.o")["_Z6sharedv"][1]
    section = '.section .text._Z6sharedv,"axG",@progbits,_Z6sharedv,comdat'
    work.write({"one.s": f"{section}\n.weak _Z6sharedv\n_Z6sharedv:\n" + "nop\n" * size})
    work.shell("gcc -g -c one.s && g++ -z noexecstack one.o two.o -o app")
    assert work.chain("app", "shared+1") == [("shared()", "one.s", 5)]


def test_aliases_in_assembly_are_not_candidates(work):
    names = "".join(
        f".globl {name}\n.type {name}, @function\n{name}:\n" for name in ("main", "twin")
    )
    work.write({"both.s": names + "ret\n.size main, 1\n.size twin, 1\n"})
    work.shell("gcc -g -z noexecstack both.s -o app")
    assert "candidates" not in work.answers("app", ["twin"])[0]


START = """\
.section .text.lost,"ax"
lost:
  .rept 40
  nop
  .endr
.section .text.short,"ax"
short:
  nop
.section .vectors,"ax"
.globl start
.type start, %function
start:
  nop  // first
  nop
.size start, . - start
"""


@pytest.mark.parametrize("compiler, linker", FIRMWARE_BUILDS)
def test_assembly_at_address_zero_wins_over_its_own_dead_sections(work, compiler, linker):
    work.write({"start.S": START})
    link_firmware(work, compiler, linker, "start.S board.c", entry="start")
    assert work.chain("app", 0) == [("start", "start.S", line_of(START, "first"))]


@pytest.mark.parametrize("linker", ["ld.bfd", "ld.gold", "ld.lld-19"])
def test_line_tables_alone_are_told_apart_by_the_symbols_size(work, linker):
    work.write(
        {
            "lean.c": "extern volatile int total;\n"
            + dead_function("lost", 2)
            + "void reset(void) {}\n",
            "total.c": "volatile int total;\n",
        }
    )
    link_firmware(work, "clang-19", linker, "lean.c total.c", level="-g1")
    assert work.chain("app", 0) == [("reset", "lean.c", 6)]


def test_a_weak_function_and_its_override_at_address_zero_give_no_line(work):
    work.write(
        {
            "weak.c": "volatile int total;\n"
            "__attribute__((weak)) void reset(void) { total = 1; }\n",
            "strong.c": "extern volatile int total;\nvoid reset(void) { total = 2; }\n",
        }
    )
    work.write({"board.ld": "SECTIONS { . = 0; .text : { *(.text*) } }"})
    work.shell(
        "gcc -O1 -g -fno-pie -ffunction-sections -c weak.c strong.c"
        " && ld -T board.ld -e reset --gc-sections weak.o strong.o -o app"
    )
    [answer] = work.answers("app", [0])
    assert (
        chain_of(answer) == [("reset", "", 0)] and "discarded code at address 0" in answer["reason"]
    )


def fold(work, compiler, linker, source):
    work.shell(
        f"{compiler} -O2 -fno-asynchronous-unwind-tables -ffunction-sections -fuse-ld={linker} "
        f"-B/usr/lib/llvm-19/bin -Wl,--icf=all {source} -o app"
    )
    [answer] = work.answers(
        "app",
        [
            int(
                next(
                    text for _, text in work.instructions("app", "main") if text.startswith("call")
                ).split()[1],
                16,
            )
        ],
    )
    return answer, sorted(chain_of(answer) + chain_of({"frames": answer.get("candidates", [])}))


@pytest.mark.parametrize("linker", LINKERS[1:])
def test_folded_methods_of_one_name_keep_their_own_classes(work, linker):
    def local_class(name):
        method = "static __attribute__((noinline)) void run(int x) { total = x * 7; }"
        return f"struct {name} {{ {method} }};\n"

    work.write(
        {
            "a.cpp": "volatile int total; namespace {\n"
            + local_class("Zed")
            + local_class("Abe")
            + "}\nint main(int n, char **) { Abe::run(n); Zed::run(n); }\n"
        }
    )
    _, found = fold(work, "g++ -g -fno-ipa-icf -fno-exceptions", linker, "a.cpp")
    expected = those_kept(work, linker, [("Abe", 3), ("Zed", 2)])
    assert [(name.split("::")[1], line) for name, _, line in found] == expected


@pytest.mark.parametrize("linker", LINKERS[1:])
def test_folded_functions_without_entries_get_names_but_no_line(work, linker):
    work.write(
        {
            "twins.c": TWINS.replace("void alias", "// "),
            "third.c": THIRD,
            "total.c": "volatile int total;\n",
        }
    )
    answer, found = fold(work, "clang-19 -g1", linker, "twins.c third.c total.c")
    expected = those_kept(work, linker, [("first", 0), ("second", 0), ("third", 0)])
    if len(expected) == 1:
        assert found == [("first", "twins.c", line_of(TWINS, "in first"))]
    else:
        assert [(name, line) for name, _, line in found] == expected
        assert "build with -g" in answer["reason"]
