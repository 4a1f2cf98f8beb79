"""What the viewer tells of a run: its grid, its failure, its prints, memory and summary."""
import base64

import numpy
import pytest

from tiles import EXAMPLES, build, run
from traces import import_records, record
from viewer import FIRST_SHADE, NON_FINITE, cells_of, names_of, viewing
from workspace import Workspace, line_of

CAMERA = (EXAMPLES / "camera.c").read_text()
RING = "int main(void) { return limn_receive_i32(limn_tile_x() ? LIMN_WEST : LIMN_EAST); }"


def text_of(record):
    return "".join(part["text"] for part in record["parts"])


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("camera"))
    run(work, "--trace", "-o", "out", directory=EXAMPLES / "camera.toml")
    with viewing(work, "out") as viewer:
        yield viewer


def test_a_failed_run_opens_on_its_fault(camera):
    assert camera.ask("overview")["grid"] == {"width": 8, "height": 6, "start": [7, 2]}
    trace = camera.ask("tile", tile="7,2")["trace"]
    state = camera.ask("state", tile="7,2", step=trace["final"])
    assert trace["final"] == trace["last"]
    assert state["stack"][state["own_frame"]]["line"] == line_of(CAMERA, "LIMN_DEVICE_ASSERT")
    assert [local["name"] for local in state["stack"][state["own_frame"]]["locals"]] == ["edge"]
    states = names_of(camera.ask("grid", by="state"))
    assert states == ["faulted" if tile == 2 * 8 + 7 else "finished" for tile in range(48)]


def test_each_tile_of_a_group_has_its_own_fault_address(work):
    build(work, "int main(void) { return ((volatile int*)0x70000000)[limn_tile_x()]; }", 2)
    run(work)
    with viewing(work, "out") as viewer:
        reasons = [viewer.ask("tile", tile=tile)["ending"]["reason"] for tile in ("0,0", "1,0")]
    assert reasons == [
        f"bad access: a load from {address}, which is outside the tile's memory"
        for address in ("0x70000000", "0x70000004")
    ]


def test_the_printed_nan_goes_back_across_tiles_to_the_division(camera):
    [record] = [row for row in camera.ask("prints", page=0)["rows"] if text_of(row) == "nan"]
    hops = camera.ask("origin", print=record["print"], value=0)["hops"]
    assert (hops[0]["tile"], hops[-1]["tile"]) == ([7, 2], [3, 2])
    assert hops[-1]["frames"][0]["line"] == line_of(CAMERA, "gain = 1 /")


def camera_picture():
    """What camera.c leaves in `picture`, for the whole grid."""
    y, x = numpy.mgrid[:48, :64]
    light = numpy.minimum(0.002 * (x + y) + 50 / ((x - 27) ** 2 + (y - 19) ** 2 + 15), 1)
    patches = light.reshape(6, 8, 8, 8)
    darkest, brightest = (each(axis=(1, 3), keepdims=True) for each in (patches.min, patches.max))
    with numpy.errstate(invalid="ignore"):
        picture = ((patches - darkest) / (brightest - darkest)).reshape(48, 64)
    carry = 0
    for column in range(64):
        carry = picture[:, column] = (carry + picture[:, column]) / 2
    return picture


def test_a_table_has_the_values_that_the_source_computes(camera):
    question = {"tile": "1,1", "symbol": "picture", "down": 0, "across": 1}
    cells = numpy.array(camera.ask("table", **question, scope="grid")["cells"], "float32")
    expected = camera_picture()[:32, 16:32]
    assert numpy.isnan(expected).sum() == 8 * 8
    numpy.testing.assert_allclose(cells, expected, atol=1e-5)


def test_the_whole_grid_is_shown_at_the_time_of_the_step(camera):
    question = {"tile": "3,2", "symbol": "picture", "scope": "tiles"}
    bad = [
        tile
        for tile, code in enumerate(cells_of(camera.ask("heat", **question)))
        if code == NON_FINITE
    ]
    assert bad == [2 * 8 + x for x in range(3, 8)]
    assert cells_of(camera.ask("heat", **question, step=0)) == [FIRST_SHADE] * 48


def test_a_function_has_its_callers_callees_and_globals(camera):
    ids = {function: own for (function, _), (own, *_) in camera.function_ids().items()}

    def rows(function, relation):
        return camera.ask("relations", kernel=0, id=ids[function])[relation]["rows"]

    def names(function, relation):
        return [row["name"] for row in rows(function, relation)]

    assert names("sense", "callers") == ["capture"] and "sense" in names("capture", "callees")
    first = line_of(CAMERA, "void capture")
    assert first <= rows("sense", "callers")[0]["home"]["line"] <= first + 3
    assert (names("capture", "reads"), names("capture", "writes")) == ([], ["picture"])


def test_the_kernels_own_functions_are_listed_first(camera):
    names = [row["name"] for row in camera.ask("functions", kernel=0, page=0)["rows"]]
    assert sorted(names[:6]) == ["blur", "capture", "main", "publish", "sense", "stretch"]


def test_search_finds_inlined_functions_variables_and_files(camera):
    def found(text):
        names = camera.ask("names", kernel=0, part=text)["names"]
        return [(each["kind"], each["name"]) for each in names]

    assert found("STRET") == [("function", "stretch")]
    assert found("pictu") == [("variable", "picture")]
    assert [kind for kind, _ in found("camera")] == ["file"] and found("nothing like it") == []


