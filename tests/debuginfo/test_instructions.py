"""Instructions, blocks, tasks and handlers from a binary, on each machine."""
import re

import pytest

from elf_edit import patch, sections
from programs import CHAIN, SOURCES, bare_metal, build, clang, gcc
from schema import VALIDATOR

TARGETS = {
    "x86_64": "x86_64-none-elf",
    "i386": "i386-none-elf",
    "aarch64": "aarch64-none-elf",
    "aarch64_be": "aarch64_be-none-elf",
    "thumb": "thumbv7em-none-eabi",
    "arm": "armv7a-none-eabi",
    "riscv32": "riscv32-unknown-elf",
    "riscv64": "riscv64-unknown-elf",
    "powerpc": "powerpc-none-elf",
    "mips": "mips-none-elf -fno-pic -mno-abicalls",
    "loongarch64": "loongarch64-none-elf",
    "armeb": "armebv7a-none-eabi",
}


def chain_at(kernel, address):
    [found] = [each for each in kernel["instructions"] if int(each["addr"], 16) == address]
    return [
        (frame["func"], frame["file"].rsplit("/", 1)[-1], frame["line"])
        for frame in [*found["inline_stack"], found["source"]]
    ]


def of_function(kernel, name):
    [function] = [each for each in kernel["functions"] if each["name"] == name]
    return [
        each
        for each in kernel["instructions"]
        for part in function["ranges"]
        if int(part["start"], 16) <= int(each["addr"], 16) < int(part["end"], 16)
        and part.get("code_section", each["code_section"]) == each["code_section"]
    ]


def tasks_by_function(kernel):
    return {
        function["name"]: {each["task_id"] for each in of_function(kernel, function["name"])}
        for function in kernel["functions"]
    }


@pytest.mark.parametrize("arch", TARGETS)
def test_every_field_is_written_and_the_instructions_are_objdumps(work, arch):
    address = build(work, bare_metal(TARGETS[arch]))
    kernel = work.debuginfo("app")
    VALIDATOR.validate(kernel)
    assert (kernel["version"], kernel["arch"], kernel["ucid"]) == (1, arch, "0")
    assert kernel["source_file"] == str(work / "main.c")
    assert kernel["tasks"] == [
        {
            "id": 0,
            "name": "main",
            "status": "active",
            "entry_addr": f"{work.symbols('app')['main'][0]:#06x}",
        }
    ]
    assert chain_at(kernel, address) == CHAIN
    assert tasks_by_function(kernel) == {"main": {0}, "step": {0}, "record": {0}}
    assert kernel["source_lines"][str(work / "step.c")] == [
        [number, line] for number, line in enumerate(SOURCES["step.c"].splitlines(), 1)
    ]

    def bare(text):
        return re.split(r" (<|# |@ |// )", text)[0]

    for name in ("step", "main"):
        start, size = work.symbols("app")[name]
        assert [
            (int(each["addr"], 16), bare(each["asm"])) for each in of_function(kernel, name)
        ] == [
            (address, bare(text))
            for address, text in work.instructions("app", name)
            if address < start + size and ".word" not in text
        ]


def test_the_bytes_of_the_instructions_are_the_whole_section(work):
    build(work)
    work.shell("objcopy -O binary --only-section=.text app text")
    code = [
        each for each in work.debuginfo("app")["instructions"] if each["code_section"] == ".text"
    ]
    assert "".join(each["bytes"] for each in code) == (work / "text").read_bytes().hex()
    assert all(each["size"] * 2 == len(each["bytes"]) for each in code)


BLOCKS = {
    "x86_64": "nop; call leaf; 1: nop; jne 2f; nop; jmp 1b; 2: nop; ret",
    "aarch64": "nop; bl leaf; 1: nop; cbz x0, 2f; nop; b 1b; 2: nop; ret",
    "thumb": "nop; bl leaf; 1: nop; cbz r0, 2f; nop; b 1b; 2: nop; pop {r4, pc}",
    "riscv32": "nop; jal leaf; 1: nop; beqz a0, 2f; nop; j 1b; 2: nop; ret",
}


