"""`limn print`."""
import json
import math
import struct
from fractions import Fraction

import numpy
import pytest

from dumps import dump, records

SCALARS = r"""LIMN_PRINT(out, " n: ", -1 - core);
LIMN_PRINT_HEX(out, " mask: ", (int8_t)-2);
LIMN_PRINT(out, "tenth = ", 0.1f);
LIMN_PRINTF(out, "{{step}} {} of {:x}: {} {}\n", (_Bool)2, 255u, UINT64_MAX, 1e100);
LIMN_PRINT_HEX(out, " \x1b[2J\n\xc3\xa9: ", 1.0f);"""


def test_records_are_grouped_by_core_and_in_order(work):
    one = """core {core}
  kernel.c:1: n: {n}
  kernel.c:2: mask: 0xfe
  kernel.c:3: tenth = 0.1
  kernel.c:4: {{step}} true of 0xff: 18446744073709551615 1e+100
  kernel.c:5: \\x1b[2J\\x0aé: 0x3f800000
"""
    done = work.run("limn", "print", dump(work, SCALARS, cores=2))
    assert (done.stdout, done.stderr) == (one.format(core=0, n=-1) + one.format(core=1, n=-2), "")
    assert work.limn("print", "-", stdin=(work / "dump").read_bytes()) == done.stdout


def test_json_has_every_field(work):
    body = """float a[4] = {-0.0f, NAN, -INFINITY, 2.5f};
        LIMN_PRINT(out, " p: ", (void*)16);
        LIMN_PRINTF(out, "{} {:x}", 1.5, 17);
        LIMN_PRINT_TENSOR(out, " a: ", a, 2, 2);
        LIMN_CHECK_FINITE(out, " a: ", a, 2);
        LIMN_DEVICE_ASSERT(out, a[3] < 0, "too big");"""
    found = records(work, dump(work, body))
    expected = [
        dict(kind="value", prefix=" p: ", type="pointer", value="0x10"),
        dict(
            kind="format", prefix="{} {:x}", text="1.5 0x11", types=["f64", "i32"], values=[1.5, 17]
        ),
        dict(
            kind="tensor",
            prefix=" a: ",
            type="f32",
            shape=[2, 2],
            values=[[0, "nan"], ["-inf", 2.5]],
        ),
        dict(kind="non_finite", prefix=" a: ", type="f32", value="nan", index=1),
        dict(kind="assert", prefix="too big", condition="a[3] < 0"),
    ]
    start = dict(core=0, lane=0, file="src/kernel.c")
    assert found == [{**start, "line": 2 + i, **each} for i, each in enumerate(expected)]
    assert math.copysign(1, found[2]["values"][0][0]) == -1


COUNTING = "static int a[6000]; for (int i = 0; i < 6000; ++i) a[i] = i * 7 - 50;\n"


@pytest.mark.parametrize(
    "shape", [(5,), (2, 3), (2, 2, 3), (1, 2, 1, 2, 1, 1, 2, 2), (2000,), (40, 30), (8, 2, 70)]
)
def test_tensors_are_laid_out_and_elided_as_numpy_does(work, shape):
    dump(work, f'{COUNTING}LIMN_PRINT_TENSOR(out, " a: ", a, {str(list(shape))[1:-1]});')
    array = (numpy.arange(math.prod(shape)) * 7 - 50).reshape(shape)
    heading, *rows = work.limn("print", "dump").splitlines()[1:]
    assert heading == f"  kernel.c:2: a: i32{list(shape)}"
    expected = numpy.array2string(array, separator=", ").splitlines()
    assert [row[4:] for row in rows if row] == [row for row in expected if row]
    full = work.limn("print", "--full", "dump").split("\n", 2)[2]
    assert json.loads(full) == array.tolist() and max(map(len, full.splitlines())) <= 100


def all_narrow_texts(work, type_name):
    body = f"""static {type_name} all[65536];
        for (int i = 0; i < 65536; ++i) all[i].bits = i;
        LIMN_PRINT_TENSOR(out, "", all, 65536);"""
    [record] = records(work, dump(work, body, size=1 << 18), parse_float=str, parse_int=str)
    return record["values"]


def test_every_half_is_the_shortest_text_that_numpy_finds(work):
    halves = numpy.arange(65536, dtype=numpy.uint16).view(numpy.float16)
    found = numpy.array([float(text) for text in all_narrow_texts(work, "limn_half")])
    expected = [float(numpy.format_float_scientific(each, unique=True)) for each in halves]
    assert numpy.array_equal(found, expected, equal_nan=True)
    is_number = ~numpy.isnan(halves)
    assert found.astype(numpy.float16)[is_number].tobytes() == halves[is_number].tobytes()


