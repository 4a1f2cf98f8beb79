"""Strings, vectors, 8-bit floats and the fields of a format, from a kernel to `limn print`."""
import itertools
import json
import math
import re

import numpy
import pytest

from dumps import dump, records
from workspace import ROOT, Workspace


def shown(work: Workspace, body: str, flags: str = "") -> list[str]:
    """Returns the text of each print, after its file and line."""
    lines = work.limn("print", dump(work, body, flags=flags, size=1 << 18)).splitlines()
    return [re.sub(r"^  kernel\.c:\d+: ", "", line) for line in lines[1:]]


def test_a_string_is_text_that_cannot_drive_a_terminal(work: Workspace) -> None:
    body = r"""char own[8] = "own"; const char* none = 0;
        LIMN_PRINT(out, "phase: ", core == 0 ? "load" : "store");
        LIMN_PRINTF(out, "<{}> <{}> <{:.2}> {}", own, "", none, "{} %d");
        LIMN_PRINT(out, "odd: ", "\x1b[2J\n\xc2\x9b\u202e\xc3\xa9");"""
    assert shown(work, body) == [
        "phase: load",
        "<own> <> <(null)> {} %d",
        r"odd: \x1b[2J\x0a\x9b\u202eé",
    ]
    phase, many, odd = records(work, "dump")
    assert (phase["type"], phase["value"]) == ("string", "load")
    assert (many["types"], many["values"]) == (["string"] * 4, ["own", "", None, "{} %d"])
    assert odd["value"] == "\x1b[2J\n\x9b\u202eé"
    assert "neither a tensor" in work.refusal("limn", "print", "dump", "--nth=0", "-o", "a.npy")


@pytest.mark.parametrize("limit, flags", [(256, ""), (5, "-DLIMN_DEVICE_STRING_LIMIT=5")])
def test_a_string_is_cut_between_characters_and_marked(
    work: Workspace, limit: int, flags: str
) -> None:
    full = "a" * limit
    texts = [full, full + "b", full[2:] + "€"]
    body = "".join(f'LIMN_PRINTF(out, "{{}}", "{text}");' for text in texts)
    assert shown(work, body, flags) == [full, full + "...", full[2:] + "..."]
    assert [each.get("cut") for each in records(work, "dump")] == [None, True, True]


def test_a_pointer_to_chars_is_not_followed_if_its_address_is_asked_for(work: Workspace) -> None:
    body = """char* wild = (char*)0x10;
        LIMN_PRINT_HEX(out, "at ", wild);
        LIMN_PRINTF(out, "{{x}} {} {:x} {{{:p}}} {:x>6X} {}", "x", wild, wild, wild, (void*)wild);
        LIMN_PRINTF(out, "{} {}", (uint8_t*)wild, (volatile char*)wild);
        LIMN_PRINT(0, "never: ", wild);"""
    assert shown(work, body) == ["at 0x10", "{x} x 0x10 {0x10} xxxx10 0x10", "0x10 0x10"]


def test_strings_are_compared_and_folded_by_their_text(work: Workspace) -> None:
    body = 'char own[2][6] = {{"{0}", "{0}"}}; LIMN_PRINTF(out, "{{}} {{}}", 1, own[lane]);'
    dump(work, body.format("load"), "good", lanes=2)
    dump(work, body.format("load"), "same", lanes=2)
    dump(work, body.format("store"), "bad", lanes=2)
    assert work.limn("print", "--fold", "good") == "core 0\n  lanes 0-1  kernel.c:1: 1 load\n"
    assert work.limn("print", "--diff", "good", "same") == ""
    text = work.run("limn", "print", "--diff", "good", "bad").stdout
    assert text.endswith("[1] differs\n  good: load\n  bad: store\n")
    assert records(work, "--diff", "good", "bad")[0]["values"] == ["load", "store"]


