"""Arrays into and out of a run, and how a run's outcome shows."""
import numpy as np
import pytest

import limn
from package import layout, refusal
from tiles import EXAMPLES, get
from workspace import Workspace

DOUBLING = """float given[3][300], result[3][300];
int count = 7; unsigned char small; _Bool flag;
const int fixed[2] = {1, 2};
int main(void) {
  for (int i = 0; i < 900; ++i) result[i / 300][i % 300] = 2 * given[i / 300][i % 300] + count;
  return 0;
}
"""
VALUES = np.random.default_rng(0).integers(-99, 99, (2, 3, 3, 300)).astype(np.float32)


@pytest.fixture(scope="module")
def doubling(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("doubling"))
    path = layout(work, DOUBLING, 3, 2)
    return lambda **options: limn.run(path, work / "out", **options)


@pytest.mark.parametrize(
    "order, arrange",
    [
        (None, lambda a: a),
        ("y*n0,x*n1", lambda a: a.transpose(0, 2, 1, 3).reshape(6, 900)),
        ("y,x,n1,n0", lambda a: a.transpose(0, 1, 3, 2)),
        ("n1,n0,x,y", lambda a: a.transpose()),
    ],
)
def test_arrays_go_in_and_come_out_in_any_order_of_axes(doubling, order, arrange):
    run = doubling(inputs={"given": limn.Input(arrange(VALUES), order=order)})
    assert np.array_equal(run.memory("result"), 2 * VALUES + 7)
    result = run.memory("result", order=order)
    assert result.dtype == np.float32 and result.flags.writeable
    assert np.array_equal(result, arrange(2 * VALUES + 7))


def test_views_other_byte_orders_and_parts_of_the_grid_go_in(doubling):
    for values in (VALUES[:, :, ::-1], VALUES.astype(">f4"), np.asfortranarray(VALUES)):
        assert np.array_equal(doubling(inputs={"given": values}).memory("given"), values)
    run = doubling(inputs={"given": limn.Input(VALUES[:, 1:], tile=(range(1, 3), range(2)))})
    assert not run.memory("given", tile=(0, 1)).any()
    assert np.array_equal(run.memory("given", tile="2,1"), VALUES[1, 2])


@pytest.mark.filterwarnings("ignore:.*starts without")
def test_a_number_fills_a_variable_if_it_fits(doubling):
    run = doubling(inputs={"given": 0.1, "count": -3, "small": 255.0, "flag": True})
    assert (run.memory("given") == np.float32(0.1)).all()
    assert [run.memory(name, tile=(1, 1)) for name in ("count", "small", "flag")] == [-3, 255, True]
    unfit = [("count", 2**31), ("count", 0.5), ("count", np.nan), ("small", -1), ("given", 1e39)]
    for name, number in [*unfit, ("flag", 2)]:
        with refusal("array_does_not_fit", f"does not fit {name}"):
            doubling(inputs={name: number})


def test_only_a_directory_that_is_run_in_place_keeps_an_earlier_calls_inputs(work):
    path = layout(work, DOUBLING)
    first = limn.run(path, work / "out", inputs={"count": 1})
    assert limn.run(first, inputs={"given": 4}).memory("result").max() == 9
    assert limn.run(first, work / "copy").memory("result").max() == 1
    assert limn.run(work / "out", inputs={"given": 1}).memory("result").max() == 3
    assert limn.open(work / "out").memory("result").max() == 3
    with pytest.warns(limn.LimnWarning, match="without the values that were set for count, given"):
        assert limn.run(path, work / "out").memory("result").max() == 7
    assert first.memory("result").max() == 1


def test_a_wrong_input_is_named_and_the_earlier_results_stay(work):
    path = layout(work, DOUBLING, 3, 2)
    limn.run(path, work / "out", inputs={"given": VALUES})
    for inputs, code, part in [
        ({"given": VALUES.astype(np.float64)}, "array_does_not_fit", ".astype('float32')"),
        ({"given": VALUES[0]}, "array_does_not_fit", "is float32 (2, 3, 3, 300)"),
        ({"count": 1, "gven": VALUES}, "no_such_symbol", "symbols()"),
        ({"fixed": 1}, "bad_input", "is a constant"),
        ({"given": np.ma.masked_less(VALUES, 0)}, "wrong_usage", "masked"),
        ({"given": "text"}, "wrong_usage", "not numbers"),
    ]:
        with refusal(code, part):
            limn.run(path, work / "out", inputs=inputs)
    assert np.array_equal(get(work, "result"), 2 * VALUES + 7)


def test_values_that_were_set_outlast_a_refused_run_that_would_have_dropped_them(work):
    path = layout(work, DOUBLING)
    limn.build(path, work / "out").set_memory("count", 3)
    with refusal("array_does_not_fit"):
        limn.run(path, work / "out", flags="-O1", inputs={"given": VALUES})
    with pytest.warns(limn.LimnWarning, match="these are the initial values"):
        assert limn.open(work / "out").memory("count") == 3


def test_a_rectangle_keeps_its_axes_and_a_slip_in_a_name_or_a_moment_warns(work):
    path = layout(work, DOUBLING)
    for _ in ("built", "reused"):
        with pytest.warns(limn.LimnWarning, match="coun: neither the layout nor any source"):
            run = limn.run(path, work / "out", parameters={"coun": 1})
    assert run.memory("given", tile=(range(1), 0)).shape == (1, 1, 3, 300)
    run.set_memory("count", 1)
    with pytest.warns(limn.LimnWarning, match="what was set since"):
        assert run.memory("count") == 7


