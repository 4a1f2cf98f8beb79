"""Writes DWARF that no compiler would, as assembly. The code is `start`, 64 bytes of no-ops."""
from dataclasses import dataclass, field

TAGS = {
    "array_type": 0x01,
    "lexical_block": 0x0B,
    "pointer_type": 0x0F,
    "compile_unit": 0x11,
    "typedef": 0x16,
    "inlined_subroutine": 0x1D,
    "subprogram": 0x2E,
    "variable": 0x34,
}
ATTRIBUTES = {
    "location": 0x02,
    "name": 0x03,
    "stmt_list": 0x10,
    "low_pc": 0x11,
    "high_pc": 0x12,
    "abstract_origin": 0x31,
    "specification": 0x47,
    "type": 0x49,
    "ranges": 0x55,
    "call_file": 0x58,
    "call_line": 0x59,
}
# Each form's code, and the assembly for a value.
FORMS = {
    "addr": (0x01, ".quad {}"),
    "string": (0x08, '.asciz "{}"'),
    "udata": (0x0F, ".uleb128 {}"),
    "strp": (0x0E, ".long {}"),
    "ref4": (0x13, ".long {} - .Lunit"),
    "sec_offset": (0x17, ".long {}"),
    "indirect_string": (0x16, '.byte 8; .asciz "{}"'),
    "fixed_location": (0x18, ".byte 9, 3; .quad {}"),
    "unknown": (0x7F, ".byte {}"),
}


@dataclass
class Entry:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)
    label: str = ""


def code(offset, size):
    return {"low_pc": ("addr", f"start + {offset}"), "high_pc": ("udata", size)}


def named(name):
    return {"name": ("string", name)}


def assembly(children, more=""):
    """A unit that holds `children`. Byte N of the code is at line N + 1 of odd.c."""
    root = Entry("compile_unit", {**code(0, 64), "stmt_list": ("sec_offset", ".Llines")}, children)
    abbreviations, entries = [], []
    pending = [root]
    while pending:
        entry = pending.pop()
        if entry is None:
            entries.append(".byte 0")
            continue
        number = len(abbreviations) + 1
        pairs = "".join(
            f"{ATTRIBUTES[name]}, {FORMS[form][0]}, "
            for name, (form, _) in entry.attributes.items()
        )
        abbreviations.append(
            f".uleb128 {number}, {TAGS[entry.tag]}, {int(bool(entry.children))}, {pairs}0, 0"
        )
        entries.append(f"{entry.label + ':' if entry.label else ''} .uleb128 {number}")
        entries += [FORMS[form][1].format(value) for form, value in entry.attributes.values()]
        if entry.children:
            pending += [None, *reversed(entry.children)]
    return "\n".join(
        [
            '.file 1 "odd.c"',
            ".text",
            ".globl start",
            ".type start, @function",
            "start:",
            *(f".loc 1 {line}\nnop" for line in range(1, 65)),
            ".size start, 64",
            ".data",
            "datum: .quad 0",
            ".section .debug_abbrev",
            *abbreviations,
            ".byte 0",
            ".section .debug_info",
            ".Lunit: .long .Lend - .Lunit - 4",
            ".short 4",
            ".long 0",
            ".byte 8",
            *entries,
            ".Lend:",
            ".section .debug_line",
            ".Llines:",
            more,
            "",
        ]
    )


def build(work, children, more=""):
    work.write({"odd.s": assembly(children, more)})
    work.shell("as odd.s -o odd.o && ld -e start odd.o -o odd")