def test_a_format_takes_any_count_of_values_up_to_16(work: Workspace) -> None:
    values = [(f"{-i}", f"{i}.5", f'"s{i}"', f"{i << 40}")[i % 4] for i in range(16)]
    body = "".join(
        f'LIMN_PRINTF(out, "{"{};" * count}"{"".join(f", {each}" for each in values[:count])});\n'
        for count in range(17)
    )
    assert shown(work, body, "-O2") == [
        "".join(each.strip('"') + ";" for each in values[:count]) for count in range(17)
    ]


def fields(*choices: str) -> list[str]:
    """Returns each way to take one of the comma-separated parts of every choice."""
    return ["".join(each) for each in itertools.product(*(each.split(",") for each in choices))]


FIELDS_AND_VALUES = [
    (
        "double",
        fields(",<,*^", ",+, ", ",8", ",.0,.3", "f,e,g") + ["012.3f", "+09.1E", "G", "F", ".30f"],
        [0.0, -2.5, 0.0005, 1234.5678, 1e21, -1e-300],
    ),
    ("double", ["8.3f", "<6e", "+F", "7", "_^9"], [math.inf, -math.inf, math.nan]),
    ("double", ["10", "010", "+", ".3", "9.2"], [-2.5, 0.015625]),
    (
        "long long",
        fields(",<,^,#>", ",+, ", ",7", ",d") + ["05", "+06d", "8.2f"],
        [0, -42, 2**62],
    ),
    ("unsigned", ["8x", "08x", "#x", "#010x", "X", "#6X", "b", "#012b", "<6o"], [0, 5, 0xBEEF]),
    ("int", ["c", "<3c", "*>3c"], [ord("a"), ord("€")]),
    ("const char*", fields(",>,-^", ",7", ",.0,.2", ",s"), ["", "load", "größer als"]),
]


@pytest.mark.parametrize("c_type, specifications, values", FIELDS_AND_VALUES)
def test_a_field_means_what_it_does_in_python(
    work: Workspace, c_type: str, specifications: list[str], values: list[object]
) -> None:
    literals = json.dumps(values, ensure_ascii=False)[1:-1]
    body = f"{c_type} all[] = {{{literals.replace('Infinity', 'INFINITY').replace('NaN', 'NAN')}}};"
    body += f"for (int i = 0; i < {len(values)}; ++i) {{"
    body += "".join(f'LIMN_PRINTF(out, "|{{:{each}}}|", all[i]);\n' for each in specifications)
    assert shown(work, body + "}") == [
        f"|{value:{each}}|" for value in values for each in specifications
    ]


def test_x_o_and_b_show_bits_and_a_bool_is_a_word_unless_asked(work: Workspace) -> None:
    body = """LIMN_PRINTF(out, "{:x} {:#x} {:4x} {:b}", 255, (int8_t)-2, (short)-1, (int8_t)-128);
        LIMN_PRINTF(out, "{:x} {:X} {:.10f}", 1.0f, (_Float16)0x1p-24, 0.1f);
        LIMN_PRINTF(out, "{:6}|{:3d}|{:c}", (_Bool)1, (_Bool)1, 27);
        LIMN_PRINTF(out, "{:#o} {:06f}", 8, INFINITY);"""
    assert shown(work, body) == [
        "0xff 0xfe ffff 10000000",
        f"0x3f800000 0001 {numpy.float32(0.1):.10f}",
        r"true  |  1|\x1b",
        "010    inf",  # As C's printf and std::format have it.
    ]


VECTORS = """typedef float __attribute__((vector_size(16))) four;
    four all[3] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, NAN, 11, 12}};
    signed char __attribute__((vector_size(2))) small = {-1, 2};
    double __attribute__((vector_size(16))) wide = {0.1, 1e100};
    LIMN_PRINT(out, "one: ", all[lane]);
    LIMN_PRINT_HEX(out, "bits: ", small);
    LIMN_PRINTF(out, "{} {:5.1f} {}", small, all[2], wide);
    LIMN_PRINT_TENSOR(out, "all: ", all, 2);
    LIMN_PRINT_STRIDED(out, "back: ", all + 1, (1, 2), (0, -1));
    LIMN_CHECK_FINITE(out, "bad: ", all, 3);"""


