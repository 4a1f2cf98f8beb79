"""Measures how soon `limn view` has the first view of a large C++ library, and in how much memory.

The exit code is 1 if a target is missed.
"""
import argparse
import bisect
import json
import re
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from measure import ENVIRONMENT, Cost, median
from table import Row, duration, print_table
from workloads import RBD

MOST_SECONDS = 3
MOST_MEGABYTES = 400


def ask(address: str, route: str, **question: object) -> Any:
    query = urllib.parse.urlencode(question)
    with urllib.request.urlopen(f"{address}api/{route}?{query}") as response:
        answer = json.load(response)
    assert "error" not in answer, answer
    return answer


def ask_for_first_view(address: str) -> None:
    """Asks what the page does, for a file that has no run."""
    sizes = ask(address, "overview")["page_sizes"]
    kernel = ask(address, "kernel", kernel=0)
    start = kernel["entries"][0]["instruction"] if kernel["entries"] else 0
    page = bisect.bisect_right(kernel["plain"]["pages"], start) - 1
    rows = ask(address, "code", kernel=0, layout="plain", page=page)["rows"]
    ask(address, "code", kernel=0, layout="plain", page=page + 1)
    [frames] = [row["frames"] for row in rows if row["instruction"] == start and "frames" in row]
    file = kernel["files"].index(frames[0]["file"]) if frames else kernel["main_file"]
    line = max(frames[0]["line"], 1) if frames else 1
    ask(address, "source", kernel=0, file=file, page=(line - 1) // sizes["text"])
    ask(address, "functions", kernel=0, page=0)
    ask(address, "symbols", kernel=0)


def peak_megabytes(process: int) -> float:
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def open_once(limn: Path, library: str) -> Cost:
    command = [str(limn), "view", library, "--no-open", "--port=0"]
    start = time.perf_counter()
    with subprocess.Popen(
        command, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        assert server.stdout is not None
        try:
            ask_for_first_view(server.stdout.readline().strip())
            return Cost(time.perf_counter() - start, peak_megabytes(server.pid))
        finally:
            server.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if not Path(RBD.debug_file()).exists():
        sys.exit(f"{RBD.path} has no debug file. On Debian it comes with librbd1-dbg.")
    limn = arguments.build.resolve() / "bin/limn"
    # The first round warms the page cache.
    cost = median([open_once(limn, RBD.path) for _ in range(arguments.rounds + 1)][1:])
    rows = [
        Row(
            [
                "From the command to the answers for the first view of librbd",
                duration(cost.seconds * 1e9),
                duration(MOST_SECONDS * 1e9),
            ],
            cost.seconds < MOST_SECONDS,
        ),
        Row(
            ["The most memory until then", f"{cost.megabytes:.0f} MB", f"{MOST_MEGABYTES} MB"],
            cost.megabytes < MOST_MEGABYTES,
        ),
    ]
    return 0 if print_table(["Work", "Limn", "Target"], rows) else 1


if __name__ == "__main__":
    sys.exit(main())
