"""What tests/print/programs/every_print.c prints for 0.5, 1, 2, 3, 4, infinity and n = 2."""
from workspace import ROOT

PROGRAMS = ROOT / "tests/print/programs"

EVERY_PRINT = [
    (" n: ", "i32", -2),
    (" mask: ", "i32", 2),
    (" one: ", "bf16", 1),
    (" a: ", "f32", [[0.5, 1, 2], [3, 4, "inf"]]),
    (" shorts: ", "i16", [1, -2, 3, -4, 5]),
    (" turned: ", "f32", [[2, 3], [1, 4], [2, "inf"]]),
    (" odd: ", "i16", [1, 3]),
    ("{} {:x} {} {{}}", None, [1, 2, 2]),
    ("no values", None, []),
    (" phase: ", "string", "load"),
    (" pair: ", "f32[2]", [1.5, -2]),
    (" pairs: ", "f32", [[1.5, -2]]),
    (" fp8: ", "f8e4m3", [448, "nan"]),
    ("{:>4}{:6.2f}{}{}{}{}{}{}{:03}", None, ["ab", [1.5, -2], 448, 4, 5, 6, 7, 8, 2]),
    (" fp8: ", "f8e4m3", "nan"),
    (" a: ", "f32", "inf"),
    ("too few", None, None),
]


def summary(records):
    return [
        (each["prefix"], each.get("type"), each.get("value", each.get("values")))
        for each in records
    ]