def test_a_vector_prints_its_components_and_is_a_tensors_last_axis(work: Workspace) -> None:
    assert shown(work, VECTORS)[:3] == [
        "one: [1, 2, 3, 4]",
        "bits: [0xff, 0x2]",
        "[-1, 2] [  9.0,   nan,  11.0,  12.0] [0.1, 1e+100]",
    ]
    one, _, many, tensor, strided, bad = records(work, "dump")
    assert (one["type"], one["value"]) == ("f32[4]", [1, 2, 3, 4])
    assert many["types"] == ["i8[2]", "f32[4]", "f64[2]"]
    assert tensor["values"] == [[1, 2, 3, 4], [5, 6, 7, 8]]
    assert strided["values"] == [[[5, 6, 7, 8], [1, 2, 3, 4]]]
    assert (bad["value"], bad["index"]) == ("nan", 9)
    assert records(work, "--first-nan", "dump")[0]["index"] == [1, 1]


def test_vectors_are_stacked_for_numpy(work: Workspace) -> None:
    work.limn("print", dump(work, VECTORS, lanes=2), "--prefix", "one", "--npy", "a.npy")
    assert numpy.load(work / "a.npy").tolist() == [[1, 2, 3, 4], [5, 6, 7, 8]]


def test_the_unused_room_of_clangs_vectors_is_left_out(work: Workspace) -> None:
    body = """typedef float __attribute__((ext_vector_type(3))) three;
        union { float all[8]; three two[2]; } both = {{1, 2, 3, NAN, 4, INFINITY, 6, NAN}};
        LIMN_PRINT(out, "", both.two[0]);
        LIMN_PRINT_TENSOR(out, "", both.two, 2);
        LIMN_CHECK_FINITE(out, "", both.two, 2);"""
    found = records(work, dump(work, body, compiler="clang-19"))
    assert [each.get("values", each.get("value")) for each in found] == [
        [1, 2, 3],
        [[1, 2, 3], [4, "inf", 6]],
        "inf",
    ]


TORCH_NAMES = {
    "e4m3": "e4m3fn",
    "e5m2": "e5m2",
    "e4m3fnuz": "e4m3fnuz",
    "e5m2fnuz": "e5m2fnuz",
    "e8m0": "e8m0fnu",
}
ASK_TORCH = """import json, sys, torch
bits = torch.arange(256, dtype=torch.uint8)
json.dump([bits.view(getattr(torch, f"float8_{each}")).float().tolist() for each in sys.argv[1:]],
          sys.stdout)"""


@pytest.mark.release_only
def test_every_8_bit_float_has_the_value_that_pytorch_gives_it(work: Workspace) -> None:
    python = ROOT / "build/triton/bin/python"
    if not python.exists():
        pytest.skip("there is no PyTorch; scripts/test installs it if there is micromamba")
    tables = json.loads(work.run(python, "-c", ASK_TORCH, *TORCH_NAMES.values()).stdout)
    for name, table in zip(TORCH_NAMES, tables, strict=True):
        check_all_values(work, name, table)


def check_all_values(work: Workspace, name: str, table: list[float]) -> None:
    body = f"""limn_fp8_{name} all[256];
        for (int i = 0; i < 256; ++i) all[i].bits = i;
        LIMN_PRINT_TENSOR(out, "all", all, 256);
        LIMN_CHECK_FINITE(out, "bad", all, 256);"""
    tensor, *bad = records(work, dump(work, body))
    expected = numpy.array(table)
    numpy.testing.assert_array_equal([float(each) for each in tensor["values"]], expected)
    assert [each["index"] for each in bad] == numpy.flatnonzero(~numpy.isfinite(expected)).tolist()
    done = work.run("limn", "print", "dump", "--prefix", "all", "--npy", "a.npy")
    assert f"NumPy has no f8{name}" in done.stderr
    numpy.testing.assert_array_equal(numpy.load(work / "a.npy"), expected)
