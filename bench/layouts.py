"""Measures `limn run` beside bare Unicorn, and how building and running scale with the grid.

The exit code is 1 if a target is missed.
"""
import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Cost, measure, median, output_of, race
from table import SPEED_HEADINGS, Row, print_table, ratio_row

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "tiles"


class Bench:
    def __init__(self, build: Path, folder: Path, rounds: int) -> None:
        self.limn = str(build / "bin" / "limn")
        self.bare = str(build / "bench" / "bare_unicorn")
        self.folder = folder
        self.rounds = rounds

    def build(self, name: str, layout: Path, **parameters: int) -> Path:
        directory = self.folder / name
        settings = [f"--set={key}={value}" for key, value in parameters.items()]
        output_of([self.limn, "build", str(layout), "-o", str(directory), *settings])
        return directory

    def plate(self, width: int, height: int) -> Path:
        """A layout of the heat example on another grid."""
        layout = self.folder / f"{width}x{height}.toml"
        layout.write_text(
            f"[grid]\nwidth = {width}\nheight = {height}\n[parameters]\nN = 16\nSTEPS = 10\n"
            f"[[kernel]]\nsource = {json.dumps(str(EXAMPLES / 'heat.c'))}\n"
        )
        return layout

    def long_product(self) -> Path:
        """The tiles at the edge hold their matrices, so a long product needs more memory."""
        layout = self.folder / "systolic.toml"
        text = (EXAMPLES / "systolic.toml").read_text()
        layout.write_text(
            text.replace("[grid]", '[grid]\nmemory = "4 MiB"').replace(
                'source = "', f'source = "{EXAMPLES}/'
            )
        )
        return layout

    def run(self, directory: Path) -> list[str]:
        return [self.limn, "run", str(directory), "--time-limit=0"]

    def beside_unicorn(self, title: str, directory: Path, elf: Path, factor: float) -> Row:
        ours, theirs = [], []
        for _ in range(self.rounds):
            seconds = measure(self.run(directory)).seconds
            report = json.loads((directory / "report.json").read_text())
            ours.append(seconds * 1e9 / report["instructions"])
            count, nanoseconds = output_of([self.bare, str(elf)]).split()
            theirs.append(float(nanoseconds) / int(count))
        return ratio_row(
            title, statistics.median(ours), "Unicorn", statistics.median(theirs), factor
        )

    def speeds(self) -> Iterator[Row]:
        heat = self.build("heat", EXAMPLES / "heat.toml", STEPS=500)
        alone = self.build("alone", EXAMPLES / "heat.toml", STEPS=4000)
        elf = alone / "heat_artefacts" / "heat0.elf"
        yield self.beside_unicorn("An instruction of the stencil", heat, elf, 0.5)
        layout = self.long_product()
        product = self.build("product", layout, K=10000)
        elf = self.build("cell", layout, K=100000) / "cell_artefacts" / "cell2.elf"
        yield self.beside_unicorn("An instruction of the matrix product", product, elf, 0.25)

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
