"""`limn launch` on Triton's own IR. Under the sanitizers, these are the engine's tests."""
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_allclose

from launches import EXAMPLES, launch, printed
from workspace import line_of

SOFTMAX = (EXAMPLES / "softmax.ttir").read_text()
MIXTURE = (Path(__file__).parent / "mixture.ttir").read_text()
X = numpy.random.default_rng(0).standard_normal((16, 16), "f4")
N = numpy.arange(16, dtype="i4") * 7 % 11


def test_softmax_prints_and_saves_what_numpy_computes(work):
    x = X[:4, :10]
    done = launch(work, SOFTMAX, "--grid=4", x, "zeros:4x10", 10, "--save=out=out.npy")
    powers = numpy.exp(x - x.max(1, keepdims=True))
    assert_allclose(printed(done, "total"), powers.sum(1), rtol=1e-6)
    assert_allclose(numpy.load(work / "out.npy"), powers / powers.sum(1, keepdims=True), rtol=1e-6)
    assert [each["program"] for each in done.records] == [0, 1, 2, 3]


def test_a_mixture_of_ops_gives_what_numpy_computes(work):
    saves = ["--save=out=out.npy", "--save=counts=counts.npy"]
    launch(work, MIXTURE, "--grid=3", X / 8, N, 2, "zeros:16", "zeros:17", *saves)
    matrix = X / 8
    for _ in range(2):
        halves = matrix.astype("f2").astype("f4")
        matrix = matrix + halves @ halves.T * 0.5
    best = matrix.argmax(1).cumsum()[N // 2]
    assert_allclose(numpy.load(work / "out.npy"), numpy.tanh(best / 64), rtol=1e-6)
    assert (
        numpy.load(work / "counts.npy").tolist() == (3 * numpy.bincount(N, minlength=17)).tolist()
    )


def test_an_access_outside_an_array_is_reported_after_the_prints(work):
    done = launch(work, SOFTMAX, "--grid=4", "zeros:3x10", "zeros:40", 10, succeeds=False)
    where = f"k.mlir:{line_of(SOFTMAX, 'tt.load')}: softmax, program 3, lane [0]"
    assert f"{where}: reads element 30 of argument 0 (x), which has 30 as (3, 10)" in done.stderr
    assert [each["kind"] for each in done.records] == ["value"] * 3 + ["error"]


def test_a_nan_is_traced_after_programs_have_run_side_by_side(work):
    x = numpy.zeros((2000, 16), "f4")
    x[1500, 3] = numpy.inf
    numpy.save(work / "x.npy", x)
    work.write({"k.ttir": SOFTMAX})
    done = work.run(*"limn launch k.ttir --grid 2000 x.npy zeros:32000 16".split())
    assert done.returncode == 0 and "program 1500, lane [0]: stores a NaN" in done.stderr
    assert f"k.ttir:{line_of(SOFTMAX, 'arith.subf')}: this line made it" in done.stderr


def test_a_lock_that_is_never_released_passes_the_time_limit_in_its_loop(work):
    held = numpy.ones(17, "i4")
    done = launch(work, MIXTURE, X, N, 0, "zeros:16", held, "--time-limit=0.2", succeeds=False)
    line = int(done.records[-1]["message"].split(":")[1])
    assert "passed the time limit of 0.2 s" in done.stderr
    assert 0 <= line - line_of(MIXTURE, "scf.while") < 8


def test_an_attribute_from_a_later_triton_is_named_and_passed_over(work):
    source = SOFTMAX.replace(
        "math.exp %powers_9", "math.exp %powers_9 {tt.new = #tt.new<[1, {a}]>}"
    )
    done = launch(work, source, "zeros:16", "zeros:16", 16)
    assert printed(done, "total") == [16] and "does not know the attribute tt.new" in done.stderr


@pytest.mark.parametrize(
    "old, new, problem",
    [
        ("math.exp", "tt.new", "Limn cannot run the op 'tt.new'"),
        ("math.exp %powers_9 :", "arith.truncf %powers_9 upward : f32 to", "an unknown rounding"),
        ("math.exp %powers_9", "math.exp %none", "%none is not defined"),
        ("arith.addi %at_1, %i", "arith.addi %at_1, %at", "its operands do not fit"),
        ("start = 0 : i32} : tensor<16x", "start = 0 : i32} : tensor<99999999999x", "the type"),
    ],
)
def test_ir_that_cannot_run_is_refused_at_its_line(work, old, new, problem):
    work.write({"k.ttir": SOFTMAX.replace(old, new)})
    refusal = work.refusal("limn", "launch", "k.ttir")
    assert f"k.ttir:{line_of(SOFTMAX, old)}: " in refusal and problem in refusal
