"""One damaged unit gives a warning, and the others still answer."""
import pytest

from elf_edit import patch, unit_offsets
from programs import CHAIN, SOURCES

# Where in a DWARF 5 unit or line table, what is written there, and what the warning says.
DAMAGE = {
    "version": (".debug_info", 4, "H", 7, "unit version 7; 2 to 5 are supported"),
    "huge-length": (".debug_info", 0, "I", 0x7FFFFFFF, "passes the section's end"),
    "short-length": (".debug_info", 0, "I", 30, ".debug_info+0x"),
    "zero-length": (".debug_info", 0, "I", 0, ".debug_info+0x"),
    "unit-type": (".debug_info", 6, "B", 99, "unknown unit type 99"),
    "address-size": (".debug_info", 7, "B", 0, "address size 0"),
    "abbreviations": (".debug_info", 8, "I", 0xFFFFFF, "lie outside .debug_abbrev"),
    "first-entry": (".debug_info", 12, "B", 0x7F, "first entry is damaged"),
    "line-version": (".debug_line", 4, "H", 7, "line table version 7; 2 to 5 are supported"),
    "line-length": (".debug_line", 0, "I", 0x7FFFFFFF, "passes the section's end"),
    "line-header": (".debug_line", 8, "I", 3, "header is damaged"),
    "line-range": (".debug_line", 16, "B", 0, "line range is 0"),
}


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("name", DAMAGE)
def test_the_units_around_a_damaged_one_answer(work, compiler, name):
    work.write({**SOURCES, "spare.c": "int spare(int value) { return value + 1; }\n"})
    work.shell(f"{compiler} -O2 -g main.c spare.c step.c -o app")
    call = work.first_call("app", "step")
    section, offset, layout, value, warning = DAMAGE[name]
    patch(work / "app", unit_offsets(work / "app", section)[1] + offset, layout, value)

    done = work.run("limn", "symbolize", "app", "record", "spare", hex(call))
    assert done.returncode == 0
    warnings = [line for line in done.stderr.splitlines() if "warning" in line]
    assert warnings[0].startswith(f"limn: warning: app: {section}+0x") and warning in warnings[0]
    assert work.chain("app", call) == CHAIN
    assert work.chain("app", "record")[0][:2] == ("record", "main.c")
    assert work.chain("app", "spare")[0][0] == "spare"
    assert {"record", "spare", "step"} <= {
        each["name"] for each in work.debuginfo("app")["functions"]
    }


def test_a_length_that_runs_into_the_next_unit_loses_neither(work):
    work.write(SOURCES)
    work.shell("clang-19 -O2 -g main.c step.c -o app")
    first, second = unit_offsets(work / "app", ".debug_info")
    patch(work / "app", first, "I", second - first + 20)
    assert work.chain("app", work.first_call("app", "step")) == CHAIN
    assert work.chain("app", "record")[0][:2] == ("record", "main.c")


@pytest.mark.parametrize("offset, value", [(0, 0xFFFFFF), (6, 5)])
def test_a_damaged_address_table_changes_no_answer(work, offset, value):
    work.write(SOURCES)
    work.shell("gcc -O2 -g step.c main.c -o app")
    patch(work / "app", unit_offsets(work / "app", ".debug_aranges")[0] + offset, "I", value)
    assert work.chain("app", work.first_call("app", "step")) == CHAIN
