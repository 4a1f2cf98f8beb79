"""Measures the size of traces, importing, and reaching a step of a long trace.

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

# Sorting, maths and soft doubles from the C library, for as many rounds as a log needs.
WORKLOAD = """
#include <math.h>
#include <stdlib.h>
float reals[200];
double total;
static int compare(const void* a, const void* b) { return *(float*)a < *(float*)b ? -1 : 1; }
int main(void) {
  for (int round = 0;; ++round) {
    for (int i = 0; i < 200; ++i) reals[i] = sinf((float)(i * i + round));
    qsort(reals, 200, sizeof reals[0], compare);
    for (int i = 0; i < 200; i += 10) total += exp(reals[i]);
  }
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

    def make_log(self, items: str, megabytes: int) -> tuple[Path, Path]:
        (self.folder / "work.c").write_text(WORKLOAD)
        layout = self.folder / "work.toml"
        layout.write_text('[grid]\nwidth = 1\nheight = 1\n[[kernel]]\nsource = "work.c"\n')
        elf = self.build("work", layout) / "work_artefacts" / "work0.elf"
        log = self.folder / "qemu.log"
        qemu = ["qemu-riscv32", "-singlestep", "-d", items, "-D", "/dev/stdout", str(elf)]
        with subprocess.Popen(qemu, stdout=subprocess.PIPE) as process, log.open("wb") as file:
            subprocess.run(["head", f"-c{megabytes}MB"], stdin=process.stdout, stdout=file)
            process.kill()
        return log, elf

    def importing(self, sizes: list[Row]) -> Iterator[Row]:
        for title, items in (("addresses", "exec,nochain"), ("registers", "exec,nochain,cpu,fpu")):
            for megabytes in (200, 2000):
                log, elf = self.make_log(items, megabytes)
                command = [self.limn, "trace", "import", str(log), f"--program={elf}"]
                ours, theirs = race(
                    [[*command, "-o", str(self.folder / "imported")], ["wc", "-l", str(log)]],
                    self.rounds,
                )
                work = f"Importing {megabytes} MB of QEMU's {title}"
                memory = f"{ours.megabytes:.0f} MB"
                sizes.append(Row([work, memory, "does not grow"], ours.megabytes < 150))
                yield ratio_row(work, ours.seconds * 1e9, "`wc -l`", theirs.seconds * 1e9, 1 / 8)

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
            ("`mem show`", ["mem", "show", str(directory), "field"]),
        ):
            costs = [measure([self.limn, *words, f"--step={step}"]) for step in steps]
            worst = max(costs, key=lambda cost: cost.seconds)
            work = f"{title} at the slowest of 22 steps among 100 million"
            yield scale_row(work, worst, "100 ms", worst.seconds < 0.1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = TraceBench(arguments.build.resolve(), Path(folder), arguments.rounds)
        examples = bench.examples()
        sizes: list[Row] = []
        is_fast = print_table(SPEED_HEADINGS, bench.importing(sizes))
        rest = (row for part in (bench.sizes(examples), sizes, bench.seeking()) for row in part)
        is_small = print_table(["Work", "Result", "Target"], rest)
    return 0 if is_fast and is_small else 1


if __name__ == "__main__":
    sys.exit(main())