def test_every_bfloat16_reads_back_and_no_shorter_text_would(work):
    def value(bits):
        return Fraction(
            2**128 if bits == 0x7F80 else struct.unpack("<f", struct.pack("<I", bits << 16))[0]
        )

    def rounds_to(number, bits):
        low, high = (value(bits - 1) + value(bits)) / 2, (value(bits) + value(bits + 1)) / 2
        return low < number < high or (bits % 2 == 0 and number in (low, high))

    texts = all_narrow_texts(work, "limn_bfloat16")
    assert texts[0] == "0" and texts[0x8000] == "-0.0" and texts[0x7F80] == "inf"
    assert set(texts[0x7F81:0x8000] + texts[0xFF81:]) == {"nan"}
    for bits in range(1, 0x7F80):
        text = texts[bits]
        assert rounds_to(Fraction(text), bits) and texts[0x8000 + bits] == f"-{text}"
        digits = len(text.split("e")[0].replace(".", "").strip("0"))
        step = Fraction(10) ** (math.floor(math.log10(value(bits))) - digits + 2)
        below = value(bits) // step * step
        assert digits == 1 or not (rounds_to(below, bits) or rounds_to(below + step, bits)), text


GRID = """LIMN_PRINT(out, " a: ", core * 10 + lane);
LIMN_PRINT(out, " data: ", core == 2);
LIMN_PRINT(out, " data: ", core == 2);"""


@pytest.mark.parametrize(
    "flags, values",
    [
        ("--core 1,3 --lane 0 --prefix a", [10, 30]),
        ("--core 2 --core 0-0 --line 1", [0, 1, 20, 21]),
        ("--line kernel.c:2-3 --lane 1 --core 2", [1, 1]),
        ("--prefix dat --core 2 --nth 1-2", [1, 1]),
        ("--line nel.c:1", []),
    ],
)
def test_filters_choose_records(work, flags, values):
    dump(work, GRID, cores=4, lanes=2)
    assert [record["value"] for record in records(work, "dump", *flags.split())] == values


@pytest.mark.parametrize(
    "flags",
    [
        "--core x",
        "--lane 3-1",
        "--line kernel.c",
        "--core=,",
        "--diff",
        "--tolerance 1",
        "--first-nan -o x",
        "--diff dump --tolerance nan",
    ],
)
def test_wrong_usage_is_named(work, flags):
    done = work.run("limn", "print", "dump", *flags.split())
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_cores_and_lanes_that_printed_the_same_are_folded(work):
    dump(work, GRID, cores=5, lanes=12)
    assert work.limn("print", "dump", "--fold", "--prefix", "data") == (
        "cores 0-1, 3-4\n  lanes 0-11  kernel.c:2: data: 0\n  lanes 0-11  kernel.c:3: data: 0\n"
        "core 2\n  lanes 0-11  kernel.c:2: data: 1\n  lanes 0-11  kernel.c:3: data: 1\n"
    )
    assert "core 4\n  lane  0  kernel.c:1: a: 40\n" in work.limn("print", "dump", "--fold")
    first = records(work, "dump", "--fold", "--line", "2")[0]
    assert (first["cores"], first["lanes"]) == ([0, 1, 3, 4], list(range(12)))


@pytest.mark.parametrize(
    "c_type, dtype",
    [
        ("_Bool", "bool"),
        ("int8_t", "int8"),
        ("uint16_t", "uint16"),
        ("int64_t", "int64"),
        ("_Float16", "float16"),
        ("double", "float64"),
    ],
)
def test_tensors_are_exported_for_numpy(work, c_type, dtype):
    body = f"""{c_type} a[6] = {{0, 1, 2, 3, 4, core}};
        LIMN_PRINT_STRIDED(out, " a: ", a, (3, 2), (1, 3));
        LIMN_PRINT(out, " last: ", a[5]);"""
    dump(work, body, cores=2)
    arrays = numpy.array([[[0, 3], [1, 4], [2, core]] for core in range(2)]).astype(dtype)
    for flags, expected in [
        ("--line 2 --core 1", arrays[1]),
        ("--prefix a", arrays),
        ("--prefix last", arrays[:, 2, 1]),
    ]:
        work.limn("print", "dump", "--npy", "a.npy", *flags.split())
        found = numpy.load(work / "a.npy")
        assert found.dtype == dtype and numpy.array_equal(found, expected)
    assert "do not make one array" in work.refusal("limn", "print", "dump", "-o", "a.npy")
    assert numpy.load(work / "a.npy").shape == (2,)


