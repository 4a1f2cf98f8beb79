"""Random loops are run here, access by access, and what they touch is held against the verdicts."""
import os
import random
import re
from collections import defaultdict
from dataclasses import dataclass

import pytest

from ports import build, survey

SEEDS = int(os.environ.get("LIMN_SEEDS", 1))
LOOPS_IN_A_FILE = 150
# `flat` is behind a pointer in C, and is subscripted as if its rows were `n` long.
SHAPES = {"a": [(-20, 40)], "m": [(-2, 9), (0, 11)], "w": [(0, 3)], "flat": [(-200, 400)], "t": []}


@dataclass
class Loop:
    index: str
    first: str
    last: str
    step: int
    body: list


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def number(self, indexes):
        pick = self.random.choice
        terms = [pick([*indexes, *indexes, "n", "1", "2"]) for _ in range(pick([1, 1, 1, 2]))]
        terms[0] = pick(["", "", "", "", "2*"]) + terms[0]
        return pick(["+", "+", "-"]).join(terms) + pick(["", "", "", "+1", "-1", "+2"])

    def place(self, names, indexes):
        name = self.random.choice(names)
        if name == "flat":
            return name, [f"({self.number(indexes)})*n+{self.number(indexes)}"]
        if name == "w":
            return name, [self.random.choice([indexes[-1], "0", "1", "2"])]
        return name, [self.number(indexes) for _ in SHAPES[name]]

    def statement(self, names, indexes):
        kind = self.random.choice(["set"] * 5 + ["if", "loop", "loop", "call", "skip"])
        if kind == "if":
            test = (
                f"{indexes[-1]} {self.random.choice(['<', '>', '=='])} {self.number(indexes[:-1])}"
            )
            branches = [
                self.block(names, indexes),
                self.random.choice([[], self.block(names, indexes)]),
            ]
            return "if", self.random.choice([test, "chance"]), *branches
        if kind == "loop" and len(indexes) < 3:
            return self.loop(names, indexes)
        if kind == "skip":
            return ("skip",)
        if kind == "call" and names != ["t"]:
            place = self.place([each for each in names if each != "t"], indexes)
            return "call", place, self.random.choice(["1", "2", "3", "n"])
        reads = [self.place(names, indexes) for _ in range(self.random.choice([0, 1, 1]))]
        return "set", self.place(names, indexes), reads

    def block(self, names, indexes):
        return [self.statement(names, indexes) for _ in range(self.random.choice([1, 1, 2]))]

    def loop(self, names, indexes):
        pick = self.random.choice
        ends = [pick(["0", "0", "1", *indexes]), pick(["n", "n-1", "n-1", "3", *indexes])]
        step = pick([1, 1, 1, 2, -1])
        index = "ijk"[len(indexes)]
        return Loop(
            index, *ends[:: 1 if step > 0 else -1], step, self.block(names, [*indexes, index])
        )

    def outer_loop(self):
        return self.loop(self.random.sample(sorted(SHAPES), self.random.choice([1, 1, 2])), [])


def write(statement, is_c):
    def place(name, subscripts):
        if not is_c:
            return f"{name}({','.join(reversed(subscripts))})" if subscripts else name
        starts = [0 if name == "flat" else -lower for lower, _ in SHAPES[name]]
        return name + "".join(f"[{each}+{start}]" for each, start in zip(subscripts, starts))

    def block(statements):
        return "".join(write(each, is_c) for each in statements)

    match statement:
        case Loop(index, first, last, step, body) if is_c:
            test = f"{index} {'<=' if step > 0 else '>='} {last}"
            return f"for (int {index} = {first}; {test}; {index} += {step}) {{\n{block(body)}}}\n"
        case Loop(index, first, last, step, body):
            return f"do {index} = {first}, {last}, {step}\n{block(body)}end do\n"
        case ("if", test, first, second):
            test = test.replace("chance", "dice[i] > 0" if is_c else "dice(i) > 0")
            form = (
                "if ({}) {{\n{}}} else {{\n{}}}\n" if is_c else "if ({}) then\n{}else\n{}end if\n"
            )
            return form.format(test, block(first), block(second))
        case ("skip",):
            return "if (dice[i] > 1) continue;\n" if is_c else "if (dice(i) > 1) cycle\n"
        case ("call", start, count):
            return (
                f"clear(&{place(*start)}, {count});\n"
                if is_c
                else f"call clear({place(*start)}, {count})\n"
            )
        case ("set", target, reads):
            value = f"sin({place(*reads[0])})" if reads else "1"
            return f"{place(*target)} = {value}{';' * is_c}\n"


def source_of(loops, is_c):
    if is_c:
        head = "#include <math.h>\nstatic void clear(double* x, int n) { "
        head += "for (int i = 0; i < n; i++) x[i] = 0; }\ndouble a[61], m[12][12], dice[99];\n"
        form = "void f{}(int n, double* restrict flat) {{\ndouble w[4], t;\n{}}}\n"
    else:
        head = "subroutine clear(x, n)\nreal :: x(n)\ndo i = 1, n\nx(i) = 0\nend do\nend\n"
        form = "subroutine f{}(n, a, m, flat, dice)\nreal :: a(-20:40), m(0:11, -2:9), w(0:3), t\n"
        form += "real :: flat(-200:400), dice(0:99)\n{}end\n"
    return head + "".join(
        form.format(number, write(each, is_c)) for number, each in enumerate(loops)
    )


