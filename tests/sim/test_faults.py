"""What `limn run` says when a kernel goes wrong, and what it keeps."""
import json
import os
import pty
import re
import signal
import subprocess

import numpy
import pytest

from tiles import build, get, put, run, stack_of
from toolchains import marked, program_source
from workspace import line_of

FAULTS = program_source("sim/programs/faults.c")
POKE = ("poke", "poke")
CASES = {
    1: ("bad access: a store to 0x0, a null pointer", [POKE, ("commit", "null")]),
    2: ("reads 4 bytes past the end of `last`: it has 16", [("commit", "beyond")]),
    3: (r"bad access: a store to \S+, which is read-only", [POKE, ("commit", "constant")]),
    4: ("bad access: a jump to 0x0, a null pointer", [("commit", "call")]),
    5: ("illegal instruction 0xffffffff", [("commit", "illegal")]),
    6: ("illegal instruction 0x0000: a trap", [("commit", "trap")]),
    7: ("stack overflow", [("recurse", "recurse"), ("commit", "recursion")]),
    8: ("stack overflow", [("commit", "huge")]),
    9: (r"assertion failed: first \(zero == 1\)", [("commit", "first")]),
    10: (r"assertion failed: second \(zero == 2\)", [("commit", "second")]),
    11: ("assertion failed: zero > 3", [("commit", "assert")]),
    12: ("a send to the east, where there is no neighbour", [("commit", "send")]),
    13: ("a receive from the north, where there is no neighbour", [("commit", "receive")]),
    14: ("a direction that is not", [("commit", "direction")]),
    15: ("plain is not declared with LIMN_TASK", [("commit", "activate")]),
    16: ("bad access: a store to 0x0", [("commit", "copy")]),
    17: ("bad access: a load from 0x0", [("commit", "print")]),
    18: ("illegal instruction 0x10500073", [("commit", "wfi")]),
    19: ("aborted", [("commit", "abort")]),
    20: (r"bad access: a jump to \S+, which is not code", [("commit", "data")]),
    21: (r"bad access: a load from \S+, past the tile's last", [("commit", "wild")]),
    22: (r"bad access: an atomic one to \S+, which is not aligned", [("commit", "atomic")]),
}
# The function in which the fault is, where the case does not say the line.
INNERMOST = {7: "recurse", 8: "huge_frame", 16: "memcpy", 19: "abort"}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.per_compiler
def test_each_fault_is_reported_at_its_line_and_nothing_is_lost(work, level):
    build(work, FAULTS, 2, options=[f"--flag={level}"])
    for which, (reason, frames) in CASES.items():
        put(work, "which", numpy.full((1, 2), which, numpy.int32))
        done = run(work)
        [group] = done.report["groups"]
        expected = marked(FAULTS, *frames, ("main", "main"))
        assert (done.returncode, group["rects"]) == (1, [[1, 0, 1, 1]]), which
        assert re.match(reason, group["reason"]), (which, group)
        if which in INNERMOST:
            assert stack_of(group)[0][0] == INNERMOST[which]
            assert stack_of(group)[-len(expected) :] == expected, which
        else:
            assert stack_of(group) == expected, which
        assert f"tile (1,0): {group['reason']}\n" in done.stderr
        assert [each["value"] for each in done.prints if each["kind"] == "value"] == [0, 1]
        assert get(work, "reached").tolist() == [[8, 7]], which


def test_the_text_has_inlined_frames_and_the_line_and_a_recursion_is_cut_short(work):
    build(work, FAULTS, 2)
    put(work, "which", numpy.int32(1), "--tile", "1,0")
    assert re.search(
        rf"  0: poke at k.c:{line_of(FAULTS, '// poke')}:\d+ \(inlined\)\n +\*place = 1;.*\n"
        r"  1: commit at k.c:\d+:\d+\n  2: main at ",
        work.run("limn", "run", "out").stderr,
    )
    put(work, "which", numpy.int32(7), "--tile", "1,0")
    text = work.run("limn", "run", "out").stderr
    assert len(text.splitlines()) < 25 and re.search(r"\.\.\. \d{3,} more calls", text)


