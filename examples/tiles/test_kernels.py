"""Checks the heat and systolic kernels against NumPy, as your own tests would, with pytest."""
from pathlib import Path

import numpy as np
import pytest

import limn

HERE = Path(__file__).parent
STEPS = 10  # As heat.toml sets it.

# The tiles' blocks side by side, as one matrix.
WHOLE = "y*n0,x*n1"


def diffuse(plate, rate, steps):
    for _ in range(steps):
        framed = np.pad(plate, 1)
        around = framed[:-2, 1:-1] + framed[2:, 1:-1] + framed[1:-1, :-2] + framed[1:-1, 2:]
        plate = plate + rate * (around - 4 * plate)
    return plate


@pytest.mark.parametrize("n, rate", [(1, 0.2), (5, 0.1), (16, 0.2), (40, 0.25)])
def test_heat_spreads_as_in_numpy(n, rate):
    plate = np.random.default_rng(n).random((4 * n, 4 * n), np.float32)
    inputs = {"field": limn.Input(plate, order=WHOLE), "rate": rate, "hot_spot": 50}

    run = limn.run(HERE / "heat.toml", parameters={"N": n}, inputs=inputs).check()

    start = plate.astype(np.float64)
    start[2 * n, 2 * n] += 50
    expected = diffuse(start, rate, STEPS)
    np.testing.assert_allclose(run.memory("field", order=WHOLE), expected, rtol=1e-5)
    [printed] = run.prints("at the hot spot")
    assert printed.tile == (2, 2)
    assert printed.value == pytest.approx(expected[2 * n, 2 * n], rel=1e-5)


@pytest.mark.parametrize("block, k", [(1, 1), (3, 7), (8, 32), (16, 100)])
def test_the_systolic_array_multiplies_as_numpy_does(block, k):
    random = np.random.default_rng(k)
    a = random.standard_normal((4 * block, k), np.float32)
    b = random.standard_normal((k, 4 * block), np.float32)
    inputs = {"a": limn.Input(a, order=WHOLE), "b": limn.Input(b, order=WHOLE)}

    run = limn.run(HERE / "systolic.toml", parameters={"BLOCK": block, "K": k}, inputs=inputs)

    assert run.ok, run.report
    np.testing.assert_allclose(run.memory("c", order=WHOLE), a.astype(np.float64) @ b, atol=1e-4)


def test_a_nan_in_the_input_is_found_where_it_spreads():
    a = np.ones((32, 32), np.float32)
    a[9, 4] = np.nan

    run = limn.run(HERE / "systolic.toml", inputs={"a": limn.Input(a, order=WHOLE), "b": 1})

    assert np.isnan(run.memory("c", order=WHOLE)).any(axis=1).nonzero()[0].tolist() == [9]
    assert run.first_printed_nan().record.tile == (1, 2)