def test_each_printed_value_leads_to_the_line_that_made_it(work):
    source = """volatile int seed = 3;
int m[2][2], n; long long wide;
int main(void) {
  m[1][0] = seed * 7;  // element
  n = seed - 2;  // number
  wide = (long long)seed << 32;
  LIMN_PRINT_TENSOR(limn_tile_output(), " m: ", &m[0][0], 2, 2);
  LIMN_PRINTF(limn_tile_output(), "1 {:x} {}", wide, n);
  return 0;
}"""
    record(work, source, rest='flags = ["-O0"]')
    with viewing(work, "out") as viewer:
        values = [
            [(part["value"], part["text"]) for part in row["parts"] if "value" in part]
            for row in viewer.ask("prints", page=0)["rows"]
        ]
        assert values[0] == [(0, "0"), (1, "0"), (2, "21"), (3, "0")]
        assert [int(text, 0) for _, text in values[1]] == [3 << 32, 1]
        for index, value, mark in ((0, 2, "// element"), (1, 1, "// number")):
            last = viewer.ask("origin", print=index, value=value)["hops"][-1]
            assert last["frames"][0]["line"] == line_of(source, mark)
        assert (
            "a part of the 8 bytes" in viewer.ask("origin", print=1, value=0)["hops"][0]["caveat"]
        )


def test_a_printed_vectors_components_lead_to_their_lines_past_a_string(work):
    source = """volatile int seed = 3;
int __attribute__((vector_size(8))) pair;
int main(void) {
  ((volatile int*)&pair)[0] = seed * 7;
  ((volatile int*)&pair)[1] = seed - 2;  // second
  LIMN_PRINTF(limn_tile_output(), "{} {:3}", "at 21", pair);
  return 0;
}"""
    record(work, source, rest='flags = ["-O0"]')
    with viewing(work, "out") as viewer:
        [row] = viewer.ask("prints", page=0)["rows"]
        assert [(part.get("value"), part["text"]) for part in row["parts"]] == [
            (None, "at 21 ["),
            (1, " 21"),
            (None, ", "),
            (2, "  1"),
            (None, "]"),
        ]
        last = viewer.ask("origin", print=0, value=2)["hops"][-1]
        assert last["frames"][0]["line"] == line_of(source, "// second")


def test_tiles_with_other_shapes_have_their_means_and_are_named_in_a_table(work):
    kernels = (
        f'[[kernel]]\nsource = "k.c"\nrect = [{n}, 0, 1, 1]\nset = {{ N = {2 + 2 * n} }}\n'
        for n in (0, 1)
    )
    source = "int v[N] = {8};\nint main(void) { return v[1]; }"
    work.write({"k.c": source, "k.toml": "[grid]\nwidth = 2\nheight = 1\n" + "".join(kernels)})
    work.limn("build", "k.toml", "-o", "out")
    with viewing(work, "out") as viewer:
        question = {"tile": "0,0", "symbol": "v"}
        assert viewer.ask("heat", **question, scope="tiles")["numbers"] == [4, 2]
        assert viewer.ask("table", **question, scope="grid", down=0, across=0)["has_other_types"]


def test_a_deadlock_shows_who_waits_for_whom(work):
    build(work, RING, 3, 1)
    run(work)
    east, west = 2, 4
    with viewing(work, "out") as viewer:
        [cause] = viewer.ask("overview")["report"]["causes"]
        assert list(base64.b64decode(viewer.ask("waits")["directions"])) == [east, west, west]
    pairs = [(wait["tile"], wait["for"]) for wait in cause["waits"]]
    assert (pairs, cause["behind"]) == ([([0, 0], [1, 0]), ([1, 0], [0, 0])], 1)


def test_a_build_that_has_not_run_has_its_code_and_says_what_it_lacks(work):
    build(work, "int seed = 7;\nint main(void) { return seed - 7; }", options=["--dump-ir"])
    with viewing(work, "out") as viewer:
        assert "limn run" in viewer.refusal("grid", by="state")
        assert "limn run" in viewer.refusal("prints", page=0)
        table = viewer.ask("table", tile="0,0", symbol="seed", scope="tile", down=0, across=0)
        assert table["cells"] == [["7"]]
        last = len(viewer.ask("kernel", kernel=0)["passes"]) - 1
        assert "main" in "".join(viewer.ask("ir", kernel=0, page=0, **{"pass": last})["lines"])


def test_a_damaged_trace_costs_only_the_panes_that_need_it(work):
    record(work, 'int main(void) { LIMN_PRINT(limn_tile_output(), " n: ", 5); return 0; }')
    (work / "out/trace.limntrace").write_bytes(b"not a trace")
    with viewing(work, "out") as viewer:
        assert "trace.limntrace" in viewer.ask("overview")["why_no_trace"]["file"]
        assert [text_of(row) for row in viewer.ask("prints", page=0)["rows"]] == ["5"]


def test_an_imported_log_without_a_program_shows_its_own_instructions(work):
    texts = ["li a0, 1", "addi a0, a0, 1"]
    import_records(work, [{"addr": hex(0x100 + 4 * n), "asm": t} for n, t in enumerate(texts * 3)])
    with viewing(work, "out") as viewer:
        assert viewer.ask("tile", tile="0,0")["trace"]["rows"] == 6
        rows = viewer.ask("code", kernel=0, layout="plain", page=0)["rows"]
    assert [row["asm"] for row in rows if row["kind"] == "instruction"] == texts * 3
