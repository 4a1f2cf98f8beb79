"""The stacks of all threads, in a crash report and on demand."""
import re
import signal

import pytest

from crash_reports import record_of, sections_of
from toolchains import GCC, PROCESSORS, frames_in, marked, preload_library, program_source

pytestmark = pytest.mark.release_only

SOURCE = program_source("debug/programs/threads.cpp")
IDLE, LOCK, FAULT = marked(SOURCE, ("idle", "idle"), ("wait_for_lock", "lock"), ("main", "fault"))


def run(work, *words, toolchain=GCC, flags="-g", **environment):
    return toolchain.run(work, toolchain.build(SOURCE, flags), *words, **environment)


def first_frames(text):
    """The first frame under each heading, in which each id is N."""
    return {
        re.sub(r"\d+", "N", heading): frames[0] for heading, frames in sections_of(text).items()
    }


@pytest.mark.parametrize(
    "toolchain, flags", [(each, "-g") for each in PROCESSORS] + [(GCC, "-g -static")], ids=str
)
def test_a_crash_report_has_the_other_threads_with_like_stacks_grouped(work, toolchain, flags):
    done = run(work, "crash", "worker", "locker", "worker", toolchain=toolchain, flags=flags)
    assert done.returncode == -signal.SIGSEGV
    assert first_frames(done.stderr) == {
        "backtrace:": FAULT,
        "threads N, N (worker):": IDLE,
        "thread N (locker):": LOCK,
    }


def test_other_threads_are_left_alone_unless_they_are_asked_for(work):
    assert frames_in(run(work, "default", "worker").stderr) == [FAULT]


def test_threads_that_cannot_answer_are_named_and_do_not_hang_the_report(work):
    done = run(work, "crash", "deaf", "taker", "stuck", "worker")
    text = re.sub(r"\d+ \(", "N (", done.stderr)
    assert (
        "threads N (deaf), N (taker):\n     (the stack is unknown: signals are blocked)\n" in text
    )
    assert "thread N (stuck):\n     (the stack is unknown: no answer came in time)\n" in text
    assert done.returncode == -signal.SIGSEGV and IDLE in frames_in(text)


def test_a_thread_that_the_question_wakes_cannot_end_the_process(work):
    done = run(work, "crash", "leaver")
    assert done.returncode == -signal.SIGSEGV
    assert first_frames(done.stderr)["thread N (leaver):"][0] == "leave_when_woken"


def test_the_json_has_the_groups(work):
    workers, deaf = record_of(run(work, "json", "worker", "deaf", "worker").stderr)["other_threads"]
    assert [each["thread_name"] for each in workers["threads"]] == ["worker", "worker"]
    assert (workers["frames"][0]["function"], workers["frames"][0]["line"]) == IDLE
    assert deaf["state"] == "blocks_signals" and "addresses" not in deaf


def test_other_threads_addresses_can_be_resolved_later(work):
    text = run(work, "addresses", "worker").stderr
    assert not frames_in(text)
    resolved = work.limn("symbolize", "--trace", GCC.build(SOURCE), stdin=text)
    assert re.search(rf"idle at \S+:{IDLE[1]}:", resolved.split("(worker):")[1])


def test_the_preloaded_handler_reports_all_threads_if_it_is_told_to(work):
    done = run(work, "preloaded", "worker", LD_PRELOAD=preload_library(), LIMN_CRASH_THREADS="all")
    assert first_frames(done.stderr) == {"backtrace:": FAULT, "thread N (worker):": IDLE}


@pytest.mark.parametrize(
    "how, caller", [("capture", ("main", "capture")), ("signal", ("on_quit", "handler"))]
)
def test_a_hang_is_shown_on_demand_and_the_program_goes_on(work, how, caller):
    done = run(work, how, "locker", "deaf")
    assert done.returncode == 0 and "(deaf):\n     (the stack is unknown" in done.stdout
    assert first_frames(done.stdout) == {
        "thread N (app):": marked(SOURCE, caller)[0],
        "thread N (locker):": LOCK,
    }


def test_a_child_that_is_forked_during_a_question_has_its_own_handler_again(work):
    assert run(work, "fork", "stuck").returncode == 0


def test_a_thread_in_sigwait_is_left_alone_after_privileges_are_dropped(work):
    done = run(work, "other-user", "taker")
    assert done.returncode == 0 and "signals are blocked" in done.stdout


def test_two_threads_can_ask_and_release_caches_at_once(work):
    assert run(work, "together", "worker").stdout == "20\n"
