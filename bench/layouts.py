"""Measures `limn run` beside QEMU, what its checks and its traces cost, and how it scales.

The exit code is 1 if a target is missed.
"""
import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Cost, measure, median, output_of, race
from table import SPEED_HEADINGS, Row, print_table, ratio_row

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "tiles"
KERNELS = Path(__file__).resolve().parent / "tiles"
RECORDED_EACH_SECOND = 60e6


class Bench:
    def __init__(self, build: Path, folder: Path, rounds: int) -> None:
        self.limn = str(build / "bin" / "limn")
        self.folder = folder
        self.rounds = rounds

    def build(self, name: str, layout: Path, **parameters: int | str) -> Path:
        directory = self.folder / name
        settings = [f"--set={key}={value}" for key, value in parameters.items()]
        output_of([self.limn, "build", str(layout), "-o", str(directory), *settings])
        return directory

    def layout(self, source: Path, width: int, height: int) -> Path:
        layout = self.folder / f"{source.stem}{width}x{height}.toml"
        layout.write_text(
            f"[grid]\nwidth = {width}\nheight = {height}\n[parameters]\nN = 16\nSTEPS = 10\n"
            f"[[kernel]]\nsource = {json.dumps(str(source))}\n"
        )
        return layout

    def plate(self, width: int, height: int) -> Path:
        """A layout of the heat example on another grid."""
        return self.layout(EXAMPLES / "heat.c", width, height)

    def poisson(self, side: int, rounds: int) -> Path:
        layout = self.layout(KERNELS / "poisson.c", side, side)
        return self.build(f"poisson{side}", layout, ROUNDS=rounds)

    def run(self, directory: Path, *options: str) -> list[str]:
        return [self.limn, "run", str(directory), "--time-limit=0", *options]

    def each_instruction(self, directory: Path, *commands: list[str]) -> list[float]:
        """Returns the nanoseconds that each command takes for an instruction of the run."""
        costs = race(commands, self.rounds)
        count = json.loads((directory / "report.json").read_text())["instructions"]
        return [cost.seconds * 1e9 / count for cost in costs]

    def one_tile(self, work: str, factor: float) -> Iterator[Row]:
        directory = self.build(work, self.layout(KERNELS / "alone.c", 1, 1), WORK=work)
        qemu, plain, checked = self.each_instruction(
            directory,
            ["qemu-riscv32", str(directory / "alone_artefacts" / "alone0.elf")],
            self.run(directory, "--threads=1", "--no-checks"),
            self.run(directory, "--threads=1"),
        )
        yield ratio_row(f"An instruction of the loop on {work}", plain, "QEMU", qemu, factor)
        yield ratio_row("That with checks", checked, "without", plain, 0.5)
        yield from self.recording(directory)

    def recording(self, directory: Path) -> Iterator[Row]:
        plain, alone, shared = self.each_instruction(
            directory,
            self.run(directory, "--threads=1"),
            self.run(directory, "--threads=1", "--trace"),
            self.run(directory, "--threads=2", "--trace"),
        )
        for threads, time in (("1 thread", alone), ("2 threads", shared)):
            row = ratio_row(f"That recorded, on {threads}", time, "not recorded", plain, None)
            cells = [*row.cells[:3], f"{1e3 / time:.0f} million a second", "60 million"]
            yield Row(cells, 1e9 / time >= RECORDED_EACH_SECOND)

    def many_tiles(self) -> Iterator[Row]:
        directory = self.poisson(64, 60)
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        plain, checked, threads, ranks = self.each_instruction(
            directory,
            self.run(directory, "--threads=1", "--no-checks"),
            self.run(directory, "--threads=1"),
            self.run(directory, "--threads=2"),
            ["mpirun", *as_root, "-n", "2", *self.run(directory, "--threads=1")],
        )
        title = "An instruction of conjugate gradients on 64×64 tiles"
        yield ratio_row(title, checked, "without checks", plain, 0.5)
        yield ratio_row("That on 2 threads", threads, "1 thread", checked, 1.7)
        yield ratio_row("That on 2 ranks", ranks, "1 thread", checked, None)
        heat = self.build("heat", EXAMPLES / "heat.toml", STEPS=1000)
        plain, checked = self.each_instruction(
            heat, self.run(heat, "--threads=1", "--no-checks"), self.run(heat, "--threads=1")
        )
        title = "An instruction of the stencil on 4×4 tiles"
        yield ratio_row(title, checked, "without checks", plain, 0.5)
        yield from self.recording(heat)

    def speeds(self) -> Iterator[Row]:
        yield from self.one_tile("floats", 1.5)
        yield from self.one_tile("integers", 1 / 6)
        yield from self.many_tiles()

    def scaling(self) -> Iterator[Row]:
        # With these the two arrays take 46 of a tile's 48 KiB, and all of them is written.
        full = self.build("full", self.plate(100, 100), N=76, STEPS=1)
        cost = measure(self.run(full))
        yield scale_row("10,000 tiles that fill their 48 KiB", cost, "750 MB", cost.megabytes < 750)
        small, large = race(
            [
                self.run(self.build(f"scale{side}", self.plate(100, side), STEPS=3))
                for side in (10, 100)
            ],
            self.rounds,
        )
        ratio = large.seconds / small.seconds
        yield scale_row("1,000 tiles", small, "", True)
        yield scale_row(f"10,000 tiles: {ratio:.1f} times as long", large, "12 times", ratio <= 12)
        # One of 64 ranks has this many of 768×1168 tiles.
        band = self.build("band", self.layout(KERNELS / "poisson.c", 768, 19), ROUNDS=20)
        for options in ((), ("--no-checks",)):
            [cost] = race([self.run(band, "--threads=1", *options)], self.rounds)
            title = (
                "That without checks"
                if options
                else "20 rounds of conjugate gradients on 768×19 tiles, on 1 thread"
            )
            yield scale_row(title, cost, "", True)

    def wafer(self) -> Iterator[Row]:
        directory = self.folder / "wafer"
        build = [self.limn, "build", str(self.plate(768, 1168)), "-o", str(directory)]
        cost = median([measure(build) for _ in range(self.rounds)])
        yield scale_row("Building 768×1168 tiles", cost, "seconds", cost.seconds < 10)
        listing = [self.limn, "listing", str(directory / "bench-debuginfo.json")]
        [cost] = race([listing], self.rounds)
        yield scale_row("Loading and listing its debug info", cost, "300 ms", cost.seconds < 0.3)


def scale_row(work: str, cost: Cost, target: str, is_met: bool) -> Row:
    return Row([work, str(cost), target], is_met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.build.resolve(), Path(folder), arguments.rounds)
        is_fast = print_table(SPEED_HEADINGS, bench.speeds())
        rows = (row for part in (bench.scaling(), bench.wafer()) for row in part)
        scales = print_table(["Work", "Time, memory", "Target"], rows)
    return 0 if is_fast and scales else 1


if __name__ == "__main__":
    sys.exit(main())
