"""Compares Limn's answers about loops with what experts and a benchmark's authors say.

It takes the folders of mrnorman/miniWeather, UK-MAC/CloverLeaf_OpenACC, UK-MAC/CloverLeaf_ref and
LLNL/dataracebench, and measures on those that it is given. They are copied before they are built.
The exit code is 1 if a target is missed.
"""
import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from table import Row, print_table

Answer = dict[str, Any]

LEAST_PARALLEL_LOOPS = 175
WEATHER_MACROS = ["-D_NX=100", "-D_NZ=50", "-D_SIM_TIME=400", "-D_OUT_FREQ=400"]
# The loop that races has its fault only in this case.
WEATHER_MACROS += ["-D_DATA_SPEC=DATA_SPEC_GRAVITY_WAVES"]
FORTRAN_MODULES = sorted(Path("/usr/lib").glob("*/fortran/gfortran-mod-*"))
# These are model-labelled. In the first three a loop races with the code before or after it, and
# in the last with nothing, since Fortran makes an inner loop's index private.
NOT_CARRIED_BY_A_LOOP = ["*-nowait-*", "*-taskwait-*", "*barrier-*", "*-doall2-*.f95"]
SLIPS = [
    ("viscosity_kernel.f90", "not-mapped", "celldx"),
    ("viscosity_kernel.f90", "not-mapped", "celldy"),
    ("miniWeather_mpi_openacc.F90", "race", "tend"),
]


class Limn:
    def __init__(self, build: Path) -> None:
        self.command = [str(build / "bin" / "limn"), "summary"]
        self.flags = self.output("flags", "gcc").split()

    def output(self, *words: str, folder: Path | None = None) -> str:
        done = subprocess.run([*self.command, *words], cwd=folder, capture_output=True, text=True)
        if not done.stdout and done.returncode != 0:
            sys.exit(done.stderr)
        return done.stdout

    def ask(self, question: str, program: Path, *words: str) -> list[Answer]:
        text = self.output(question, program.name, *words, "--json", folder=program.parent)
        return [json.loads(line) for line in text.splitlines()]


def run(folder: Path, command: Sequence[str]) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)


def build_cloverleaf(limn: Limn, source: Path, folder: Path, flags: str) -> Path:
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".git"))
    options = " ".join([*limn.flags, "-O0", "-foffload=disable", "-ffree-line-length-none", flags])
    variables = ["COMPILER=GNU", "FLAGS_GNU=", "CFLAGS_GNU=", "OMP_GNU="]
    run(folder, ["make", *variables, f"OPTIONS={options}", f"C_OPTIONS={options}"])
    return folder / "clover_leaf"


def build_weather(limn: Limn, source: Path, folder: Path, flags: str) -> Path:
    folder.mkdir()
    shutil.copy(source, folder)
    compiler = ["mpicxx"]
    if source.suffix == ".F90":
        compiler = ["mpif90", "-ffree-line-length-none", *(f"-I{each}" for each in FORTRAN_MODULES)]
    options = [*limn.flags, *WEATHER_MACROS, "-foffload=disable", *flags.split()]
    run(folder, [*compiler, *options, source.name, "-lpnetcdf", "-o", "weather"])
    return folder / "weather"


def build_ports(limn: Limn, options: argparse.Namespace, folder: Path, flags: str) -> list[Path]:
    folder.mkdir()
    weather = options.miniweather / "fortran", options.miniweather / "c"
    return [
        build_cloverleaf(limn, options.cloverleaf_openacc, folder / "clover", flags),
        build_weather(limn, weather[0] / "miniWeather_mpi_openacc.F90", folder / "f", flags),
        build_weather(limn, weather[1] / "miniWeather_mpi_openacc.cpp", folder / "c", flags),
    ]


@dataclass
class ExpertLoop:
    """A loop under a directive, with the clauses of that directive and of those within it."""

    source: Path
    line: int
    private: set[str] = field(default_factory=set)
    reduced: set[str] = field(default_factory=set)

    def add_clauses(self, directive: str) -> None:
        for clause, names in (("private", self.private), ("reduction", self.reduced)):
            for listed in re.findall(rf"\b{clause}\s*\((?:[^:)]*:)?([^)]*)\)", directive):
                names.update(re.findall(r"\w+", listed))