def test_bfloat16_is_exported_as_float32(work):
    dump(work, 'limn_bfloat16 a[1] = {{0xc049}}; LIMN_PRINT_TENSOR(out, "", a, 1);')
    assert "float32" in work.run("limn", "print", "dump", "-o", "a.npy").stderr
    assert numpy.load(work / "a.npy").tolist() == [-3.140625]


RUN = """{extra}
float a[6] = {{1, NAN, 3, 4, 5, core == 1 && lane == 1 ? {odd} : 1000}};
LIMN_PRINT(out, " where: ", &a[{odd} > 1000]);
LIMN_PRINT_TENSOR(out, " a: ", a, 2, 3);"""


def test_diff_shows_the_first_value_beyond_the_tolerance(work):
    dump(work, RUN.format(extra="", odd=1000), "good", cores=3, lanes=2)
    dump(
        work,
        RUN.format(extra='LIMN_PRINT(out, " new: ", 1);\n', odd=1000.5),
        "bad",
        cores=3,
        lanes=2,
    )

    def diff(*flags):
        done = work.run("limn", "print", "--diff", "good", *flags)
        assert done.returncode == (1 if done.stdout else 0)
        return done.stdout

    assert diff("good") == ""
    assert (
        diff("bad", "--tolerance", "0.4")
        == "core 1, lane 1: kernel.c:4: a[1, 2] differs\n  good: 1000\n  bad: 1000.5\n"
    )
    assert diff("bad", "--tolerance", "0.5").endswith(
        "new differs\n  good: no such record\n  bad: 1\n"
    )
    assert diff("bad", "--relative-tolerance", "1e-3", "--prefix", "a") == ""
    found = json.loads(diff("bad", "--json"))
    assert (found["core"], found["index"], found["values"]) == (1, [1, 2], [1000, 1000.5])


def test_diff_tells_large_integers_and_shapes_apart(work):
    for name, number, shape in [("a", "1", "2, 3"), ("b", "0", "3, 2")]:
        body = f'LIMN_PRINT(out, " n: ", (1LL << 62) + {number}); int t[6] = {{0}};\n'
        dump(work, f'{body}LIMN_PRINT_TENSOR(out, " t: ", t, {shape});', name)
    assert f"a: {2**62 + 1}\n  b: {2**62}\n" in work.run("limn", "print", "--diff", "a", "b").stdout
    assert (
        "a: i32[2, 3]\n  b: i32[3, 2]\n"
        in work.run("limn", "print", "--diff", "a", "b", "--line=2").stdout
    )


def test_the_first_nan_or_infinity_is_found(work):
    dump(
        work,
        'float a[4] = {1, 2, 1.0f / (core - 2), 4}; LIMN_PRINT_TENSOR(out, " a: ", a, 2, 2);',
        cores=4,
    )
    done = work.run("limn", "print", "--first-nan", "dump")
    assert (done.stdout, done.returncode) == ("core 2, lane 0: kernel.c:1: a[1, 0] is inf\n", 1)
    assert records(work, "--first-nan", "dump")[0]["index"] == [1, 0]
    assert work.limn("print", "--first-nan", "--core", "3", "dump") == ""


def test_losses_and_failed_asserts_are_told_whatever_the_filter(work):
    body = 'for (int i = 0; i < 100; ++i) LIMN_PRINT(out, " i: ", i);\n'
    body += 'LIMN_DEVICE_ASSERT(out, core, "zero");'
    done = work.run("limn", "print", dump(work, body, cores=2, size=400), "--core", "1")
    kept = len(done.stdout.splitlines()) - 1
    assert done.returncode == 1 and "the kernel has 1 failed assert" in done.stderr
    assert (
        f"warning: cores 0-1: {2 * (100 - kept)} records were dropped from a buffer of 3216 bytes"
        in done.stderr
    )
    assert "kernel.c:2: assertion failed: zero (core)\n" in work.run("limn", "print", "dump").stdout
    assert records(work, "dump")[-1]["kind"] == "warning"


@pytest.mark.parametrize("flags", ["--first-nan", "--diff dump", "--prefix i -o i.npy"])
def test_no_search_or_export_passes_over_a_failed_assert(work, flags):
    dump(work, 'LIMN_PRINT(out, " i: ", 1); LIMN_DEVICE_ASSERT(out, core, "zero");')
    done = work.run("limn", "print", "dump", *flags.split())
    assert done.returncode == 1 and "1 failed assert" in done.stderr