def test_a_build_takes_values_and_then_runs(work):
    built = limn.build(layout(work, DOUBLING.replace("7", "SEVEN")), parameters={"SEVEN": 8})
    assert not built.ok and not built.has_report and "without results" in repr(built)
    with refusal("not_run_yet", "limn.run()"):
        built.check()
    built.set_memory("given", VALUES[0, 0], tile=(0, 0))
    assert np.array_equal(built.memory("given", initial=True)[0, 0], VALUES[0, 0])
    assert np.array_equal(limn.run(built).memory("result")[0, 0], 2 * VALUES[0, 0] + 8)


TYPES = """struct Cell { char tag; double heat; short pair[2]; } cells[2];
__bf16 brain[2]; _Complex float wave; union { int a; char b; } either;
int main(void) { cells[1].heat *= 2; cells[0].pair[1] = -5; either.a = 0x01020304; return 0; }
"""


def test_structures_bfloats_and_complex_numbers_keep_their_values(work):
    cells = np.zeros((1, 1, 2), [("tag", "u1"), ("heat", "f8"), ("pair", "i2", (2,))])
    cells["heat"] = [1.5, 2.5]
    wave = np.full((1, 1), 1 - 2j, np.complex64)
    run = limn.run(layout(work, TYPES), inputs={"cells": cells, "brain": 1.001, "wave": wave})
    found = run.memory("cells", tile=(0, 0))
    assert (found["heat"].tolist(), found["pair"].tolist()) == ([1.5, 5], [[0, -5], [0, 0]])
    assert run.memory("brain").tolist() == [[[1, 1]]] and run.memory("wave") == wave
    assert run.memory("either").tobytes() == bytes([4, 3, 2, 1])


def test_a_large_array_is_whole_and_a_damaged_image_gives_none(work):
    source = "int big[5 << 18]; int main(void) { big[1] = -1; return 0; }"
    values = np.arange(20 << 18, dtype=np.int32).reshape(1, 4, -1)
    run = limn.run(layout(work, source, 4, grid='memory = "6 MiB"'), inputs={"big": values})
    values[:, :, 1] = -1
    assert np.array_equal(run.memory("big"), values)
    with open(f"{run.path}/final.image", "r+b") as image:
        image.seek(-5000, 2)
        image.write(b"damage")
    with limn.open(run) as damaged, refusal("damaged_results", "final.image"):
        damaged.memory("big")


def test_tiles_that_lack_a_symbol_warn_or_are_masked(work):
    work.write({"with.c": "int n = 4; int main(void) {}", "without.c": "int main(void) {}"})
    kernels = [("with.c", 0), ("without.c", 1), ("with.c", 2)]
    text = "".join(f'[[kernel]]\nsource = "{k}"\nrect = [{x}, 0, 1, 1]\n' for k, x in kernels)
    work.write({"gap.toml": "[grid]\nwidth = 3\nheight = 1\n" + text})
    run = limn.run(work / "gap.toml")
    with pytest.warns(limn.LimnWarning, match=r"n is not on tile \(1,0\)") as caught:
        assert run.memory("n").tolist() == [[4, 0, 4]]
    assert caught[0].filename == __file__
    assert run.memory("n", masked=True).tolist() == [[4, None, 4]]
    assert [(each.name, each.rects) for each in run.symbols()] == [
        ("n", [(0, 0, 1, 1), (2, 0, 1, 1)])
    ]


def test_a_failed_run_has_its_report_and_its_memory_warns(work):
    source = "int n;\nint main(void) {\n  n = limn_receive_u32(1 + 2 * limn_tile_x());\n}"
    run = limn.run(layout(work, source, 2))
    assert (run.ok, run.report.ending, run.width, run.height) == (False, "deadlock", 2, 1)
    assert {(wait.tile, wait.for_) for wait in run.report.waits} == {
        ((0, 0), (1, 0)),
        ((1, 0), (0, 0)),
    }
    assert [frame.line for frame in run.report.groups[0].frames if frame.function == "main"] == [3]
    with refusal("run_failed", "deadlock", "k.c:3"):
        run.check()
    with pytest.warns(limn.LimnWarning, match="deadlock"):
        run.memory("n")


def test_a_compilers_error_is_in_the_exception_and_its_warning_is_one(work):
    with refusal("cannot_compile", "k.c:1:25", "undeclared identifier 'oops'"):
        limn.run(layout(work, "int main(void) { return oops; }"))
    with pytest.warns(limn.LimnWarning, match="look here"):
        assert limn.run(layout(work, "#warning look here\nint main(void) {}")).ok


def test_jupyter_gets_the_outcome_with_the_users_text_as_text(work):
    source = 'int main(void) { LIMN_DEVICE_ASSERT(limn_tile_output(), 2 < 1, "<img>\\033[2J"); }'
    run = limn.run(layout(work, source))
    page = run._repr_html_()
    assert "1 faulted" in page and "&lt;img&gt;" in page and "<img>" not in page
    assert "\033" not in page + repr(run)


def test_the_checks_and_the_search_for_races_have_their_options():
    mixer = EXAMPLES / "mixer.toml"
    assert "past the end of `samples`" in limn.run(mixer, threads=1).report.groups[0].reason
    raced = limn.run(mixer, checks=False, races=8)
    assert not raced.ok and raced.report.race.this_run.frames[0].function == "on_gain"
    assert limn.run(mixer, checks=False, jitter=0).report.jitter == 0
    camera = limn.run(EXAMPLES / "camera.toml", stop_on_nan=True)
    assert "makes an infinity" in camera.report.groups[0].reason