@pytest.mark.parametrize("arch", BLOCKS)
def test_blocks_start_at_targets_and_after_branches_but_not_after_calls(work, arch):
    work.write(
        {
            "flow.s": ".globl main\n.type main, %function\n.type leaf, %function\n"
            f"main: {BLOCKS[arch]}; nop\n.size main, . - main\nleaf: nop\n"
        }
    )
    work.shell(bare_metal(TARGETS[arch], sources="flow.s"))
    code = of_function(work.debuginfo("app"), "main")
    assert [each["block"] for each in code] == [
        "entry",
        "entry",
        "bb1",
        "bb1",
        "bb2",
        "bb2",
        "bb3",
        "bb3",
        "bb4",
    ]
    assert code[1]["asm"].endswith(" <leaf>")


REACH = """\
volatile int out;
#define KEEP __attribute__((noinline, used))
KEEP static void leaf(void) { out = 1; }
KEEP void by_tail_call(void) { out = 2; leaf(); }
KEEP void unreached(void) { out = 3; }
KEEP void by_interrupt(void) { out = 4; }
INTERRUPT void on_timer(ARGUMENTS) { by_interrupt(); out = 5; }
int main(void) { by_tail_call(); return 0; }
"""
INTERRUPTS = {
    "x86_64": "-DINTERRUPT='__attribute__((interrupt))' -DARGUMENTS='void*frame'"
    " -mgeneral-regs-only",
    **{
        arch: "-DINTERRUPT='__attribute__((interrupt))' -DARGUMENTS=void"
        for arch in ("thumb", "arm", "riscv32")
    },
}


@pytest.mark.parametrize("arch", INTERRUPTS)
@pytest.mark.parametrize("is_linked", [True, False])
def test_interrupt_functions_are_handlers_and_calls_decide_the_task(work, arch, is_linked):
    work.write({"reach.c": REACH})
    work.shell(
        bare_metal(f"{TARGETS[arch]} -w -ffunction-sections {INTERRUPTS[arch]}", sources="reach.c")
    )
    kernel = work.debuginfo("app" if is_linked else "reach.o")
    VALIDATOR.validate(kernel)
    [handler] = kernel["handlers"]
    assert (handler["name"], handler["entry_addr"]) == (
        "on_timer",
        of_function(kernel, "on_timer")[0]["addr"],
    )
    assert tasks_by_function(kernel) == {
        "main": {0},
        "by_tail_call": {0},
        "leaf": {0},
        "unreached": {None},
        "by_interrupt": {None},
        "on_timer": {None},
    }


def test_an_aarch64_exception_return_marks_a_handler(work):
    work.write({"vector.s": ".globl main\nmain: ret\non_irq: nop\neret\n"})
    work.shell(bare_metal(TARGETS["aarch64"], sources="vector.s"))
    assert [each["name"] for each in work.debuginfo("app")["handlers"]] == ["on_irq"]


def test_a_cortex_m_vector_table_names_the_handlers_and_the_entry_point_is_the_task(work):
    work.write(
        {
            "board.c": """
        volatile int ticks;
        void reset(void) { for (;;) ticks = 0; }
        void tick(void) { ++ticks; }
        __attribute__((section(".vectors"))) void (*const vectors[])(void) = {
          (void (*)(void))0x20001000, reset, 0, 0, tick};"""
        }
    )
    work.shell(bare_metal(TARGETS["thumb"], "-e reset", "board.c"))
    kernel = work.debuginfo("app")
    assert [each["name"] for each in kernel["tasks"] + kernel["handlers"]] == ["reset", "tick"]


@pytest.mark.parametrize("arch", ["aarch64", "thumb", "riscv32"])
def test_firmware_at_address_zero_loses_no_instruction(work, arch):
    build(work, bare_metal(TARGETS[arch], "-e main -Ttext=0"))
    assert [int(each["addr"], 16) for each in work.debuginfo("app")["instructions"]] == [
        address for address, text in work.instructions("app") if ".word" not in text
    ]


