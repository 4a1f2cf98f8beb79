"""`limn mem`, checked against NumPy."""
import io
import itertools
import json

import numpy
import pytest

from tiles import build, contents, get, put, run

DOUBLER = """
int grid[2][5];
int main(void) { for (int i = 0; i < 10; ++i) grid[i / 5][i % 5] *= 2; }
"""
VALUES = numpy.arange(3 * 4 * 2 * 5, dtype=numpy.int32).reshape(3, 4, 2, 5)


def shown(work, symbol, *options):
    return json.loads(work.limn("mem", "show", "out", symbol, "--json", *options))


def test_set_changes_what_runs_start_from_and_get_reads_the_last_run(work):
    build(work, DOUBLER, 4, 3)
    put(work, "grid", VALUES)
    assert numpy.array_equal(get(work, "grid"), VALUES)
    for _ in range(2):
        run(work)
        assert numpy.array_equal(get(work, "grid"), 2 * VALUES)
    assert numpy.array_equal(get(work, "grid", "--initial"), VALUES)
    put(work, "grid", -VALUES)
    done = work.run("limn", "mem", "get", "out", "grid", "-o", "got.npy")
    assert "--initial has what was set since" in done.stderr
    assert numpy.array_equal(numpy.load(work / "got.npy"), 2 * VALUES)


def test_every_order_and_choice_of_tiles_is_numpys(work):
    build(work, DOUBLER, 4, 3)
    put(work, "grid", VALUES)
    for order in itertools.permutations(range(4)):
        names = ", ".join(["y", "x", "n0", "n1"][axis] for axis in order)
        assert numpy.array_equal(get(work, "grid", "--order", names), VALUES.transpose(order))
    plate = VALUES.transpose(0, 2, 1, 3).reshape(6, 20)
    assert numpy.array_equal(get(work, "grid", "--order", "y*n0,x*n1"), plate)
    assert numpy.array_equal(get(work, "grid", "--tile", "3,1"), VALUES[1, 3])
    assert numpy.array_equal(get(work, "grid", "--tile", "(3, 1)", "--order=n1,n0"), VALUES[1, 3].T)
    assert numpy.array_equal(get(work, "grid", "--tile", "1-2,2"), VALUES[2:, 1:3])
    expected = VALUES.copy()
    expected[:2, 2:] *= -1
    put(work, "grid", expected[:2, 2:].transpose(3, 1, 0, 2), "--tile=2-3,0-1", "--order=n1,x,y,n0")
    expected[2, 0] = 7
    put(work, "grid", expected[2:, :1], "--tile=0,2")
    assert numpy.array_equal(get(work, "grid"), expected)
    for order in ("y,x,n0", "y,x,n0,n0,n1", "y,x,n0,n2", "y,x,n0,n1,"):
        done = work.run("limn", "mem", "get", "out", "grid", "--order", order)
        assert done.returncode == 2 and "grid has the axes y,x,n0,n1" in done.stderr


def test_arrays_are_read_however_numpy_saved_them_and_as_raw_bytes(work):
    build(work, DOUBLER, 4, 3)
    forms = [
        (VALUES.astype(">i4"), (1, 0)),
        (numpy.asfortranarray(VALUES), (2, 0)),
        (VALUES, (3, 0)),
    ]
    for number, (array, version) in enumerate(forms):
        file = io.BytesIO()
        numpy.lib.format.write_array(file, (array + number).astype(array.dtype), version)
        work.limn("mem", "set", "out", "grid", "-", stdin=file.getvalue())
        assert numpy.array_equal(get(work, "grid"), VALUES + number)
    VALUES.T.tofile(work / "turned.bin")
    work.limn("mem", "set", "out", "grid", "turned.bin", "--order", "n1,n0,x,y")
    work.shell("limn mem get out grid --raw > bytes")
    assert (work / "bytes").read_bytes() == VALUES.tobytes()


