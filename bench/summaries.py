"""Measures what the plugins add to a compilation, how merging grows, and what a question costs.

Debian has no package of Lua's source, so the question about Lua is asked only with --lua FOLDER.
With --corpus it compiles libgomp's tests and all of googletest instead, which takes minutes.
The exit code is 1 if a target is missed.
"""
import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import output_of, race
from table import Row, print_table

GOOGLETEST = Path("/usr/src/googletest")
GOOGLETEST_FLAGS = [
    f"-I{GOOGLETEST / part / folder}"
    for part in ("googletest", "googlemock")
    for folder in ("", "include")
]
ZLIB = Path("/usr/share/doc/zlib1g-dev/examples")
C_FILES = [
    ZLIB / f"{name}.c" for name in "enough example gun gzappend gzjoin gzlog minigzip zran".split()
]
FUNCTIONS_IN_A_UNIT = 500
MOST_ADDED = 0.05
MOST_ADDED_TO_FORTRAN = 0.10
MOST_SECONDS_FOR_A_QUESTION = 0.3
LUA_QUESTIONS = [
    ["callers", "luaH_get"],
    ["uses", "luaV_execute::L"],
    ["offload", "luaV_execute"],
    ["unused"],
]
# Ten times the program may take this many times the time or the output, and still count as linear.
MOST_GROWTH = 15


