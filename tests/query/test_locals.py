"""Local variables at every step of calls, from their prologues to their epilogues."""
import re

import pytest

from toolchains import program_source
from traces import QEMU, ask, ask_one, locals_of, record
from viewer import viewing
from workspace import line_of

FRAMES = program_source("query/programs/frames.c")
# Each of these is in a register or in memory for some of its life, at any level.
ALWAYS_SEEN = {"c3", "c7", "c21", "c22", "c41", "c42", "c5", "c6", "c61", "c62", "c84", "c11"}
SLOTS = program_source("query/programs/slots.c")
SEEN_IN_SLOTS = {f"c{number}" for number in (21, 31, 32, 33, 41, 42, 51, 61, 62, 71, 81)}


def numbers_in(text):
    return set(re.findall(r"(?<!\w)-?\d+", text))


def check_every_step(work, always_seen=ALWAYS_SEEN):
    seen = set()
    with viewing(work, "out") as viewer:
        for step in ask(work, "show"):
            for frame in viewer.ask("state", tile="0,0", step=step["step"])["stack"]:
                for local in frame.get("locals", []):
                    if local["state"] == "known" and re.fullmatch(r"c\d+", local["name"]):
                        assert numbers_in(local["text"]) <= {local["name"][1:]}, (step, local)
                        seen.add(local["name"])
    assert always_seen - seen == set()


@pytest.mark.parametrize(
    "flags",
    ["-O0", "-O0 -fomit-frame-pointer", "-O1", "-O2", "-O3 -fno-omit-frame-pointer", "-Os", "-Oz"],
)
@pytest.mark.per_compiler
def test_a_variable_has_the_sources_value_or_none(work, flags):
    record(work, FRAMES, rest=f"flags = {flags.split()}")
    check_every_step(work)


def import_run_of(work, source, compiler):
    work.write({"k.c": source, "start.s": ".globl _start\n_start: call main; li a7, 93; ecall\n"})
    work.shell(
        f"{compiler} -g -static -nostdlib -Wl,--no-relax start.s k.c -o app"
        f" && qemu-riscv64 {QEMU},cpu -D log ./app"
    )
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")


@pytest.mark.parametrize(
    "compiler",
    [
        "riscv64-linux-gnu-gcc -O0",
        "riscv64-linux-gnu-gcc -O2",
        "clang-19 --target=riscv64-linux-gnu -fuse-ld=lld -O2",  # It builds some frames late.
    ],
)
@pytest.mark.per_compiler
def test_so_it_has_in_an_imported_log(work, compiler):
    import_run_of(work, FRAMES, compiler)
    check_every_step(work)


@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2"])
@pytest.mark.per_compiler
def test_a_shared_slot_never_shows_its_other_contents(work, level):
    record(work, SLOTS, rest=f"flags = ['{level}']")
    check_every_step(work, SEEN_IN_SLOTS)


@pytest.mark.parametrize(
    "compiler",
    [
        "riscv64-linux-gnu-gcc -O0",
        "riscv64-linux-gnu-gcc -O2",
        "clang-19 --target=riscv64-linux-gnu -fuse-ld=lld -O2",
    ],
)
@pytest.mark.per_compiler
def test_nor_does_it_in_an_imported_log(work, compiler):
    import_run_of(work, SLOTS, compiler)
    check_every_step(work, SEEN_IN_SLOTS)


def test_only_the_written_parts_of_an_array_or_a_structure_are_known(work):
    source = """int main(void) {
      int row[3];
      struct { char tag; int count; int low : 3; } cell;
      row[1] = 5;
      cell.tag = 6;
      return 0;  // end
    }"""
    record(work, source, rest="flags = ['-O0']")
    step = ask(work, "show", "--line", line_of(source, "// end"))[0]["step"]
    assert locals_of(ask_one(work, "state", "--step", step)["stack"][0]) == {
        "row": [None, 5, None],
        "cell": {"tag": 6, "count": None, "low": None},
    }
    text = work.limn("trace", "state", "out", "--step", step)
    assert "row = [?, 5, ?]\n" in text and "cell = {tag = 6, count = ?, low = ?}\n" in text