def test_a_wrong_array_is_refused_with_both_shapes_and_changes_nothing(work):
    build(work, DOUBLER + "const int fixed[2] = {1, 2};", 4, 3)
    put(work, "grid", VALUES)
    numpy.save(work / "turned.npy", VALUES.swapaxes(0, 1))
    numpy.save(work / "wide.npy", VALUES.astype(numpy.int64))
    numpy.save(work / "objects.npy", numpy.array([None]))
    numpy.save(work / "pair.npy", VALUES[..., 0])
    numpy.savez(work / "many.npz", VALUES)
    whole = (work / "given.npy").read_bytes()
    work.write({"cut.npy": whole[:-1], "head.npy": whole[:20], "x.bin": "1234", "x.csv": "1" * 480})
    before = contents(work / "out")
    wanted = "but grid is int32 (3, 4, 2, 5) over y, x, n0, n1"
    for file, message in {
        "turned.npy": f"has int32 (4, 3, 2, 5), {wanted}",
        "wide.npy": f"has int64 (3, 4, 2, 5), {wanted}; convert it with .astype('int32')",
        "x.bin": f"has 4 bytes, {wanted}, which takes 480",
        "objects.npy": "its elements are '|O', which are not numbers",
        "many.npz": "is an .npz archive",
        "cut.npy": "int32 (3, 4, 2, 5) takes 480 bytes, but the file has 479",
        "head.npy": "the file is cut short",
        "x.csv": "is not a .npy file",
    }.items():
        assert f"{file}: {message}" in work.refusal("limn", "mem", "set", "out", "grid", file)
    assert "is a constant" in work.refusal("limn", "mem", "set", "out", "fixed", "pair.npy")
    assert "no symbol is called 'gird'" in work.refusal("limn", "mem", "show", "out", "gird")
    assert "leaves the 4×3 grid" in work.refusal("limn", "mem", "show", "out", "grid", "--tile=4,0")
    for target in ("out/bench.map", "out/final.image", "k.c", "k.toml"):
        assert "would replace" in work.refusal("limn", "mem", "get", "out", "grid", "-o", target)
    assert contents(work / "out") == before
    assert get(work, "fixed", "--tile=0,0").tolist() == [1, 2]


NUMBERS = {
    "_Bool": "?",
    "signed char": "i1",
    "unsigned char": "u1",
    "short": "i2",
    "unsigned short": "u2",
    "long": "i4",
    "unsigned": "u4",
    "long long": "i8",
    "unsigned long long": "u8",
    "_Float16": "f2",
    "limn_half": "f2",
    "float": "f4",
    "double": "f8",
    "_Complex float": "c8",
    "_Complex double": "c16",
    "void*": "u4",
}


def test_each_kind_of_number_has_its_numpy_type(work):
    declarations = "".join(f"{name} v{number}[3];" for number, name in enumerate(NUMBERS))
    build(work, declarations + "__bf16 brain[2]; int main(void) {}")
    for number, code in enumerate(NUMBERS.values()):
        array = numpy.array([[[1, 0, 100]]]).astype(">" + code)
        put(work, f"v{number}", array)
        got = get(work, f"v{number}")
        assert got.dtype == numpy.dtype(code) and numpy.array_equal(got, array)
    put(work, "brain", numpy.float32([1.5, -2]), "--tile=0,0")
    assert get(work, "brain").tolist() == [[[1.5, -2]]]
    work.limn("mem", "get", "out", "brain", "-o", "brain.bin")
    assert (work / "brain.bin").read_bytes() == b"\xc0\x3f\x00\xc0"
    numpy.save(work / "given.npy", numpy.float32([[[0.1, 1]]]))
    assert "0.1 is not a bfloat16" in work.refusal(
        "limn", "mem", "set", "out", "brain", "given.npy"
    )


def test_vectors_of_three_and_complex_classes_are_read_as_they_lie(work):
    source = """#include <complex>
    typedef float Three __attribute__((ext_vector_type(3)));
    Three vectors[2] = {{1, 2, 3}, {4, 5, 6}};
    std::complex<float> number(1, -2);
    int main() {}
    """
    build(work, source, name="k.cpp")
    assert get(work, "vectors")[0, 0, :, :3].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert get(work, "number") == 1 - 2j


RECORDS = """
enum Colour { RED = -1, BLUE = 2 };
struct Point { short x; double y; };
struct Body { char tag; struct Point path[2]; enum Colour colour; };
struct Body bodies[2] = {{1, {{2, 2.5}, {3, 3.5}}, RED}, {4, {{5, 5.5}, {6, 6.5}}, (enum Colour)9}};
struct Flags { unsigned low : 3; int middle : 7; unsigned long long high : 40; }
  flags = {5, -3, 1ULL << 39};
union Bits { float real; unsigned word; } bits = {1.0f};
double total;
int main(void) {
  static int calls;
  for (int i = 0; i < 2; ++i) total += bodies[i].tag + bodies[i].path[1].y + bodies[i].colour;
  return *(volatile int*)&calls;
}
"""


