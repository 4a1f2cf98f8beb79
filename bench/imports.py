"""Measures importing each kind of log, beside `wc -l`.

The exit code is 1 if a target is missed.
"""
import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from layouts import Bench
from log_forms import CYCLE, RISCV_FORMS, Access, Step, tarmac
from measure import output_of, race
from table import SPEED_HEADINGS, Row, print_table, ratio_row

TARGET = 1 / 4
DISTINCT_STEPS = 200_000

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


def known_values(values: dict[str, str | None]) -> dict[str, int]:
    """Leaves out the flags, which few tracers write."""
    flags = ("fcsr", "fflags", "frm", "pstate", "fpsr")
    return {name: int(bits, 16) for name, bits in values.items() if bits and name not in flags}


def step_of(step: dict[str, Any], encodings: dict[int, str]) -> Step:
    address = int(step["addr"], 16)
    return Step(
        address=address,
        bits=encodings[address],
        text=step["asm"],
        function=step["frames"][-1]["function"] if step["frames"] else "_start",
        reads=known_values(step["reads"]),
        writes=known_values(step["writes"]),
        accesses=[
            Access(
                each["op"] == "store", int(each["addr"], 16), each["size"], int(each["value"], 16)
            )
            for each in step["memory"]
            if None not in (each["addr"], each["size"], each["value"])
        ],
    )


class ImportBench(Bench):
    def __init__(self, build: Path, folder: Path, rounds: int) -> None:
        super().__init__(build, folder, rounds)
        self.log = folder / "simulator.log"
        (folder / "work.c").write_text(WORKLOAD)

    def riscv_program(self) -> Path:
        layout = self.folder / "work.toml"
        layout.write_text('[grid]\nwidth = 1\nheight = 1\n[[kernel]]\nsource = "work.c"\n')
        return self.build("work", layout) / "work_artefacts" / "work0.elf"

    def arm_program(self) -> Path:
        program = self.folder / "work_arm"
        source = str(self.folder / "work.c")
        output_of(["aarch64-linux-gnu-gcc", "-O2", "-g", "-static", source, "-lm", f"-o{program}"])
        return program

    def run_qemu(self, processor: str, program: Path, items: str, megabytes: int) -> None:
        # QEMU 8.1 renamed the option, and each version ignores the other's variable.
        settings = ["env", "QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1"]
        qemu = [*settings, f"qemu-{processor}", "-d", items, "-D", "/dev/stdout", str(program)]
        with subprocess.Popen(qemu, stdout=subprocess.PIPE) as process, self.log.open("wb") as file:
            subprocess.run(["head", f"-c{megabytes}MB"], stdin=process.stdout, stdout=file)
            process.kill()

    def import_command(self, program: Path | None) -> list[str]:
        options = [f"--program={program}"] if program else []
        return [self.limn, "trace", "import", str(self.log), *options, "-o", f"{self.folder}/out"]

    def steps_of(self, processor: str, program: Path) -> list[Step]:
        self.run_qemu(processor, program, "exec,nochain,cpu,fpu", 500)
        output_of(self.import_command(program))
        listing = output_of(["llvm-objdump-19", "-d", str(program)])
        found = re.findall(r"^ +([0-9a-f]+): ([0-9a-f]+) ", listing, re.MULTILINE)
        encodings = {int(address, 16): bits for address, bits in found}
        show = ["trace", "show", f"{self.folder}/out", f"--steps=0-{DISTINCT_STEPS}", "--json"]
        lines = output_of([self.limn, *show]).splitlines()
        return [step_of(json.loads(line), encodings) for line in lines]

    def write_log(self, form: Callable[[Step], str], steps: list[Step], megabytes: int) -> None:
        size = 0
        with self.log.open("w") as file:
            for cycle, text in enumerate(itertools.cycle(map(form, steps))):
                size += file.write(text.replace(CYCLE, str(cycle)))
                if size >= megabytes * 10**6:
                    break

    def row(self, title: str, program: Path | None) -> Row:
        commands = [self.import_command(program), ["wc", "-l", str(self.log)]]
        ours, theirs = race(commands, self.rounds)
        row = ratio_row(title, ours.seconds * 1e9, "`wc -l`", theirs.seconds * 1e9, TARGET)
        return Row([title, str(ours), *row.cells[2:]], row.is_met)

    def rows(self, megabytes: int, kinds: list[str]) -> Iterator[Row]:
        riscv, arm = self.riscv_program(), self.arm_program()
        for title, items in (("addresses", "exec,nochain"), ("registers", "exec,nochain,cpu,fpu")):
            for size in (megabytes // 5, megabytes * 2) if "qemu" in kinds else ():
                self.run_qemu("riscv32", riscv, items, size)
                yield self.row(f"{size} MB of QEMU's {title}", riscv)
        forms: dict[tuple[str, Path], list[Callable[[Step], str]]] = {
            ("riscv32", riscv): RISCV_FORMS,
            ("aarch64", arm): [tarmac],
        }
        for (processor, program), its_forms in forms.items():
            chosen = [form for form in its_forms if form.__name__ in kinds]
            steps = self.steps_of(processor, program) if chosen else []
            for form in chosen:
                self.write_log(form, steps, megabytes)
                title = f"{megabytes} MB in the format `{form.__name__}`"
                yield self.row(title, None if form.__name__ == "cerebras" else program)


def main() -> int:
    kinds = ["qemu", "tarmac", *(form.__name__ for form in RISCV_FORMS)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--format", choices=kinds, action="append", help="only this one")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = ImportBench(arguments.build.resolve(), Path(folder), arguments.rounds)
        rows = bench.rows(arguments.megabytes, arguments.format or kinds)
        return 0 if print_table(SPEED_HEADINGS, rows) else 1


if __name__ == "__main__":
    sys.exit(main())