class OutOfBounds(Exception):
    pass


class Skipped(Exception):
    pass


class Run:
    """It has the reads and writes of each iteration of the outer loop, in order."""

    def __init__(self, loop, n, dice):
        self.values = {"n": n}
        self.dice = dice
        self.iterations = []
        self.do(loop)

    def value(self, text):
        return eval(text, {}, self.values)

    def position(self, name, subscripts):
        position = 0
        for each, (lower, upper) in zip(subscripts, SHAPES[name]):
            if not lower <= self.value(each) <= upper:
                raise OutOfBounds
            position = position * (upper - lower + 1) + self.value(each) - lower
        return position

    def do(self, statement):
        match statement:
            case Loop(index, first, last, step, body):
                end = self.value(last) + (1 if step > 0 else -1)
                for self.values[index] in range(self.value(first), end, step):
                    self.iterations += [[]] if index == "i" else []
                    try:
                        list(map(self.do, body))
                    except Skipped:
                        pass
            case ("if", test, first, second):
                holds = self.dice[self.values["i"]] > 0 if test == "chance" else self.value(test)
                list(map(self.do, first if holds else second))
            case ("skip",) if self.dice[self.values["i"]] > 1:
                raise Skipped
            case ("call", (name, subscripts), count):
                start = self.position(name, subscripts)
                self.iterations[-1] += [
                    ("w", name, start + each) for each in range(self.value(count))
                ]
            case ("set", target, reads):
                for kind, (name, subscripts) in [*(("r", each) for each in reads), ("w", target)]:
                    self.iterations[-1].append((kind, name, self.position(name, subscripts)))

    def conflicts(self):
        users = defaultdict(set)
        for number, accesses in enumerate(self.iterations):
            for _, name, position in accesses:
                users[name, position].add(number)
        return {name for name, position in self.positions("w") if len(users[name, position]) > 1}

    def positions(self, wanted):
        return {each[1:] for accesses in self.iterations for each in accesses if each[0] in wanted}

    def names_read_before_written(self):
        return {
            name
            for accesses in self.iterations
            for at, (kind, name, position) in enumerate(accesses)
            if kind == "r" and ("w", name, position) not in accesses[:at]
        }


def runs_of(loop):
    dice = random.Random(0)
    for n in range(8):
        for sides in ([0], [1], [0, 1, 2]):
            try:
                yield n, Run(loop, n, [dice.choice(sides) for _ in range(9)])
            except OutOfBounds:
                pass


def fault_in(verdict, n, run):
    clauses = verdict["clauses"]
    private = set(clauses["private"])
    if wrong := (run.conflicts() - private) | (run.names_read_before_written() & private):
        return f"{wrong} conflict"
    for direction in ("copyin", "copyout", "copy"):
        for text in clauses[direction]:
            name, first, count = re.fullmatch(r"(\w+)(?:\[(.*):(.*)\])?", text).groups()
            used, written = (
                {at for own, at in run.positions(each) if own == name} for each in ("rw", "w")
            )
            if name == "dice" or count == "LENGTH" or not used:
                continue
            start = eval(first, {"n": n}) + 200 if first else 0
            size = (
                eval(count, {"n": n})
                if count
                else {"a": 61, "m": 144, "w": 4, "t": 1, "flat": 601}[name]
            )
            copied = set(range(start, start + size))
            if first and not used <= copied:
                return f"{text} leaves some out"
            if direction == "copyin" and written:
                return f"{text} is written"
            if direction == "copyout" and (
                written != copied or name in run.names_read_before_written()
            ):
                return f"{text} is not all overwritten"
    return None


@pytest.mark.per_compiler
@pytest.mark.parametrize("compiler", ["gcc", "clang-19", "gfortran"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_run_of_a_loop_contradicts_its_yes(work, compiler, seed):
    generator = Generator(f"{compiler} {seed}")
    loops = [generator.outer_loop() for _ in range(LOOPS_IN_A_FILE)]
    is_c = compiler != "gfortran"
    build(work, compiler, {"a.c" if is_c else "a.f90": source_of(loops, is_c)})
    verdicts = {each["function"]: each for each in survey(work) if each["depth"] == 0}
    free, found = 0, 0
    for number, loop in enumerate(loops):
        verdict = verdicts[f"f{number}"]
        runs = list(runs_of(loop))
        if not any(run.conflicts() for _, run in runs):
            free += 1
            found += verdict["parallel"] == "yes"
        for n, run in runs if verdict["parallel"] == "yes" else []:
            fault = fault_in(verdict, n, run)
            assert not fault, f"{fault} for n = {n} in f{number}:\n{write(loop, is_c)}"
    assert found >= 0.7 * free > 10
