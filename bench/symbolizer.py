"""Measures Limn's speed beside its peers', and how far its answers agree with llvm-symbolizer's.

The exit code is 1 if a target is missed.
"""
import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Cost, measure, median, output_of, race
from table import SPEED_HEADINGS, Row, print_table
from workloads import CEPH, LIBC, PYTHON, RBD, Workload

LLVM = "llvm-symbolizer-22"
GSYM = "llvm-gsymutil-22"
MANY = 100_000


def speed_row(work: str, ours: Cost, peer: str, theirs: Cost, factor: int) -> Row:
    ratio = theirs.seconds / ours.seconds
    return Row(
        [work, str(ours), f"{peer}: {theirs}", f"{ratio:.1f}×", f"{factor}×"], ratio >= factor
    )


def with_memory(row: Row, figure: str, target: str, is_met: bool) -> Row:
    *start, result, wanted = row.cells
    return Row([*start, f"{result}, {figure}", f"{wanted}, {target}"], row.is_met and is_met)


class Benchmark:
    def __init__(self, programs: Path, scratch: Path, rounds: int, seed: int) -> None:
        self.programs = programs
        self.scratch = scratch
        self.rounds = rounds
        self.seed = seed

    def symbolizers(self, workload: Workload) -> list[list[str]]:
        return [
            [tool, f"--obj={workload.path}"]
            for tool in (str(self.programs / "limn-symbolizer"), LLVM)
        ]

    def write_addresses(self, workload: Workload) -> Path:
        addresses = self.scratch / "addresses"
        addresses.write_text("\n".join(workload.addresses(MANY, self.seed)) + "\n")
        return addresses

    def many_addresses(self, workload: Workload) -> list[Cost]:
        return race(self.symbolizers(workload), self.rounds, self.write_addresses(workload))

    def with_index(self, workload: Workload) -> Iterator[Row]:
        folder, gsym = self.scratch / workload.name, self.scratch / "gsym"
        make = [str(self.programs / "limn"), "index", workload.path, "-o", f"{folder}/"]
        convert = [GSYM, "--quiet", "--convert", workload.debug_file(), "-o", str(gsym)]
        ours, theirs = race([make, convert], self.rounds)
        [index] = folder.rglob("*.limnidx")
        size, limit = index.stat().st_size, 2 * gsym.stat().st_size
        row = speed_row(f"Making it, {workload.name}", ours, "GSYM", theirs, 3)
        yield with_memory(row, f"{size / 1e6:.1f} MB", f"{limit / 1e6:.1f} MB", size <= limit)

        plain, llvm = self.symbolizers(workload)
        indexed = [*plain, f"--debug-file-directory={folder}"]
        costs = [
            [measure([*indexed, address]), measure([GSYM, f"--address={address}", str(gsym)])]
            for address in workload.addresses(20, self.seed)
        ]
        ours, theirs = (median(column) for column in zip(*costs))
        yield speed_row(f"One address, {workload.name}", ours, "GSYM", theirs, 3)

        addresses = self.write_addresses(workload)
        ours, theirs = race([indexed, llvm], self.rounds, addresses)
        yield speed_row(f"100,000 addresses, {workload.name}", ours, "llvm-symbolizer", theirs, 30)
        answers = [
            output_of([*each, "--verbose"], addresses.read_text()) for each in (indexed, plain)
        ]
        if answers[0] != answers[1]:
            sys.exit(f"{workload.name}: the index and the DWARF give different answers")

    def one_address(self, workload: Workload) -> Row:
        """Each peer meets the stand-in that has its output format, and the faster peer counts."""
        commands = self.symbolizers(workload) + [
            [tool, "-f", "-i", "-C", "-e", workload.path]
            for tool in (str(self.programs / "limn-addr2line"), "addr2line")
        ]
        costs = [
            [measure([*command, address]) for command in commands]
            for address in workload.addresses(20, self.seed)
        ]
        ours_llvm, llvm, ours_gnu, gnu = (median(column) for column in zip(*costs))
        work = f"One address, {workload.name}"
        if gnu.seconds < llvm.seconds:
            return speed_row(work, ours_gnu, "GNU addr2line", gnu, 3)
        return speed_row(work, ours_llvm, "llvm-symbolizer", llvm, 3)

    def debug_info(self) -> Row:
        # llvm-objdump prints nothing for a stripped file whose debug file is installed.
        whole = str(self.scratch / "unstripped")
        output_of(["eu-unstrip", PYTHON.path, PYTHON.debug_file(), "-o", whole])
        ours, theirs = race(
            [
                [str(self.programs / "limn"), "debuginfo", whole],
                ["llvm-objdump-22", "-d", "-l", whole],
            ],
            self.rounds,
        )
        row = speed_row("`limn debuginfo`, python", ours, "`llvm-objdump -d -l`", theirs, 4)
        return with_memory(row, f"{ours.megabytes:.0f} MB", "200 MB", ours.megabytes < 200)

    def speed(self) -> Iterator[Row]:
        ours, theirs = self.many_addresses(PYTHON)
        yield speed_row("100,000 addresses, python", ours, "llvm-symbolizer", theirs, 15)
        ours, theirs = self.many_addresses(CEPH)
        share = ours.megabytes / theirs.megabytes
        row = speed_row("100,000 addresses, ceph", ours, "llvm-symbolizer", theirs, 10)
        yield with_memory(row, f"{share:.0%} of the memory", "40%", share <= 0.4)
        ours, theirs = self.many_addresses(RBD)
        yield speed_row("100,000 addresses, librbd", ours, "llvm-symbolizer", theirs, 10)
        yield self.one_address(PYTHON)
        yield self.one_address(CEPH)
        yield self.debug_info()

    def agreement(self) -> Iterator[Row]:
        for workload in (PYTHON, LIBC, CEPH):
            addresses = workload.addresses(MANY, self.seed)
            ours, theirs = (
                output_of([*command, "--functions=none"], "\n".join(addresses)).split("\n\n")
                for command in self.symbolizers(workload)
            )
            differences = [each for each in zip(addresses, ours, theirs) if each[1] != each[2]]
            for address, found, expected in differences[:10]:
                print(f"{workload.name} {address}: {found!r}, not {expected!r}", file=sys.stderr)
            share = 1 - len(differences) / MANY
            yield Row(
                [workload.name, str(len(differences)), f"{share:.3%}"],
                share >= 0.999 and len(ours) == len(theirs),
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--only", choices=["speed", "index", "agreement"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1, help="for the random addresses")
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(
            arguments.build / "bin", Path(scratch), arguments.rounds, arguments.seed
        )
        if arguments.only in (None, "speed"):
            results.append(print_table(SPEED_HEADINGS, benchmark.speed()))
        if arguments.only in (None, "index"):
            rows = (row for each in (PYTHON, CEPH) for row in benchmark.with_index(each))
            results.append(print_table(SPEED_HEADINGS, rows))
        if arguments.only in (None, "agreement"):
            results.append(
                print_table(["Binary", "Addresses that differ", "Agreement"], benchmark.agreement())
            )
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