@pytest.mark.parametrize("name", ["k.c", "k.cpp"])
def test_structures_are_shown_by_member_and_are_numpy_records(work, name):
    build(work, RECORDS, name=name)
    assert work.limn("mem", "show", "out", "bodies", "--tile=0,0") == (
        "bodies: Body[n0=2] on tile (0,0), before a run\n"
        "  [{tag = 1, path = [{x = 2, y = 2.5}, {x = 3, y = 3.5}], colour = RED},\n"
        "   {tag = 4, path = [{x = 5, y = 5.5}, {x = 6, y = 6.5}], colour = 9}]\n"
    )
    assert shown(work, "flags")["values"] == [[{"low": 5, "middle": -3, "high": 1 << 39}]]
    assert shown(work, "bits")["values"] == [[{"real": 1, "word": 0x3F800000}]]
    assert shown(work, "calls")["name"] == "main::calls"
    assert get(work, "bits").tobytes() == numpy.float32(1).tobytes()
    bodies = get(work, "bodies")
    assert bodies["path"]["y"].tolist() == [[[[2.5, 3.5], [5.5, 6.5]]]]
    point = numpy.dtype([("x", "i2"), ("y", "f8")], align=True)
    padded = numpy.dtype([("tag", "u1"), ("path", point, (2,)), ("colour", "i4")], align=True)
    bodies = bodies.astype(padded)
    bodies["path"]["y"] *= 100
    put(work, "bodies", bodies)
    run(work)
    assert get(work, "total") == 1 + 350 - 1 + 4 + 650 + 9


def test_a_symbol_spans_the_tiles_that_have_it(work):
    kernels = [("1, 1, 1, 2", "A", 2), ("3, 1, 1, 1", "B", 2), ("0, 0, 1, 1", "C", 3)]
    work.write(
        {
            "k.c": "int OWN = 1;\n#if SIZE == 2\nshort pair[2] = {7, 8};\n#endif\n"
            "float sized[SIZE]; int main(void) {}",
            "k.toml": "[grid]\nwidth = 5\nheight = 4\n"
            + "".join(
                f"[[kernel]]\nsource = 'k.c'\nrect = [{rect}]\n"
                f"set = {{OWN = '{own}', SIZE = {size}}}\n"
                for rect, own, size in kernels
            ),
        }
    )
    work.limn("build", "k.toml", "-o", "out")
    found = shown(work, "pair")
    assert (found["rect"], found["axes"]) == ([1, 1, 3, 2], ["y", "x", "n0"])
    gap = [None, None]
    assert found["values"] == [[[7, 8], gap, [7, 8]], [[7, 8], gap, gap]]
    assert shown(work, "pair", "--order=n0,x,y")["values"][1] == [[8, 8], gap, [8, None]]
    done = work.run("limn", "mem", "get", "out", "pair", "-o", "pair.npy")
    assert "pair is not on tiles (2,1) (2-3,2), so the array has zeros there" in done.stderr
    assert "f32[3] on tile (0,0) but f32[2] on tile (1,1)" in work.refusal(
        "limn", "mem", "show", "out", "sized"
    )
    assert get(work, "sized", "--tile=1-4,0-3").shape == (2, 3, 2)
    assert "is not on tile (0,0)" in work.refusal("limn", "mem", "show", "out", "A", "--tile=0,0")

    rows = [json.loads(line) for line in work.limn("mem", "list", "out", "--json").splitlines()]
    [pair] = [row for row in rows if row["name"] == "pair"]
    assert (pair["type"], pair["shape"], pair["rects"]) == (
        "i16",
        [2],
        [[1, 1, 1, 2], [3, 1, 1, 1]],
    )
    assert (int(pair["addr"], 16), pair["size"]) == work.symbols("out/k_artefacts/k0.elf")["pair"]
    table = work.limn("mem", "list", "out", "--tile=0,0").splitlines()
    assert [line.split()[:3] for line in table[1:]] == [
        ["C", "i32", "4"],
        ["sized", "f32[3]", "12"],
    ]


def test_a_run_takes_its_inputs_in_one_step_and_can_start_without_earlier_ones(work):
    build(work, "int a[2], b = 5; int main(void) { a[1] += b; return 0; }", 2)
    numpy.save(work / "a.npy", numpy.int32([1, 2, 3, 4]))
    work.write({"b=.raw": numpy.int32(9).tobytes()})
    work.limn("run", "out", "--input", "a[y*x*n0]=a.npy", "--input", "b@1,0=b=.raw")
    assert get(work, "a").tolist() == [[[1, 7], [3, 13]]]
    work.write({"cut.npy": (work / "a.npy").read_bytes()[:-1]})
    refused = work.refusal("limn", "run", "out", "--reset", "--input", "a[y*x*n0]=cut.npy")
    assert "takes 16 bytes, but the file has 15" in refused
    assert get(work, "b", "--initial").tolist() == [[5, 9]]
    assert (
        "without the values that were set for a, b"
        in work.run("limn", "run", "out", "--reset").stderr
    )
    assert get(work, "a").tolist() == [[[0, 5], [0, 5]]]
    for wrong in ("a", "a[n7]=a.npy", "a@x=a.npy"):
        assert work.run("limn", "run", "out", "--input", wrong).returncode == 2
