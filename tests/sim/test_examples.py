"""The examples give what NumPy gives."""
import numpy
import pytest

from tiles import EXAMPLES, contents, get, put, run

RANDOM = numpy.random.default_rng(6)
PLATE = "y*n0,x*n1"


def heat_on_the_host(plate, steps):
    plate = plate.astype(float)
    plate[len(plate) // 2, len(plate) // 2] += 100
    for _ in range(steps):
        framed = numpy.pad(plate, 1)
        around = framed[:-2, 1:-1] + framed[2:, 1:-1] + framed[1:-1, :-2] + framed[1:-1, 2:]
        plate += 0.2 * (around - 4 * plate)
    return plate


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_heat_stencil_matches_the_host(work, level):
    work.limn("build", EXAMPLES / "heat.toml", "-o", "out", f"--flag={level}")
    plate = RANDOM.random((64, 64), numpy.float32)
    put(work, "field", plate, "--order", PLATE)
    [printed] = run(work).prints
    expected = heat_on_the_host(plate, 10)
    assert numpy.allclose(get(work, "field", "--order", PLATE), expected, rtol=1e-5)
    assert (printed["tile"], printed["value"]) == ([2, 2], pytest.approx(expected[32, 32], 1e-5))


def test_the_systolic_product_matches_the_host(work):
    work.limn("build", EXAMPLES / "systolic.toml", "-o", "out", "--set", "K=20")
    a = RANDOM.random((32, 20), numpy.float32)
    b = RANDOM.random((20, 32), numpy.float32)
    put(work, "a", a, "--order", PLATE)
    put(work, "b", b, "--order", PLATE)
    assert run(work).report["warnings"] == []
    assert numpy.allclose(get(work, "c", "--order", PLATE), a @ b, rtol=1e-5)


def test_building_and_running_again_gives_the_same_bytes(work):
    first, second = (work.run("limn", "run", EXAMPLES / "heat.toml", "-o", name) for name in "ab")
    assert first.stdout == second.stdout and first.stdout.startswith("tile (2,2)\n  heat.c:")
    assert contents(work / "a") == contents(work / "b")