@pytest.mark.parametrize("search", ["--first-nan", "--diff dump"])
def test_finding_nothing_is_no_success_if_not_all_was_looked_at(work, search):
    dump(work, 'LIMN_PRINT(out, " i: ", 1);', lanes=20)
    assert "filters leave none" in work.refusal(
        "limn", "print", "dump", *search.split(), "--line=9"
    )
    dump(work, 'LIMN_PRINT(out, " i: ", 1);', lanes=20, size=100)
    done = work.run("limn", "print", "dump", "--json", *search.split())
    assert done.returncode == 1 and "some were lost" in done.stderr and "dropped" in done.stdout


def test_an_assert_keeps_its_place_in_the_reserve_after_many_sites(work):
    body = "".join(f'LIMN_PRINT(out, "v{i}", {i});\n' for i in range(70))
    body += 'for (int i = 0; i < 100; ++i) LIMN_DEVICE_ASSERT(out, 0, "often");\n'
    dump(work, body + 'LIMN_DEVICE_ASSERT(out, 0, "once");', size=3000)
    assert records(work, "dump", "--line", "72")[0]["prefix"] == "once"


def test_a_prefix_neither_runs_into_its_value_nor_reverses_it(work):
    dump(work, 'LIMN_PRINT(out, "x1", 5); LIMN_PRINT(out, "\\u202e: ", 12);')
    assert work.limn("print", "dump").endswith(": x1 5\n  kernel.c:1: \\u202e: 12\n")


def test_a_format_that_c_could_not_check_loses_no_value(work):
    dump(work, 'LIMN_PRINTF(out, "n {", 1, 2);\nLIMN_PRINTF(out, "{:4d} {}", 1.5);')
    assert work.limn("print", "dump") == "core 0\n  kernel.c:1: n { 1 2\n  kernel.c:2:  1.5 {}\n"


def test_more_sites_than_the_table_holds_all_keep_their_text(work):
    dump(work, "\n".join(f'LIMN_PRINT(out, "v{i}", {i});' for i in range(100)), lanes=2)
    assert [(each["prefix"], each["line"]) for each in records(work, "dump")] == [
        (f"v{i}", i + 1) for i in range(100)
    ] * 2


def test_a_dump_that_is_cut_anywhere_gives_what_it_has_and_says_so(work):
    whole = (work / dump(work, SCALARS, size=400)).read_bytes()
    lines = work.limn("print", "dump").splitlines()
    end = len(whole.rstrip(b"\0"))
    counts = []
    for size in sorted([1500, *range(end - 200, end, 23)]):
        work.write({"cut": whole[:size]})
        done = work.run("limn", "print", "cut")
        assert done.returncode == 0 and "the buffer is cut short" in done.stderr, size
        counts.append(len(done.stdout.splitlines()))
        assert done.stdout.splitlines() == lines[: counts[-1]]
    # The last cut is within the last of the five records, which follow the core's heading.
    assert counts == sorted(counts) and (counts[0], counts[-1]) == (0, 1 + 4)
    for size in (40, 600):
        work.write({"cut": whole[:size]})
        assert "header is corrupt or cut short" in work.refusal("limn", "print", "cut")


@pytest.mark.parametrize("place", [0, 5, 8, 16, 28])
def test_a_corrupt_header_costs_only_its_own_core(work, place):
    contents = bytearray((work / dump(work, SCALARS, cores=2)).read_bytes())
    contents[contents.index(b"LIMNPBUF\2") + place] ^= 1
    work.write({"dump": bytes(contents)})
    done = work.run("limn", "print", "dump")
    assert done.stdout.startswith("core 0\n") and "core 1" not in done.stdout
    assert "dump+0x19: a buffer's header is corrupt" in done.stderr


@pytest.mark.parametrize(
    "contents, cause",
    [
        (b"", "empty"),
        (b"4c494d4e 50425546\n", "xxd -r"),
        (bytes(99), "has no print buffer"),
        (b"\0NMILFUBP", "swapped"),
        (b"LIMNDUMP\3" + bytes(11), "format version 3"),
        (b"LIMNDUMP\1", "cut short"),
        (b"LIMNDUMP\1\0\0\0\3" + bytes(7), "only 0 of its 3"),
    ],
)
def test_what_is_no_dump_is_refused_with_the_cause(work, contents, cause):
    work.write({"bad": contents})
    assert cause in work.refusal("limn", "print", "bad")
