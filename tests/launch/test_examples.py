"""The examples print and save what NumPy computes."""
import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from launches import EXAMPLES, launch, printed

pytestmark = pytest.mark.release_only

both_ways = pytest.mark.parametrize("options", [[], ["--no-split"]])


def randoms(*shape):
    return numpy.random.default_rng(shape).standard_normal(shape, numpy.float32)


@both_ways
def test_the_sum_of_two_vectors(work, options):
    x, y = randoms(2, 20)
    words = ["--grid=3", x, y, "zeros:20", 20, "--save=sum=sum.npy", *options]
    done = launch(work, EXAMPLES / "add.mlir", *words)
    assert_array_equal(printed(done, "sum").astype("float32").ravel(), [*(x + y), 0, 0, 0, 0])
    assert_array_equal(numpy.load(work / "sum.npy"), x + y)


@both_ways
def test_softmax(work, options):
    x = randoms(4, 10)
    words = ["--grid=4", x, "zeros:4x10", 10, "--save=1=out.npy", *options]
    done = launch(work, EXAMPLES / "softmax.mlir", *words)
    shares = numpy.exp(x) / numpy.exp(x).sum(axis=1, keepdims=True)
    assert_allclose(printed(done, "largest"), x.max(axis=1), 1e-6)
    assert_allclose(printed(done, "softmax")[:, :10], shares, 1e-5)
    assert_allclose(numpy.load(work / "out.npy"), shares, 1e-5)


@both_ways
def test_a_tiled_product(work, options):
    a, b = randoms(8, 16), randoms(16, 12)
    words = ["--grid=2x3", a, b, "zeros:8x12", 16, 12, "--save=c=c.npy", *options]
    done = launch(work, EXAMPLES / "matmul.mlir", *words)
    c = numpy.maximum(a @ b, 0)
    tiles = [(slice(x, x + 4), slice(y, y + 4)) for y in (0, 4, 8) for x in (0, 4)]
    steps = [(rows, columns, k) for rows, columns in tiles for k in (4, 8, 12, 16)]
    assert_allclose(printed(done, "a"), [a[rows, k - 4 : k] for rows, _, k in steps], 1e-6)
    so_far = [a[rows, :k] @ b[:k, columns] for rows, columns, k in steps]
    assert_allclose(printed(done, "so far"), so_far, atol=1e-5)
    assert_allclose(printed(done, "c"), [c[tile] for tile in tiles], atol=1e-5)
    assert_allclose(numpy.load(work / "c.npy"), c, atol=1e-5)
    cores = {(each["prefix"], each["core_type"]) for each in done.records}
    expected = {" a: ": "cube", " so far: ": "cube", " c: ": "vector"}
    assert cores == {(prefix, "mixed" if options else core) for prefix, core in expected.items()}