def processor_seconds(command: Sequence[str], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def made_up_unit(unit: int, unit_count: int) -> str:
    """Each function passes a pointer and a number on to the next, through all the units."""
    first = unit * FUNCTIONS_IN_A_UNIT
    count = unit_count * FUNCTIONS_IN_A_UNIT
    lines = ["extern int shared;" if unit else "int shared;"]
    for number in range(first, first + FUNCTIONS_IN_A_UNIT):
        near, far = f"f{(number + 1) % count}", f"f{number * 7919 % count}"
        lines.append(
            f"void {near}(int*, int), {far}(int*, int); int g{number};\n"
            f"void f{number}(int* p, int n) {{\n"
            f"  for (int i = 0; i < n; ++i) p[i] += g{number} + shared;\n"
            f"  {near}(p, n - 1); {far}(&g{number}, n);\n}}"
        )
    return "\n".join(lines)


def overriders(count: int) -> str:
    """Each of the virtual calls may reach each of the overriders."""
    lines = ["int g; struct Base { virtual void f(int* p); }; void Base::f(int*) {}"]
    for number in range(count):
        lines.append(
            f"struct D{number} : Base {{ void f(int* p) override; }};\n"
            f"void D{number}::f(int* p) {{ *p = {number}; }}\n"
            f"void call{number}(Base* b) {{ b->f(&g); }}"
        )
    return "\n".join(lines)


def nested_templates(depth: int) -> str:
    """Each type has the one before it twice."""
    lines = ["template <class A, class B> struct Pair {}; using T0 = int;"]
    lines += [f"using T{level + 1} = Pair<T{level}, T{level}>;" for level in range(depth)]
    lines += [f"T{level} v{level};" for level in range(depth + 1)]
    return "\n".join(lines)


class Bench:
    def __init__(self, build: Path, folder: Path, rounds: int) -> None:
        self.limn = str(build / "bin" / "limn")
        self.folder = folder
        self.rounds = rounds
        self.plugins = {
            kind: output_of([self.limn, "summary", "flags", kind]).strip()
            for kind in ("gcc", "clang")
        }

    def plugin_for(self, compiler: str) -> str:
        return self.plugins["clang" if "clang" in compiler else "gcc"]

    def added_time(self, title: str, compiler: str, arguments: Sequence[str | Path]) -> Row:
        plain = [compiler, "-O2", "-w", "-c", *map(str, arguments)]
        pairs = [
            [
                processor_seconds(command, self.folder)
                for command in (plain, [*plain, self.plugin_for(compiler)])
            ]
            for _ in range(self.rounds)
        ]
        added = statistics.median(ours / theirs for theirs, ours in pairs) - 1
        seconds = statistics.median(theirs for theirs, _ in pairs)
        most = MOST_ADDED_TO_FORTRAN if compiler == "gfortran" else MOST_ADDED
        return Row(
            [title, compiler, f"{seconds:.2f} s", f"{added:+.1%}", f"{most:.0%}"],
            added <= most,
        )

    def compiling(self) -> Iterator[Row]:
        for compiler in ("gcc", "clang-19"):
            yield self.added_time("8 of zlib's examples", compiler, C_FILES)
        for compiler in ("g++", "clang++-19"):
            source = GOOGLETEST / "googletest/src/gtest-death-test.cc"
            yield self.added_time(source.name, compiler, [*GOOGLETEST_FLAGS, source])
        drivers = sorted(Path("/usr/share/doc/liblbfgsb-examples").glob("driver*.f*"))
        yield self.added_time("L-BFGS-B's 6 drivers", "gfortran", drivers)

    def made_up_program(self, function_count: int) -> Path:
        unit_count = function_count // FUNCTIONS_IN_A_UNIT

        def compile_unit(unit: int) -> str:
            path = str(self.folder / f"{function_count}_{unit}.o")
            output_of(
                ["gcc", self.plugins["gcc"], "-xc", "-c", "-", "-o", path],
                made_up_unit(unit, unit_count),
            )
            return path

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_unit, range(unit_count)))
        program = self.folder / f"{function_count}.o"
        output_of(["ld", "-r", *objects, "-o", str(program)])
        return program

    def merging(self) -> Iterator[Row]:
        programs = [str(self.made_up_program(count)) for count in (10_000, 100_000)]
        for command, *rest in (["extract"], ["offload", "f0"]):
            small, large = race(
                [[self.limn, "summary", command, each, *rest] for each in programs], self.rounds
            )
            ratio = large.seconds / small.seconds
            yield Row(
                [f"`{command}`", str(small), str(large), f"{ratio:.1f}×", "linear"],
                ratio < MOST_GROWTH,
            )

    def json_size(self, compiler: str, source: str) -> int:
        unit, summary = self.folder / "sized.o", self.folder / "sized.json"
        output_of(
            [compiler, self.plugin_for(compiler), "-xc++", "-c", "-", "-o", str(unit)], source
        )
        output_of([self.limn, "summary", "extract", str(unit), "-o", str(summary)])
        return summary.stat().st_size

    def sizes(self) -> Iterator[Row]:
        for title, make, counts in (
            ("200 and 2,000 overriders", overriders, (200, 2000)),
            ("A template nested 10 and 20 deep", nested_templates, (10, 20)),
        ):
            for compiler in ("g++", "clang++-19"):
                small, large = (self.json_size(compiler, make(count)) for count in counts)
                cells = [f"{size / 1e6:.2f} MB" for size in (small, large)]
                yield Row(
                    [title, compiler, *cells, f"{large / small:.1f}×", "linear"],
                    large / small < MOST_GROWTH / 10 * counts[1] / counts[0],
                )

    def questions(self, lua: Path) -> Iterator[Row]:
        """The interpreter is every source but the test harness and the one that includes all."""
        others = ("onelua.c", "ltests.c", "luac.c")
        sources = [str(each) for each in sorted(lua.glob("*.c")) if each.name not in others]
        program = str(self.folder / "lua")
        output_of(["gcc", self.plugins["gcc"], "-w", *sources, "-lm", "-o", program])
        for command, *rest in LUA_QUESTIONS:
            words = [self.limn, "summary", command, program, *rest]
            seconds = statistics.median(
                processor_seconds(words, self.folder) for _ in range(self.rounds)
            )
            yield Row(
                [
                    f"`{' '.join([command, *rest])}`",
                    f"{seconds:.2f} s",
                    f"{MOST_SECONDS_FOR_A_QUESTION} s",
                ],
                seconds <= MOST_SECONDS_FOR_A_QUESTION,
            )

    def outcome(self, compiler: str, source: Path, flags: Sequence[str]) -> str:
        """`skipped` if the source does not compile by itself; else `passed` or what went wrong."""
        with tempfile.TemporaryDirectory() as folder:
            plain = [compiler, "-w", *flags, "-c", str(source), "-o", "unit.o"]
            done = subprocess.run(
                [*plain, self.plugin_for(compiler)], cwd=folder, capture_output=True
            )
            if done.returncode != 0:
                is_ours = subprocess.run(plain, cwd=folder, capture_output=True).returncode == 0
                return "does not compile" if is_ours else "skipped"
            merged = subprocess.run(
                [self.limn, "summary", "extract", "unit.o"], cwd=folder, capture_output=True
            )
        is_whole = merged.returncode == 0 and not json.loads(merged.stdout)["incomplete"]
        return "passed" if is_whole else "has no summary"

    def corpus_row(
        self, title: str, compiler: str, sources: Sequence[Path], flags: Sequence[str]
    ) -> Row:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = list(pool.map(lambda source: self.outcome(compiler, source, flags), sources))
        failures = [
            (source, each)
            for source, each in zip(sources, outcomes)
            if each not in ("passed", "skipped")
        ]
        for source, each in failures:
            print(f"{source.parent.name}/{source.name}: {each}", file=sys.stderr)
        counts = [outcomes.count("passed"), outcomes.count("skipped"), len(failures)]
        return Row([title, compiler, *map(str, counts)], not failures)

    def corpus(self) -> Iterator[Row]:
        [archive] = Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz")
        output_of(
            [
                "tar",
                "-xf",
                str(archive),
                "-C",
                str(self.folder),
                "--wildcards",
                "*/libgomp/testsuite",
            ]
        )
        [tests] = self.folder.glob("*/libgomp/testsuite")
        headers = output_of(["gcc", "-print-file-name=include"]).strip()
        for pattern, compilers in (
            ("*.c", ["gcc", "clang-19"]),
            ("*.C", ["g++", "clang++-19"]),
            ("*.[fF]*", ["gfortran"]),
        ):
            sources = sorted(tests.glob(f"libgomp.*/{pattern}"))
            for compiler in compilers:
                # Clang borrows GCC's omp.h and openacc.h, but cannot read one attribute of theirs.
                more = (
                    ["-idirafter", headers, "-D__malloc__(x)="]
                    if "clang" in compiler
                    else ["-cpp"] * (compiler == "gfortran")
                )
                yield self.corpus_row(
                    "libgomp's tests", compiler, sources, ["-fopenmp", "-fopenacc", *more]
                )
        sources = sorted([*GOOGLETEST.glob("*/src/*-all.cc"), *GOOGLETEST.glob("*/samples/*.cc")])
        for compiler in ("g++", "clang++-19"):
            yield self.corpus_row("googletest and its samples", compiler, sources, GOOGLETEST_FLAGS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--corpus", action="store_true")
    parser.add_argument("--lua", type=Path, metavar="FOLDER", help="the folder of Lua's sources")
    arguments = parser.parse_args()
    if arguments.lua is not None and not (arguments.lua / "lvm.c").exists():
        parser.error(f"{arguments.lua} has no lvm.c")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.build.resolve(), Path(folder), arguments.rounds)
        if arguments.corpus:
            return (
                0
                if print_table(["Code", "Compiler", "Passed", "Skipped", "Failed"], bench.corpus())
                else 1
            )
        tables = [
            (["Code", "Compiler", "Without", "With the plugin", "Target"], bench.compiling()),
            (["Command", "10,000 functions", "100,000", "Growth", "Target"], bench.merging()),
            (["JSON of", "Compiler", "Smaller", "Larger", "Growth", "Target"], bench.sizes()),
        ]
        if arguments.lua is not None:
            headings = ["Question about Lua", "Processor time", "Target"]
            tables.append((headings, bench.questions(arguments.lua.resolve())))
        outcomes = [print_table(headings, rows) for headings, rows in tables]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