def directives_of(source: Path) -> Iterator[tuple[int, str]]:
    """Gives each loop directive's text, with the number of the next line that is no directive."""
    directive = ""
    for number, line in enumerate(source.read_text(errors="replace").lower().splitlines(), 1):
        if own := re.match(r"\s*(?:!\$|#pragma )(?:acc|omp)\b(.*)", line):
            is_continued = directive.rstrip().endswith("&")
            directive = (directive if is_continued else "") + own[1]
        elif re.match(r"\s*(\w+\s*:\s*)?(do|for)\b", line):
            if re.search(r"\b(loop|for|do|simd|distribute|taskloop)\b", directive):
                if not directive.split()[0].startswith("end"):
                    yield number, directive.replace("&", "")
            directive = ""


def find_expert_loops(source: Path, surveyed: Sequence[Answer]) -> list[ExpertLoop]:
    directives = dict(directives_of(source))
    loops: list[ExpertLoop] = []
    outer_depth = None
    for each in surveyed:
        if outer_depth is not None and each["depth"] <= outer_depth:
            outer_depth = None
        if each["line"] in directives and not each["array_statement"]:
            if outer_depth is None:
                outer_depth = each["depth"]
                loops.append(ExpertLoop(source, each["line"]))
            loops[-1].add_clauses(directives[each["line"]])
    return loops


def explain_absence(limn: Limn, program: Path, loop: ExpertLoop, verdict: Answer, name: str) -> str:
    """Says why Limn has no clause for a variable that the experts list; empty if it cannot."""
    [needs] = limn.ask("offload", program, f"{loop.source.name}:{loop.line}")
    used = [each for each in needs["locals"] + needs["variables"] if each["name"] == name]
    if not any(each["written"] for each in used):
        return "the loop does not write it"
    return "it is a collapsed loop's index" if name in loop_indexes(loop, verdict) else ""


def loop_indexes(loop: ExpertLoop, verdict: Answer) -> list[str]:
    lines = loop.source.read_text().lower().splitlines()[loop.line - 1 :]
    return re.findall(r"(?:do|for)[\s(]+(\w+)\s*=", "\n".join(lines))[: verdict["collapse"]]


def compare_with_experts(limn: Limn, programs: Sequence[Path]) -> Iterator[Row]:
    counts: Counter[str] = Counter()
    for program in programs:
        surveyed = limn.ask("loops", program)
        for name in sorted({each["file"] for each in surveyed}):
            own = [each for each in surveyed if each["file"] == name]
            for loop in find_expert_loops(program.parent / name, own):
                verdict = next(each for each in own if each["line"] == loop.line)
                counts["loops"] += 1
                counts[verdict["parallel"]] += 1
                place = f"{name}:{loop.line}"
                for reason in (verdict["dependences"] + verdict["reasons"])[:1]:
                    print(f"{place}: {verdict['parallel']}: {reason['message']}")
                clauses = verdict["clauses"]
                found = {*clauses["private"], *clauses["lastprivate"]} & loop.private
                found |= {*sum(clauses["reduction"].values(), [])} & loop.reduced
                counts["variables"] += len(loop.private | loop.reduced)
                counts["found"] += len(found)
                for variable in sorted((loop.private | loop.reduced) - found):
                    reason = "the loop is not parallel"
                    if verdict["parallel"] == "yes":
                        reason = explain_absence(limn, program, loop, verdict, variable)
                    counts["explained"] += bool(reason)
                    print(f"{place}: no clause for {variable}: {reason or 'UNEXPLAINED'}")
    result = f"{counts['yes']} of {counts['loops']}; {counts['no']} no, {counts['unknown']} unknown"
    yield Row(
        ["The experts' loops that are parallel", result, str(LEAST_PARALLEL_LOOPS)],
        counts["yes"] >= LEAST_PARALLEL_LOOPS,
    )
    result = f"{counts['found']} of {counts['variables']}; {counts['explained']} with a reason"
    yield Row(
        ["Their private and reduction variables", result, "all, or a reason"],
        counts["found"] + counts["explained"] == counts["variables"],
    )


