"""The checks for overruns, uninitialised values and NaNs."""
import re

import numpy
import pytest

from tiles import build, get, layout_text, put, run, stack_of
from toolchains import program_source
from traces import ask
from workspace import line_of

LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"]
BUGS = program_source("sim/programs/bugs.c")


def line_marked(source, mark):
    return line_of(source.replace("\n", ".\n"), f"// {mark}.")


def unset(use, name):
    line = line_marked(BUGS, name)
    return f"an uninitialised value {use}; it comes from `{name}`, declared at k.c:{line}"


PAST_ROW = "writes 4 bytes past the end of `row`: it has 16 bytes, and the offset is 16"
REASONS = {
    "past_global": PAST_ROW,
    "before_global": "reads 4 bytes before the start of `row`: it has 16 bytes, "
    "and the offset is -4",
    "into_another": "writes 4 bytes past the end of `row`: it has 16 bytes, and the offset is 24",
    "through_argument": PAST_ROW,
    "past_local": PAST_ROW.replace("row", "first"),
    "past_unrolled": PAST_ROW.replace("row", "small"),
    "past_variable_length": PAST_ROW.replace("row", "some"),
    "through_memory": PAST_ROW,
    "through_initializer": PAST_ROW,
    "through_constant": PAST_ROW,
    "past_constant": "reads 2 bytes past the end of `table`: it has 6 bytes, and the offset is 6",
    "past_literal": "reads 1 byte past the end of a constant: it has 4 bytes, and the offset is 4",
    "past_other_source": PAST_ROW.replace("row", "elsewhere"),
    "in_library": "writes 1 byte past the end of `name`: it has 4 bytes, and the offset is 4",
    "in_branch": unset("decides a branch", "flag"),
    "in_choice": unset("decides a branch", "sign"),
    "in_address": unset("decides an address", "indexes"),
    "in_send": unset("is sent", "sum"),
    "in_double": unset("is sent", "total"),
    "in_print": unset("is printed", "parts"),
    "in_global": unset("is left in `result`", "never"),
    "in_bit_field": unset("is left in `cell`", "own"),
    "after_copy": unset("is sent", "from"),
    "in_later_round": unset("is sent", "fresh"),
    "in_status": unset("is the tile's exit status", "status"),
    "after_jump": unset("is sent", "later"),
}


def build_bugs(work, *flags):
    layout = layout_text(len(REASONS), source=["k.c", "other.c"], rest=f"flags = {list(flags)}")
    work.write({"k.c": BUGS, "other.c": "int elsewhere[4], next = 1;", "k.toml": layout})
    work.limn("build", "k.toml", "-o", "out", "--flag=-include", "--flag=limn/device/tile.h")


def groups_by_tile(report):
    return {group["rects"][0][0]: group for group in report["groups"]}


@pytest.mark.parametrize("flags", [*LEVELS, "-march=rv32imc", "-march=rv32imafdc_zba_zbb_zbs"])
@pytest.mark.per_compiler
def test_each_bug_is_a_fault_at_its_line_with_its_variable(work, flags):
    # A tail call leaves no frame to look for.
    build_bugs(work, flags, "-fno-optimize-sibling-calls")
    groups = groups_by_tile(run(work).report)
    assert {name: groups.get(x, {}).get("reason") for x, name in enumerate(REASONS)} == REASONS
    for x, name in enumerate(REASONS):
        assert (name, line_marked(BUGS, name)) in stack_of(groups[x])


def test_a_finding_ends_the_trace_and_has_changed_nothing(work):
    build_bugs(work)
    report = run(work, "--trace").report
    [last] = ask(work, "show", "--tile", "0,0", "--last", "1")
    assert last["fault"] and last["frames"][0]["line"] == line_of(BUGS, "// past_global")
    assert last["step"] == report["instructions_by_tile"][0][0]
    assert get(work, "after", "--tile", "0,0") == 1


@pytest.mark.parametrize("flag", ["-O2", "-fPIC"])
def test_a_function_that_ends_in_the_c_library_keeps_its_line(work, flag):
    source = """float sums[64];
    LIMN_TASK(clear, active) { for (int i = 0; i <= 64; ++i) sums[i] = 0; }
    int main(void) {}"""
    build(work, source, options=[f"--flag={flag}"])
    [group] = run(work).report["groups"]
    assert "past the end of `sums`" in group["reason"] and stack_of(group)[-1] == ("clear", 2)


def test_without_the_checks_the_same_build_runs_on(work):
    build(
        work,
        "float a[4] = {1}, b; int n = 4; int main(void) { a[n] = 1; *(volatile float*)&b = 7; }",
    )
    assert run(work).report["ending"] == "failed"
    assert run(work, "--no-checks").report["ending"] == "finished" and get(work, "b") == 7


@pytest.mark.parametrize("name", ["correct.c", "correct.cpp"])
@pytest.mark.parametrize(
    "flags", [*LEVELS, "-O2 -march=rv32imc", "-O3 -march=rv32imafdc_zba_zbb_zbs"]
)
@pytest.mark.per_compiler
def test_correct_code_raises_no_alarm(work, name, flags):
    options = [f"--flag={flag}" for flag in flags.split()]
    build(work, program_source(f"sim/programs/{name}"), name=name, options=options)
    done = run(work, "--stop-on-nan")
    assert (done.report["ending"], done.report["warnings"]) == ("finished", []), done.stderr