CALLERS = {
    "leaf": {"early_exit", "tail_call", "main"},
    "early_exit": {"large_frame"},
    "large_frame": {"variable_frame"},
    "variable_frame": {"main"},
    "tail_call": {"main"},
}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_stack_is_right_at_every_instruction(work, level):
    """Tile n runs n instructions fewer of the program, so one run stops it everywhere."""
    sled = """
    __attribute__((constructor)) static void delay(void) {
      __asm__ volatile("la t0, 1f; sub t0, t0, %0; jr t0; .rept 400; c.nop; .endr; 1:"
                       : : "r"(2 * limn_tile_x()) : "t0");
    }
    """
    build(work, program_source("sim/programs/calls.c") + sled, 400, options=[f"--flag={level}"])
    whole = run(work).report["instructions_by_tile"][0][0]
    assert whole < 400
    seen = set()
    for group in run(work, "--instruction-limit", whole).report["groups"]:
        names = [name for name, _ in stack_of(group)]
        seen.update(names[:1])
        if names and names[0] != "delay":
            assert names[-1] == "main", names
            assert all(outer in CALLERS[inner] for inner, outer in zip(names, names[1:])), names
    assert seen >= {*CALLERS, "main"}


RING = """
int waited;
static void wait_for(int direction) {
  waited = 1;
  waited += limn_receive_i32(direction);  // receive
}
int main(void) {
  const int ring[2][2] = {{LIMN_EAST, LIMN_SOUTH}, {LIMN_NORTH, LIMN_WEST}};
  LIMN_PRINTF(limn_tile_output(), "here");
  if (limn_tile_x() < 2) wait_for(ring[limn_tile_y()][limn_tile_x()]);  // ring
  else if (limn_tile_y() == 0) wait_for(LIMN_WEST);  // behind
  else if (limn_tile_x() == 2) for (;;) limn_send_i32(LIMN_EAST, 1);  // send
  return 0;
}
"""


def test_a_deadlock_has_tiles_grouped_by_stack_and_who_waits_for_whom(work):
    build(work, RING, 5, 2)
    done = run(work)
    assert done.report["ending"] == "deadlock" and len(done.prints) == 10
    groups = {str(group["rects"]): group for group in done.report["groups"]}
    behind = groups["[[2, 0, 3, 1]]"]
    assert behind["reason"] == "waiting to receive from the west"
    assert stack_of(behind) == marked(RING, ("wait_for", "receive"), ("main", "behind"))
    assert stack_of(groups["[[2, 1, 1, 1]]"]) == marked(RING, ("main", "send"))
    assert {"tile": [2, 1], "to": "send", "for": [3, 1]} in done.report["waits"]
    assert "deadlock: of 10 tiles, 8 waiting, 2 finished" in done.stderr
    assert done.stderr.split("\nthe oldest")[0].endswith(
        "who waits for whom:\n"
        "  a cycle of 4 tiles:\n"
        "    tile (0,0) waits to receive from (1,0)\n"
        "    tile (1,0) waits to receive from (1,1)\n"
        "    tile (1,1) waits to receive from (0,1)\n"
        "    tile (0,1) waits to receive from (0,0)\n"
        "    behind that:\n"
        "      tile (2,0) waits to receive from (1,0)\n"
        "      tile (3,0) waits to receive from (2,0)\n"
        "      tile (4,0) waits to receive from (3,0)\n"
        "  tile (2,1) waits to send to (3,1), which has finished\n"
    )
    assert get(work, "waited").tolist() == [[1] * 5, [1, 1, 0, 0, 0]]
    printed = work.run("limn", "print", "out")
    assert printed.returncode == 1 and "deadlock" in printed.stderr


def test_the_report_of_a_large_deadlock_stays_short(work):
    source = "int main(void) { return limn_receive_i32(limn_tile_x() ? LIMN_WEST : LIMN_EAST); }"
    build(work, source, 40, 50)
    done = run(work)
    assert len(done.report["waits"]) == 2000 and len(done.stderr.splitlines()) < 80
    assert "1950 tiles (1-39,0-49): waiting to receive from the west" in done.stderr


ENDLESS = """
int started;
static void spin(void) { for (;;) {} }  // spin
int main(void) {
  started = 1;
  LIMN_PRINT(limn_tile_output(), " x: ", limn_tile_x());
  // Two tiles that keep each other busy must not starve the others.
  if (limn_tile_x() == 0) for (;;) limn_send_i32(LIMN_EAST, 1);
  if (limn_tile_x() == 1) for (;;) limn_receive_i32(LIMN_WEST);
  if (limn_tile_x() == 3) return limn_receive_i32(LIMN_WEST);
  spin();  // call
}
"""


def check_endless(work, report):
    [group] = [each for each in report["groups"] if each["rects"] == [[2, 0, 1, 1]]]
    assert stack_of(group) == marked(ENDLESS, ("spin", "spin"), ("main", "call"))
    assert get(work, "started").tolist() == [[1] * 4]
    assert work.run("limn", "print", "out").stdout.count(" x: ") == 4


