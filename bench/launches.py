"""Measures how long `limn launch` takes from a kernel's IR to its output.

The exit code is 1 if a target is missed.
"""
import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import race
from table import Row, print_table

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "triton"
ARGUMENTS = {
    "add.mlir": "--grid=3 zeros:20 zeros:20 zeros:20 20",
    "softmax.mlir": "--grid=4 zeros:4x10 zeros:4x10 10",
    "matmul.mlir": "--grid=2x3 zeros:8x16 zeros:16x12 zeros:8x12 16 12",
}


def launches(limn: str, rounds: int) -> Iterator[Row]:
    for name, words in ARGUMENTS.items():
        [cost] = race([[limn, "launch", str(EXAMPLES / name), "--print", *words.split()]], rounds)
        yield Row([f"`{name}`", str(cost), "500 ms"], cost.seconds < 0.5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    rows = launches(str(arguments.build.resolve() / "bin" / "limn"), arguments.rounds)
    return 0 if print_table(["Kernel", "Time, memory", "Target"], rows) else 1


if __name__ == "__main__":
    sys.exit(main())