def test_a_pointer_that_the_host_has_set_is_not_tied_to_its_first_target(work):
    build(work, "int a[2], b[2], *p = a, *q = b; int main(void) { p[1] = 5; }")
    run(work)
    put(work, "p", get(work, "q"))
    assert run(work).report["ending"] == "finished" and get(work, "b").tolist() == [[[0, 5]]]


def test_a_global_may_hold_an_unset_value_until_the_last_handler_has_run(work):
    source = """
    int held;
    LIMN_HANDLER(on_word, LIMN_WEST) { held = limn_receive_i32(LIMN_WEST); }
    int main(void) {
      int unset[1];
      __asm__ volatile("" : : "r"(unset) : "memory");
      if (limn_tile_x() != 0) held = unset[0];  // store
      else limn_send_i32(LIMN_EAST, 1);
    }
    """
    build(work, source, 3)
    [group] = run(work, "--trace").report["groups"]
    assert group["rects"] == [[2, 0, 1, 1]] and "is left in `held`" in group["reason"]
    assert stack_of(group) == [("main", line_of(source, "// store"))] and group["earlier"]
    assert ask(work, "show", "--tile", "2,0", "--last", "1")[0]["fault"]


def test_a_build_by_another_clang_says_that_it_is_not_checked(work):
    work.write({"k.c": "int main(void) {}", "k.toml": layout_text()})
    work.write({"clang": '#!/bin/sh\n[ "$1" = -dumpversion ] && echo 20.1 || exec clang-19 "$@"\n'})
    work.shell("chmod +x clang && LIMN_CLANG=./clang limn build k.toml -o out")
    [warning] = run(work).report["warnings"]
    assert "were not checked" in warning and run(work, "--no-checks").report["warnings"] == []


NANS = """
#include <math.h>
volatile float zero, large = 3e38f;
volatile double large_double = 1e308;
volatile _Float16 large_half = 60000;
volatile __bf16 large_brain = 3e38f;
volatile long double large_long = 1e4000L;
volatile double result;
__attribute__((noinline)) float last(float x) { return logf(x); }  // 10
int main(void) {
  result = INFINITY * large + NAN;
  switch (limn_tile_x()) {
    case 0: result = 1 / zero; break;  // 0
    case 1: result = zero / zero; break;  // 1
    case 2: large *= 2; break;  // 2
    case 3: result = large_double * 10; break;  // 3
    case 4: large = large_double; break;  // 4
    case 5: large_half = large; break;  // 5
    case 6: large_brain += large_brain; break;  // 6
    case 7: large = sqrtf(zero - 1); break;  // 7
    case 8: result = exp(zero + 1000); break;  // 8
    case 9: large_long *= large_long; break;  // 9
    case 10: large = last(zero); break;
    case 11: { float sum = 0; int count = 0; large = sum / count; } break;  // 11
  }
}
"""
MADE = [
    r"an infinity from finite numbers: 1 / 0 is inf",
    r"a NaN from finite numbers: 0 / 0 is nan",
    r"an infinity from finite numbers: 3e\+38 . (2|3e\+38) is inf",
    r"an infinity from finite numbers: 1e\+308 \* 10 is inf",
    r"an infinity from finite numbers: \(float\)1e\+308 is inf",
    r"an infinity from finite numbers: \(_Float16\)3e\+38 is inf",
    r"an infinity from finite numbers: \S+ \+ \S+ is inf",
    r"a NaN from finite numbers: sqrtf?\(-1\) is nan",
    r"an infinity from finite numbers: exp\(1000\) is inf",
    r"an infinity from finite numbers: 1e\+4000 \* 1e\+4000 is inf",
    r"an infinity from finite numbers: logf\(0\) is -inf",
    r"a NaN from finite numbers: 0 / 0 is nan",
]


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-march=rv32imc", "-march=rv32imafdc"])
@pytest.mark.per_compiler
def test_a_nan_or_an_infinity_stops_its_tile_at_the_users_line_in_any_width(work, flags):
    build(work, NANS, len(MADE), options=[f"--flag={flags}"])
    assert run(work).report["ending"] == "finished"
    groups = groups_by_tile(run(work, "--stop-on-nan", "--no-checks").report)
    assert list(groups) == list(range(len(MADE)))
    for x, made in enumerate(MADE):
        assert re.fullmatch(f"makes {made}", groups[x]["reason"])
        assert stack_of(groups[x])[0][1] == line_marked(NANS, x)
        assert stack_of(groups[x])[-1][0] == "main"
    assert numpy.isnan(get(work, "result", "--tile", "0,0"))


def test_the_library_may_read_a_string_from_any_byte_of_the_last_variable_or_constant(work):
    source = """#include <string.h>
    char copy[16] = "set";
    char last[16];
    int main(void) {
      memset(last, 'a', 15);
      for (int i = 0; i < 16; ++i) {
        if (strlen(strcpy(copy, &last[i])) != 15u - i) return 1;
        if (strlen(strcpy(copy, &"abc"[i % 4])) != 3u - i % 4) return 2;
      }
    }"""
    work.write({"k.c": source, "k.toml": layout_text(1, 1, "k.c", rest='flags = ["-fno-builtin"]')})
    work.limn("run", "k.toml", "-o", "out")
