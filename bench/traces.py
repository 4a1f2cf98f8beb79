"""Measures the size of traces, reaching a step, long origins, and questions about a large grid.

The exit code is 1 if a target is missed.
"""
import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy
from layouts import EXAMPLES, Bench, scale_row
from measure import measure, output_of, race
from table import SPEED_HEADINGS, Row, print_table, ratio_row

LONG_COUNT = 100_000_000

# A NaN enters a sum with its first term, so its origin goes through all the others.
SUM = """
volatile float zero;
float terms[COUNT], sum;
int main(void) {
  for (int i = 0; i < COUNT; ++i) terms[i] = i;
  terms[0] = zero / zero;
  for (int i = 0; i < COUNT; ++i) sum += terms[i] * terms[COUNT - 1];
}
"""


class TraceBench(Bench):
    def fill(self, directory: Path, symbol: str) -> None:
        """Random floats, which no store can compress."""
        path = self.folder / "values.npy"
        output_of([self.limn, "mem", "get", str(directory), symbol, "-o", str(path)])
        numpy.save(path, numpy.random.default_rng(0).random(numpy.load(path).shape, numpy.float32))
        output_of([self.limn, "mem", "set", str(directory), symbol, str(path)])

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

    def examples(self) -> dict[str, Path]:
        heat = self.build("heat", EXAMPLES / "heat.toml", STEPS=600)
        self.fill(heat, "field")
        product = self.build("product", self.long_product(), K=5000)
        for symbol in "ab":
            self.fill(product, symbol)
        for directory in (heat, product):
            output_of(self.run(directory, "--trace"))
        return {"the stencil": heat, "the matrix product": product}

    def sizes(self, examples: dict[str, Path]) -> Iterator[Row]:
        for title, directory in examples.items():
            count = json.loads((directory / "report.json").read_text())["instructions"]
            size = (directory / "trace.limntrace").stat().st_size / count
            cells = [f"The trace of {title}", f"{size:.2f} bytes an instruction", "3 bytes"]
            yield Row(cells, size <= 3)

    def long_trace(self) -> Path:
        directory = self.build("long", self.plate(1, 1), STEPS=20000)
        self.fill(directory, "field")
        stop = [f"--instruction-limit={LONG_COUNT}", "--trace"]
        subprocess.run([*self.run(directory), *stop], capture_output=True)
        return directory

    def seeking(self) -> Iterator[Row]:
        directory = self.long_trace()
        steps = [0, LONG_COUNT - 1, *random.Random(0).sample(range(LONG_COUNT), 20)]
        for title, words in (
            ("`trace show`", ["trace", "show", str(directory)]),
            ("`trace state`", ["trace", "state", str(directory)]),
            # The corners of this array are never written, so their search goes back to the start.
            ("`mem show`", ["mem", "show", str(directory), "framed"]),
        ):
            costs = [measure([self.limn, *words, f"--step={step}"]) for step in steps]
            worst = max(costs, key=lambda cost: cost.seconds)
            work = f"{title} at the slowest of 22 steps among 100 million"
            yield scale_row(work, worst, "100 ms", worst.seconds < 0.1)

    def long_sum(self, count: int) -> Path:
        (self.folder / "sum.c").write_text(SUM)
        layout = self.folder / "sum.toml"
        layout.write_text(
            f'[grid]\nwidth = 1\nheight = 1\nmemory = "8 MiB"\n[parameters]\nCOUNT = {count}\n'
            '[[kernel]]\nsource = "sum.c"\n'
        )
        directory = self.build(f"sum{count}", layout)
        output_of(self.run(directory, "--trace"))
        return directory

    def origins(self) -> Iterator[Row]:
        """One pass is half of `trace diff` of the trace with itself, which reads it twice."""
        for count in (1000, 10_000, 1_000_000):
            directory = str(self.long_sum(count))
            origin = [self.limn, "trace", "origin", directory, "--address=sum"]
            one_pass = [self.limn, "trace", "diff", directory, directory]
            chain, tree, passes = race([origin, [*origin, "--depth=1"], one_pass], self.rounds)
            for title, cost in (("An origin", chain), ("Its tree", tree)):
                work = f"{title} through {count:,} terms"
                seconds = passes.seconds / 2
                yield ratio_row(work, cost.seconds * 1e9, "one pass", seconds * 1e9, 1 / 5)

    def large_grid(self) -> Iterator[Row]:
        directory = self.build("large", self.plate(128, 128))
        output_of(self.run(directory, "--trace"))
        for title, *words in (
            ("trace show", "--last=50"),
            ("trace state",),
            ("trace profile",),
            ("trace writes", "field[3][3]"),
            ("trace origin", "--address=field[3][3]", "--depth=2"),
            ("mem show", "field", "--step=1000"),
        ):
            command = [self.limn, *title.split(), str(directory), *words, "--tile=77,91"]
            [cost] = race([command], self.rounds)
            is_met = cost.seconds < 0.1 and cost.megabytes < 100
            yield scale_row(f"`{title}` for one tile of 128×128", cost, "100 ms, 100 MB", is_met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = TraceBench(arguments.build.resolve(), Path(folder), arguments.rounds)
        examples = bench.examples()
        is_fast = print_table(SPEED_HEADINGS, bench.origins())
        parts = (bench.sizes(examples), bench.seeking(), bench.large_grid())
        rest = (row for part in parts for row in part)
        is_small = print_table(["Work", "Result", "Target"], rest)
    return 0 if is_fast and is_small else 1


if __name__ == "__main__":
    sys.exit(main())
