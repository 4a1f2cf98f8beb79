"""Measures capturing and resolving backtraces beside libunwind, glibc and libbacktrace.

The exit code is 1 if a target is missed.
"""
import argparse
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import output_of
from table import SPEED_HEADINGS, Row, duration, print_table, ratio_row

DEPTH = 32
COMPARISONS = [
    ("`capture()`", "capture", "libunwind", 3),
    ("`capture()` of ever new stacks", "wander", "libunwind", 3),
    ("`capture()`", "capture", "glibc", None),
    ("First `frames()`", "first", "libbacktrace", 100),
    ("Later `frames()`", "later", "libbacktrace", 2),
]


def nanoseconds(programs: Path, library: str, work: str) -> float:
    time, frames = output_of([str(programs / f"backtraces_{library}"), work]).split()
    if int(frames) < DEPTH:
        sys.exit(f"{library} found only {frames} frames")
    # The way down to each new stack is no part of its capture.
    return float(time) - (nanoseconds(programs, library, "wander-idle") if work == "wander" else 0)


def throw_row(programs: Path, rounds: int) -> Row:
    """The peer is a program that has nothing of Limn in it."""
    times = [
        (nanoseconds(programs, "limn", "recorded-throw"), nanoseconds(programs, "glibc", "throw"))
        for _ in range(rounds)
    ]
    ours, plain = (statistics.median(column) for column in zip(*times))
    cells = ["A recorded throw", duration(ours), f"a plain one: {duration(plain)}"]
    return Row([*cells, f"{ours / plain - 1:+.1%}", "10%"], ours <= 1.1 * plain)


def rows(programs: Path, rounds: int) -> Iterator[Row]:
    for title, work, peer, factor in COMPARISONS:
        times = [
            [nanoseconds(programs, each, work) for each in ("limn", peer)]
            for _ in range(rounds + 1)
        ]
        ours, theirs = (statistics.median(column) for column in zip(*times[1:]))
        yield ratio_row(title, ours, peer, theirs, factor)
    yield throw_row(programs, rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    return (
        0 if print_table(SPEED_HEADINGS, rows(arguments.build / "bench", arguments.rounds)) else 1
    )


if __name__ == "__main__":
    sys.exit(main())