@pytest.mark.parametrize("name", ["k.c", "k.cpp"])
def test_an_endless_loop_meets_either_limit(work, name):
    build(work, ENDLESS, 4, name=name)
    done = run(work, "--time-limit", "1")
    assert "stopped at the time limit of 1 s" in done.stderr
    assert "tile (3,0) waits to receive from (2,0), which is still running" in done.stderr
    check_endless(work, done.report)
    report = run(work, "--instruction-limit", "1e5").report
    assert (report["ending"], report["instructions_by_tile"][0][2]) == ("instruction_limit", 100000)
    check_endless(work, report)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_shows_progress_and_an_interrupted_run_is_kept(work, number):
    build(work, ENDLESS, 4)
    ours, theirs = pty.openpty()
    with work.start(
        *("limn", "run", "out", "--time-limit=0"),
        stdout=subprocess.PIPE,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # Reading then fails once the run has ended, where it would else wait for ever.
        os.close(theirs)
        shown = b""
        while not re.search(rb"[1-9]\d* million instructions, 0 of 4 tiles ended", shown):
            shown += os.read(ours, 4096)
        process.send_signal(number)
        assert process.stdout.read().count(b" x: ") == 4
    assert process.returncode == -number
    report = json.loads((work / "out/report.json").read_text())
    assert report["ending"] == "interrupted"
    check_endless(work, report)


SCATTER = """int main(void) {
  const int x = limn_tile_x();
  *(volatile int*)(x < 2 ? 0 : 0x70000000 + 4 * x) = 1;
}"""


def test_tiles_that_fault_on_one_line_keep_their_own_addresses_and_causes(work):
    build(work, SCATTER, 100)
    done = run(work)
    null, outside = done.report["groups"]
    assert null["reason"] == "bad access: a store to 0x0, a null pointer"
    assert null["rects"] == [[0, 0, 2, 1]] and "cases" not in null
    cause = "bad access: a store to {}, which is outside the tile's memory"
    assert outside["reason"] == cause.format("each tile's own address")
    assert [(each["reason"], each["rects"]) for each in outside["cases"]] == [
        (cause.format(hex(0x70000000 + 4 * x)), [[x, 0, 1, 1]]) for x in range(2, 100)
    ]
    assert f"  tile (3,0): {cause.format('0x7000000c')}\n" in done.stderr
    assert "the details of 94 more tiles" in done.stderr and done.stderr.count("\n") < 20


def test_two_accesses_of_one_line_are_told_apart(work):
    line = "int main(void) { return limn_tile_x() ? *first + 1 : *second * 3; }"
    build(work, f"int *volatile first, *volatile second;\n{line}", 2, rest="flags = ['-O0']")
    columns = [group["frames"][0]["column"] for group in run(work).report["groups"]]
    assert columns == [line.index("*second") + 1, line.index("*first") + 1]


def test_a_status_other_than_0_fails_the_run(work):
    source = """#include <stdlib.h>
    int main(void) { if (limn_tile_x()) exit(limn_tile_x() - 1); return 3; }"""
    build(work, source, 3)
    groups = run(work).report["groups"]
    assert [(each["reason"], each["rects"]) for each in groups] == [
        ("main returned 3", [[0, 0, 1, 1]]),
        ("exited with status 1", [[2, 0, 1, 1]]),
    ]


def test_a_function_that_calls_only_abort_keeps_its_callers(work):
    source = """#include <stdlib.h>
    int count;
    __attribute__((noinline)) void check(void) { if (!count) abort(); ++count; }  // check
    int main(void) { check(); }  // main
    """
    build(work, source)
    [group] = run(work).report["groups"]
    assert stack_of(group)[1:] == marked(source, ("check", "check"), ("main", "main"))


def test_a_deadlock_names_the_blocked_handler_that_causes_it(work):
    source = """
    LIMN_HANDLER(on_word, LIMN_WEST) { limn_receive_i32(LIMN_WEST); limn_block(on_word); }
    int main(void) { while (limn_tile_x() == 0) limn_send_i32(LIMN_EAST, 1); }
    """
    build(work, source, 2)
    assert "tile (1,0) ended with on_word ready but blocked" in run(work).stderr


def test_a_kernels_text_stays_text_in_the_report(work):
    build(work, 'int main(void) { LIMN_DEVICE_ASSERT(limn_tile_output(), 0, "\\33[2J"); } // \x1b')
    done = work.run("limn", "run", "out")
    assert "\x1b" not in done.stdout + done.stderr and "assertion failed: \\x1b[2J" in done.stderr