def test_data_among_the_code_is_no_instruction_and_arm_can_switch_sets(work):
    work.write(
        {"mixed.s": ".globl main\n.arm\nmain: bx lr\n.word 0x12345678\n.thumb\nnarrow: bx lr\n"}
    )
    work.shell(bare_metal(TARGETS["arm"], sources="mixed.s"))
    assert [(each["asm"], each["size"]) for each in work.debuginfo("app")["instructions"]] == [
        ("bx lr", 4),
        ("bx lr", 2),
    ]


@pytest.mark.parametrize("flags", ["-g", "-g0"])
def test_a_cold_part_belongs_to_its_function(work, flags):
    work.write(
        {"cold.c": "#include <stdlib.h>\nint main(int n, char **v) { if (n > 5) abort(); }\n"}
    )
    work.shell(f"gcc -O2 {flags} cold.c -o app")
    kernel = work.debuginfo("app", "--function", "main")
    assert len(kernel["functions"][0]["ranges"]) == 2
    assert [each["block"] for each in kernel["instructions"] if "<abort>" in each["asm"]] == ["bb1"]
    entry = next(each for each in kernel["instructions"] if each["block"] == "entry")
    assert int(entry["addr"], 16) == work.symbols("app")["main"][0]


def test_a_library_has_no_task(work):
    work.write(SOURCES)
    work.shell("gcc -O2 -g -shared -fPIC step.c -o app")
    kernel = work.debuginfo("app")
    assert kernel["tasks"] == [] and kernel["source_file"] == str(work / "step.c")


def test_a_stripped_program_has_its_instructions_and_a_warning(work):
    build(work, gcc() + " && cp app whole")
    work.shell("strip app")
    done = work.run("limn", "debuginfo", "app", "-o", "out.json")
    assert done.returncode == 0 and "the file is stripped" in done.stderr
    kernel = work.debuginfo("out.json")
    assert {each["source"] for each in kernel["instructions"]} == {None}
    assert [each["addr"] for each in kernel["instructions"]] == [
        each["addr"] for each in work.debuginfo("whole")["instructions"]
    ]


def test_function_narrows_the_output_and_changes_nothing_in_it(work):
    build(work)
    whole, narrow = work.debuginfo("app"), work.debuginfo("app", "--function", "step")
    assert narrow["instructions"] == of_function(whole, "step")
    assert [each["name"] for each in narrow["functions"]] == ["step"]
    assert [number for number, _ in narrow["source_lines"][str(work / "include/scale.h")]] == [5, 6]
    assert "similar names: record" in work.refusal("limn", "debuginfo", "app", "--function", "Rec")


def test_function_takes_a_cxx_name_with_or_without_its_scopes(work):
    work.write(
        {
            "a.cpp": "namespace n { template <class T> struct G { T at() { return 0; } }; }\n"
            "int main() { return n::G<int>().at(); }\n"
        }
    )
    work.shell("g++ -g a.cpp -o app")
    for name in ("n::G<int>::at", "G::at", "at", "_ZN1n1GIiE2atEv"):
        kernel = work.debuginfo("app", "--function", name)
        assert {each["source"]["func"] for each in kernel["instructions"]} == {"n::G<int>::at"}


def test_remapped_paths_find_sources_that_have_moved(work):
    build(work, gcc("-fdebug-prefix-map=$PWD=/build/far"))
    done = work.run("limn", "debuginfo", "app", "--remap", f"/build/fa={work.folder}")
    assert "cannot read the source of /build/far/" in done.stderr
    kernel = work.debuginfo(
        "app", "--remap", "/build=/wrong", "--remap", f"/build/far={work.folder}/"
    )
    assert kernel["source_file"] == str(work / "main.c")
    assert set(kernel["source_lines"]) == {str(work / name) for name in SOURCES}
    assert "source_lines" not in work.debuginfo("app", "--source-lines", "none")


