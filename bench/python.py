"""Measures the Python package beside NumPy and the commands.

The exit code is 1 if a target is missed.
"""
import argparse
import importlib.util
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy
from layouts import EXAMPLES
from measure import measure, output_of
from table import SPEED_HEADINGS, Row, duration, print_table, ratio_row
from workloads import CEPH, PYTHON

import limn

LARGE_LAYOUT = """
[grid]
width = 16
height = 16
memory = "2 MiB"
[[kernel]]
source = "large.c"
"""
LARGE_KERNEL = "float field[512][512];\nint main(void) { return 0; }\n"

# The peak memory of the package and of its server, after an export.
EXPORT = """
import limn, pathlib, re, sys
limn.open(sys.argv[1]).to_parquet(sys.argv[2])
children = pathlib.Path("/proc/thread-self/children").read_text().split()
statuses = [pathlib.Path(f"/proc/{each}/status").read_text() for each in ["self", *children]]
print(sum(int(re.search(r"VmHWM:\\s*(\\d+)", each)[1]) for each in statuses))
"""

Work = Callable[[], object]


def nanoseconds(work: Work) -> float:
    start = time.perf_counter_ns()
    result = work()
    elapsed = time.perf_counter_ns() - start
    del result
    return elapsed


def race(rounds: int, *works: Work, before: Work = lambda: None) -> list[float]:
    """Returns each work's median time. They take turns, after a round that warms the caches."""
    times = []
    for _ in range(rounds + 1):
        before()
        times.append([nanoseconds(work) for work in works])
    return [statistics.median(column) for column in zip(*times[1:])]


def small_questions() -> Iterator[Row]:
    run = limn.run(EXAMPLES / "heat.toml", trace=True)
    symbolizer = limn.Symbolizer(PYTHON.path)
    address = PYTHON.addresses(1, 0)
    questions: dict[str, Work] = {
        "A tile's array of 1 KB": lambda: run.memory("field", tile=(2, 3)),
        "A state, with its stack and locals, asked again": lambda: run.state((2, 3), step=5000),
        "An address in an open binary": lambda: symbolizer.symbolize(address)[0],
    }
    for title, question in questions.items():
        [ours] = race(1000, question)
        yield Row([title, duration(ours), "", duration(ours), "1 ms"], ours < 1e6)


def large_arrays(folder: Path, rounds: int) -> Iterator[Row]:
    (folder / "large.c").write_text(LARGE_KERNEL)
    (folder / "large.toml").write_text(LARGE_LAYOUT)
    array = numpy.random.default_rng(0).random((16, 16, 512, 512), numpy.float32)
    saved, output = folder / "array.npy", folder / "large"
    numpy.save(saved, array)

    def load() -> object:
        return numpy.load(saved)

    limn.run(folder / "large.toml", output, inputs={"field": array}).close()
    os.sync()
    for title, order in (("", None), (", as one matrix", "y*n0,x*n1")):
        ours, theirs = race(rounds, lambda: limn.open(output).memory("field", order=order), load)
        yield ratio_row(f"256 MB out of a run{title}", ours, "`np.load`", theirs, 0.5)

    def start_again() -> None:
        shutil.rmtree(output)
        (folder / "copy.npy").unlink(missing_ok=True)
        limn.build(folder / "large.toml", output).close()

    ours, theirs, saving = race(
        rounds,
        lambda: limn.open(output).set_memory("field", array),
        load,
        lambda: numpy.save(folder / "copy.npy", array),
        before=start_again,
    )
    yield ratio_row("256 MB into a build", ours, "`np.load`", theirs, 0.5)
    yield ratio_row("The same", ours, "`np.save`", saving, None)


def addresses(folder: Path, program: str, rounds: int) -> Iterator[Row]:
    for workload in (PYTHON, CEPH):
        texts, path = workload.addresses(100_000, 0), workload.path
        numbers = [int(each, 16) for each in texts]
        (folder / "addresses").write_text("\n".join(texts))
        ours, objects, theirs = race(
            rounds,
            lambda: limn.symbolize(path, numbers),
            lambda: list(limn.symbolize(path, numbers)),
            lambda: measure([program, "symbolize", path], folder / "addresses"),
        )
        title = f"100,000 addresses, {workload.name}"
        yield ratio_row(title, ours, "`limn symbolize`", theirs, 1 / 1.5)
        yield ratio_row("The same, with all objects made", objects, "the same", theirs, None)


def parquet(folder: Path, rounds: int) -> Iterator[Row]:
    if importlib.util.find_spec("pyarrow") is None:
        yield Row(["Parquet", "", "", "this Python has no pyarrow", ""], False)
        return
    field = numpy.random.default_rng(0).random((4, 4, 16, 16), numpy.float32)
    peaks = []
    for steps in (100, 1000):
        run = limn.run(
            EXAMPLES / "heat.toml",
            parameters={"STEPS": steps},
            inputs={"field": field},
            trace=True,
            time_limit=0,
        )
        package = str(Path(limn.__file__).parents[1])
        settings = [f"PYTHONPATH={package}", f"LIMN_PROGRAM={os.environ['LIMN_PROGRAM']}"]
        words = ["env", *settings, sys.executable, "-Bc", EXPORT, run.path, str(folder / "tables")]
        peaks.append(int(output_of(words)) * 1024 / 1e6)
    [ours] = race(rounds // 2, lambda: run.to_parquet(folder / "tables"))
    count = run.report.instructions
    speed = count / ours * 1e3
    title = f"Parquet of {count / 1e6:.0f} million steps"
    cells = [title, duration(ours), "", f"{speed:.1f} million steps a second", "5 million"]
    yield Row(cells, speed >= 5)
    growth = peaks[1] / peaks[0]
    cells = ["Its memory", f"{peaks[1]:.0f} MB", f"a tenth of the steps: {peaks[0]:.0f} MB"]
    yield Row([*cells, f"{growth:.2f} times", "1.25 times"], growth <= 1.25)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="The release build's folder")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", choices=["small", "arrays", "addresses", "parquet"])
    arguments = parser.parse_args()
    program = os.environ["LIMN_PROGRAM"] = str(arguments.build.resolve() / "bin/limn")
    os.environ["DEBUGINFOD_URLS"] = ""
    with tempfile.TemporaryDirectory() as name:
        parts = {
            "small": small_questions(),
            "arrays": large_arrays(Path(name), arguments.rounds),
            "addresses": addresses(Path(name), program, arguments.rounds),
            "parquet": parquet(Path(name), arguments.rounds),
        }
        chosen = [rows for key, rows in parts.items() if arguments.only in (None, key)]
        return 0 if print_table(SPEED_HEADINGS, (row for rows in chosen for row in rows)) else 1


if __name__ == "__main__":
    sys.exit(main())
