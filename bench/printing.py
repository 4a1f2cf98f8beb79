"""Measures printing from kernels beside PoCL's printf, and tensor records beside memcpy.

The exit code is 1 if a target is missed.
"""
import argparse
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from table import SPEED_HEADINGS, print_table, ratio_row

COMPARISONS = [
    ("A float, in the kernel", "kernel", "PoCL `printf`", "printf", 40),
    ("A float, kernel and text", "text", "PoCL `printf`", "printf", 4),
    ("An element of 32×32 floats, 16 KiB buffer", "default", "`memcpy`", "default-memcpy", 0.5),
    ("An element of 64×64 floats, 16 MiB buffer", "large", "`memcpy`", "large-memcpy", 0.5),
]


def medians(program: Path, rounds: int) -> dict[str, float]:
    # With one of PoCL's threads, wall time is the cost of a value.
    done = subprocess.run(
        [str(program), str(rounds)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "POCL_MAX_PTHREAD_COUNT": "1"},
    )
    if done.returncode != 0:
        sys.exit(done.stderr)
    times = defaultdict(list)
    for name, time in (line.split() for line in done.stderr.splitlines()):
        times[name].append(float(time))
    return {name: statistics.median(each) for name, each in times.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    times = medians(arguments.build / "bench" / "printing", arguments.rounds)
    rows = [
        ratio_row(title, times[ours], peer, times[theirs], factor)
        for title, ours, peer, theirs, factor in COMPARISONS
    ]
    return 0 if print_table(SPEED_HEADINGS, rows) else 1


if __name__ == "__main__":
    sys.exit(main())