def test_sources_are_read_as_editors_save_them(work):
    work.write({"odd.c": b"\xef\xbb\xbf// caf\xe9\r\nint main(void) {\r\n\treturn 0;\r\n}"})
    work.shell("gcc -g odd.c -o app")
    assert work.debuginfo("app")["source_lines"][str(work / "odd.c")] == [
        [1, "// café"],
        [2, "int main(void) {"],
        [3, "\treturn 0;"],
        [4, "}"],
    ]


def test_a_source_changed_after_the_build_is_named(work):
    build(work, clang() + " && touch -d '1 hour' step.c")
    assert "step.c changed after app was built" in work.run("limn", "debuginfo", "app").stderr


def test_what_cannot_be_disassembled_is_refused(work):
    build(work, gcc() + " && objcopy --only-keep-debug app app.debug")
    assert "name the program itself" in work.refusal("limn", "debuginfo", "app.debug")
    assert "would replace a binary" in work.refusal("limn", "debuginfo", "app", "-o", "./app")
    work.shell(r"printf '\x4b\x00' | dd of=app bs=1 seek=18 conv=notrunc")
    assert "no disassembler for ELF machine 75" in work.refusal("limn", "debuginfo", "app")


def test_a_cortex_m0_interrupt_function_is_a_handler(work):
    work.write({"reach.c": REACH})
    work.shell(bare_metal(f"thumbv6m-none-eabi -w {INTERRUPTS['thumb']}", sources="reach.c"))
    assert [each["name"] for each in work.debuginfo("app")["handlers"]] == ["on_timer"]


@pytest.mark.parametrize(
    "target", ["sparcv9-linux-gnu", "s390x-linux-gnu", "avr -mmcu=atmega328p -w"]
)
def test_calls_are_followed_where_llvm_does_not_analyse_them(work, target):
    work.write({"both.c": REACH})
    work.shell(f"clang-19 --target={target} -O1 -g -DINTERRUPT= -DARGUMENTS=void -c both.c")
    work.shell("ld.lld-19 -e main both.o -o app")
    for file in ("both.o", "app"):
        kernel = work.debuginfo(file)
        assert tasks_by_function(kernel)["by_tail_call"] == {0}
        assert not any(each["asm"] == "<unknown>" for each in of_function(kernel, "main"))


@pytest.mark.parametrize("flags", ["", "-fcf-protection -Wl,-z,ibtplt", "-Wl,-z,now"])
def test_a_call_into_another_library_is_named(work, flags):
    work.write({"hello.c": '#include <stdio.h>\nint main(void) { puts("hello"); }\n'})
    work.shell(f"gcc -g {flags} hello.c -o app")
    assert " <puts>\n" in work.limn("listing", "app", "--function", "main")


@pytest.mark.parametrize("field, layout", [(0x20, "B"), (0x28, "I"), (0x38, "Q")])
def test_a_damaged_table_of_relocations_costs_at_most_the_stubs_names(work, field, layout):
    address = build(work)
    patch(work / "app", sections(work / "app")[".rela.dyn"].header + field, layout, 200)
    assert chain_at(work.debuginfo("app"), address) == CHAIN


@pytest.mark.parametrize("machine", [8, 224])
def test_no_flags_of_a_mips_or_amdgpu_file_crash_llvm(work, machine):
    build(work, bare_metal("amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib", "-shared"))
    patch(work / "app", 0x12, "H", machine)
    for flags in (0, 1, 0x20, 0x27, 0x4F, 0x5F, 0xFF, 0xA00000, 0xB0000000, 0xFFFFFFFF):
        patch(work / "app", 0x30, "I", flags)
        done = work.run("limn", "listing", "app")
        assert done.returncode == 0 or (
            done.returncode == 1 and "LLVM has no" in done.stderr
        ), flags


def test_the_output_never_replaces_what_it_is_made_from(work):
    build(work, gcc() + " && limn debuginfo app -o app.json")
    before = {path: path.read_bytes() for path in work.folder.glob("*.*")}
    assert "a source file" in work.refusal("limn", "listing", "app", "-o", "step.c")
    assert "the input" in work.refusal("limn", "listing", "app.json", "-o", "app.json")
    assert {path: path.read_bytes() for path in work.folder.glob("*.*")} == before
