"""Measures `limn triton` beside Triton's interpreter, on the kernels of triton_cases.py.

The exit code is 1 if a target is missed.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from table import Row, duration, print_table

FOLDER = Path(__file__).resolve().parent
HEADINGS = ["Kernel", "Interpreter", "All checks (50×)", "No checks (150×)", "First call (1 s)"]


def times_of(words: list[str], rounds: int, **settings: str) -> dict[str, list[float]]:
    """Returns the nanoseconds of each kernel's calls, in a process with an empty cache."""
    path = f"{FOLDER.parent}/build/triton/bin{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as cache:
        env = {**os.environ, "PATH": path, "TRITON_CACHE_DIR": cache, **settings}
        command = [*words, str(FOLDER / "triton_cases.py"), str(rounds)]
        return dict(json.loads(subprocess.check_output(command, env=env)))


def rows(limn: str, rounds: int) -> Iterator[Row]:
    interpreted = times_of(["python3"], 1, TRITON_INTERPRET="1")
    checked = times_of([limn, "triton"], rounds + 1, LIMN_CHECKS="all")
    unchecked = times_of([limn, "triton"], rounds + 1, LIMN_CHECKS="none")
    for name, [theirs] in interpreted.items():
        ours = [sorted(times[name][1:])[rounds // 2] for times in (checked, unchecked)]
        results = [f"{duration(each)}, {theirs / each:.0f}×" for each in ours]
        first = checked[name][0]
        is_met = theirs >= 50 * ours[0] and theirs >= 150 * ours[1] and first < 1e9
        yield Row([name, duration(theirs), *results, duration(first)], is_met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if not (FOLDER.parent / "build/triton").exists():
        sys.exit("Triton comes from conda-forge, and there is no micromamba.")
    limn = str(arguments.build.resolve() / "bin" / "limn")
    return 0 if print_table(HEADINGS, rows(limn, arguments.rounds)) else 1


if __name__ == "__main__":
    sys.exit(main())
