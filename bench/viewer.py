"""Measures the viewer in Chromium, on a long trace and on large grids.

The exit code is 1 if a target is missed.
"""
import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from layouts import EXAMPLES
from table import Row, duration, print_table
from traces import LONG_COUNT, TraceBench

WEB = Path(__file__).resolve().parents[1] / "web"
FRAME_KEYS = ("frames", "timelineFrames")


def row(work: str, milliseconds: float, target: float) -> Row:
    return Row([work, duration(milliseconds * 1e6), duration(target * 1e6)], milliseconds < target)


def in_browser(build: Path, folder: Path, rounds: int) -> Iterator[Row]:
    environment = {**os.environ, "LIMN_BUILD_DIR": str(build), "LIMN_BENCH_FOLDER": str(folder)}
    results = []
    for _ in range(rounds):
        command = ["npm", "run", "--silent", "bench"]
        subprocess.run(command, cwd=WEB, env=environment, stdout=sys.stderr, check=True)
        timings = json.loads((folder / "timings.json").read_text())
        jumps = timings["jumps"]
        frames = [statistics.quantiles(timings[key], n=20)[-1] for key in FRAME_KEYS]
        times = [timings["first"][0], statistics.median(jumps), max(jumps), timings["timeline"][0]]
        results.append(times + frames)
    first, usual_jump, slow_jump, timeline, grid_frame, timeline_frame = (
        statistics.median(column) for column in zip(*results)
    )
    yield row("From the command to the first whole view of 100 million steps", first, 2000)
    yield row("The median of 20 jumps among them", usual_jump, 200)
    yield row("The slowest of those", slow_jump, 200)
    yield row("Their timeline's first picture", timeline, 1000)
    yield row("The 95th percentile of frames while zooming 768×1168 tiles", grid_frame, 34)
    yield row("The same for the timeline of 128×128 tiles", timeline_frame, 34)


def on_server(limn: str, directory: Path) -> Iterator[Row]:
    """The moves that have the furthest to look."""
    source = EXAMPLES / "heat.c"
    lines = enumerate(source.read_text().splitlines(), 1)
    early_line = next(number for number, text in lines if "+= is_centre" in text)
    late: dict[str, object] = {"step": LONG_COUNT - 1000, "direction": "backward"}
    questions: dict[str, tuple[str, dict[str, object]]] = {
        "Back to a line that last ran 100 million steps ago": (
            "execution",
            {**late, "file": source, "line": early_line},
        ),
        "Back out of a call that has lasted as long": ("move", {**late, "by": "out"}),
        "A heat map at a step": (
            "heat",
            {"step": late["step"], "symbol": "field", "scope": "tile"},
        ),
    }
    command = [limn, "view", str(directory), "--no-open", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        address = server.stdout.readline().strip()

        def milliseconds_of(route: str, question: dict[str, object]) -> float:
            query = urllib.parse.urlencode({"tile": "0,0", **question})
            start = time.perf_counter()
            with urllib.request.urlopen(f"{address}api/{route}?{query}") as response:
                answer = json.load(response)
            assert "error" not in answer, answer
            return (time.perf_counter() - start) * 1000

        try:
            # The first view asks for these.
            milliseconds_of("counts", {"kernel": 0, "page": 0})
            for title, (route, question) in questions.items():
                yield row(title, milliseconds_of(route, question), 200)
        finally:
            server.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    with tempfile.TemporaryDirectory() as folder:
        bench = TraceBench(build, Path(folder), arguments.rounds)
        directory = bench.long_trace()
        bench.build("wide", bench.plate(768, 1168))
        large = bench.build("large", bench.plate(128, 128))
        subprocess.run(bench.run(large, "--trace"), capture_output=True, check=True)
        parts = (in_browser(build, bench.folder, bench.rounds), on_server(bench.limn, directory))
        is_fast = print_table(["Work", "Time", "Target"], (each for part in parts for each in part))
    return 0 if is_fast else 1


if __name__ == "__main__":
    sys.exit(main())