def check_ports(limn: Limn, programs: Sequence[Path]) -> Iterator[Row]:
    warnings = [each for program in programs for each in limn.ask("check", program)[0]["warnings"]]
    for each in warnings:
        print(f"{each['file']}:{each['line']}: {each['message']} [{each['kind']}]")
    found = {
        (Path(each["file"]).name, each["kind"], name) for each in warnings for name in each["names"]
    }
    kinds = Counter(each["kind"] for each in warnings)
    count = len(found.intersection(SLIPS))
    yield Row(
        ["Known slips that `check` finds", f"{count} of {len(SLIPS)}", "all"], count == len(SLIPS)
    )
    all_kinds = ", ".join(f"{number} {kind}" for kind, number in sorted(kinds.items()))
    yield Row(["All its warnings", all_kinds, ""], True)


def find_members(limn: Limn, program: Path, port: Path) -> Row:
    listed = re.findall(r"copy(?:in)?\((chunk%\S*)\)", (port / "hydro.f90").read_text().lower())
    wanted = {re.sub(r"\(\d+\)", "", each) for each in listed}
    lines = (program.parent / "hydro.f90").read_text().lower().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.strip() == "do")
    text = limn.output("offload", program.name, f"hydro.f90:{line}", folder=program.parent)
    found = wanted & set(re.findall(r"chunk%[\w%]+", text))
    cells = ["Members in CloverLeaf's data region", f"{len(found)} of {len(wanted)}", "all"]
    return Row(cells, found == wanted)


def judge_benchmark(limn: Limn, source: Path, folder: Path) -> str:
    own = folder / source.name
    own.mkdir()
    compiler = {".c": "gcc", ".cpp": "g++"}.get(source.suffix, "gfortran")
    command = [compiler, *limn.flags, "-fopenmp", "-foffload=disable", "-w", "-c", str(source)]
    if compiler == "gfortran":
        command.append("-ffree-line-length-none")
    if subprocess.run([*command, "-o", "a.o"], cwd=own, capture_output=True).returncode != 0:
        return "not compiled"
    directives = dict(directives_of(source))
    loops = [each for each in limn.ask("loops", own / "a.o") if each["line"] in directives]
    warnings = limn.ask("check", own / "a.o")[0]["warnings"]
    kinds = {each["kind"] for each in warnings}
    has_warning = bool(kinds & {"race", "missing-private", "missing-reduction"})
    if "-yes" not in source.name:
        return "a warning of a race" if has_warning else "no warning of a race"
    if not loops:
        return "no parallel loop"
    if any(each["parallel"] != "yes" for each in loops):
        return "not yes, and check warns" if has_warning else "not yes"
    if has_warning:
        return "yes with the clause that check asks for"
    is_outside = any(source.match(pattern) for pattern in NOT_CARRIED_BY_A_LOOP)
    return "yes, and no loop carries the race" if is_outside else "yes, which is wrong"


def judge_benchmarks(limn: Limn, root: Path, folder: Path) -> Iterator[Row]:
    folder.mkdir()
    sources = sorted(root.glob("micro-benchmarks*/DRB*"))
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda source: judge_benchmark(limn, source, folder), sources))
    counts = Counter(("-yes" in source.name, each) for source, each in zip(sources, results))
    for source, result in zip(sources, results):
        if result.startswith(("yes,", "a warning")):
            print(f"{source.name}: {result}")
    for (races, result), count in sorted(counts.items(), reverse=True):
        group = "with a race" if races else "without"
        yield Row([f"DataRaceBench, {group}: {result}", str(count), ""], "wrong" not in result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    for name in ("miniweather", "cloverleaf-openacc", "cloverleaf-ref", "dataracebench"):
        parser.add_argument(f"--{name}", type=lambda text: Path(text).resolve(), metavar="FOLDER")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build here, and keep it")
    options = parser.parse_args()
    limn = Limn(options.build.resolve())
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if options.miniweather and options.cloverleaf_openacc:
            rows += compare_with_experts(limn, build_ports(limn, options, folder / "serial", ""))
            rows += check_ports(limn, build_ports(limn, options, folder / "ported", "-fopenacc"))
        if options.cloverleaf_ref and options.cloverleaf_openacc:
            program = build_cloverleaf(limn, options.cloverleaf_ref, folder / "ref", "-fopenmp")
            rows.append(find_members(limn, program, options.cloverleaf_openacc))
        if options.dataracebench:
            rows += judge_benchmarks(limn, options.dataracebench, folder / "races")
    if not rows:
        print("It needs the folders of the codes; see --help.")
    elif not print_table(["Measure", "Limn", "Target"], rows):
        sys.exit(1)


if __name__ == "__main__":
    main()
