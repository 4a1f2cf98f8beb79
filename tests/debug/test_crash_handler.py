"""Reports of fatal signals and uncaught exceptions."""
import contextlib
import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest

from crash_reports import record_of
from toolchains import (
    CLANG,
    EVERY,
    GCC,
    MUSL,
    NATIVE,
    PROCESSORS,
    frames_in,
    marked,
    program_source,
)
from workspace import wait_until

pytestmark = pytest.mark.release_only

SOURCE = program_source("debug/programs/crashes.cpp")
FLAGS = "-g -O2 -D_GLIBCXX_ASSERTIONS -DFORBID_MALLOC"
STATIC = "-g -O2 -D_GLIBCXX_ASSERTIONS -static"
FAULT = marked(SOURCE, ("store", "store"), ("fault", "fault"), ("main", "main-fault"))


def crash(
    work, what, dies_by=signal.SIGSEGV, toolchain=GCC, flags=FLAGS, program=None, **environment
):
    done = toolchain.run(work, program or toolchain.build(SOURCE, flags), what, **environment)
    assert done.returncode == -dies_by, done.stderr
    return done


@pytest.mark.parametrize("flags", [FLAGS, STATIC])
@pytest.mark.parametrize("toolchain", EVERY, ids=str)
def test_a_fault_is_resolved_in_the_handler_without_malloc(work, toolchain, flags):
    text = crash(work, "fault", toolchain=toolchain, flags=flags).stderr
    assert re.match(
        r"fatal signal in thread \d+ \(.*\): SIGSEGV: no memory at 0x0\naddresses:\n", text
    )
    assert frames_in(text) == FAULT
    assert re.search(rf"0: store at main.cpp:{FAULT[0][1]}:12 \(inlined\)", text)


@pytest.mark.parametrize(
    "what, dies_by",
    [
        (what, signal.SIGABRT)
        for what in ("assert", "abort", "at", "index", "free", "int", "terminate")
    ]
    + [
        ("null-call", signal.SIGSEGV),
        ("strlen", signal.SIGSEGV),
        ("bus", signal.SIGBUS),
        ("break", signal.SIGTRAP),
    ],
)
@pytest.mark.parametrize(
    "toolchain, flags",
    [(each, FLAGS) for each in EVERY] + [(each, STATIC) for each in PROCESSORS],
    ids=str,
)
def test_the_first_frame_is_the_users_line(work, toolchain, flags, what, dies_by):
    # musl does not check for a double free, but faults on it.
    dies_by = signal.SIGSEGV if (toolchain, what) == (MUSL, "free") else dies_by
    text = crash(work, what, dies_by, toolchain, flags).stderr
    assert frames_in(text) == marked(SOURCE, ("fail", what), ("main", "main"))


def test_without_debug_info_the_machinery_is_known_by_name(work):
    for what in ("at", "index", "assert"):
        text = crash(work, what, signal.SIGABRT, flags="-D_GLIBCXX_ASSERTIONS -static").stderr
        assert frames_in(text) == [("fail", 0), ("main", 0)]


def test_full_shows_the_machinery(work):
    names = [
        name
        for name, _ in frames_in(crash(work, "index", signal.SIGABRT, LIMN_BACKTRACE="full").stderr)
    ]
    assert "abort" in names and "std::vector<int, std::allocator<int> >::operator[]" in names


@pytest.mark.parametrize(
    "what, dies_by, headline",
    [
        ("null-call", signal.SIGSEGV, "SIGSEGV: a jump to 0x0, where there is no code"),
        ("trap", signal.SIGILL, "SIGILL: an illegal instruction, or a trap"),
        ("abort", signal.SIGABRT, "SIGABRT: the program aborted"),
        ("throw", signal.SIGABRT, "std::runtime_error: no x"),
        ("int", signal.SIGABRT, "int"),
    ],
)
def test_the_first_line_names_the_cause(work, what, dies_by, headline):
    assert crash(work, what, dies_by).stderr.splitlines()[0].endswith(f" (app): {headline}")


@pytest.mark.parametrize("what", ["throw", "noexcept", "rethrow", "future"])
@pytest.mark.parametrize("toolchain", EVERY, ids=str)
def test_an_exception_is_shown_where_it_was_thrown_even_after_unwinding(work, toolchain, what):
    text = crash(work, what, signal.SIGABRT, toolchain).stderr
    callers = {"future": [], "noexcept": [("promise", "promise"), ("main", "main-noexcept")]}
    assert frames_in(text) == marked(
        SOURCE, ("thrower", "thrower"), *callers.get(what, [("main", f"main-{what}")])
    )
    assert text.startswith("uncaught exception") and "SIGABRT" not in text


def test_an_exception_that_was_never_thrown_before_does_not_get_anothers_site(work):
    assert frames_in(crash(work, "made", signal.SIGABRT).stderr) == marked(SOURCE, ("main", "made"))


@pytest.mark.parametrize("what", ["overflow", "worker"])
@pytest.mark.parametrize("toolchain", EVERY, ids=str)
def test_a_stack_overflow_shows_both_ends_of_the_stack(work, toolchain, what):
    text = crash(work, what, toolchain=toolchain).stderr
    frames = frames_in(text)
    assert "SIGSEGV: stack overflow" in text
    assert {name for name, _ in frames[:6]} == {"ping", "pong"} and len(frames) < 16
    assert frames[-2] == marked(SOURCE, ("overflow", "overflow"))[0]
    omitted = int(re.findall(r"\((\d+) frames are left out\)", text)[-1])
    assert omitted > 1000
    assert int(re.findall(r"(?m)^ *(\d+): ", text)[-1]) == omitted + len(frames) - 1


def test_a_corrupt_heap_a_tiny_stack_and_a_forked_child_make_no_difference(work):
    for what in ("heap", "small"):
        assert frames_in(crash(work, what).stderr)[:2] == FAULT[:2]
    done = work.run(GCC.build(SOURCE, FLAGS), "fork")
    assert done.returncode == signal.SIGSEGV
    assert frames_in(done.stderr) == FAULT[:2] + marked(SOURCE, ("main", "main-fork"))


def test_one_of_several_crashing_threads_reports_and_main_cannot_exit_meanwhile(work):
    with subprocess.Popen(
        [GCC.build(SOURCE, FLAGS), "together"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={"LIMN_BACKTRACE": "full"},
        cwd=work.folder,
    ) as process:
        assert process.stderr.readline().startswith("fatal signal")
        process.stdin.close()
        rest = process.stderr.read()
    assert process.returncode == -signal.SIGSEGV
    assert "fatal signal" not in rest and frames_in(rest)[-1][0] == "__clone3"


def test_a_threads_signal_stack_is_freed_when_it_ends(work):
    assert work.run(GCC.build(SOURCE, FLAGS), "threads").returncode == 0


@pytest.mark.parametrize("what, dies_by", [("fault", signal.SIGSEGV), ("throw", signal.SIGABRT)])
def test_an_earlier_handler_runs_once_after_the_report(work, what, dies_by):
    text = crash(work, what, dies_by, EARLIER="1").stderr
    assert (
        text.count("backtrace:") == 1
        and text.count("earlier") == 1
        and text.endswith("\nearlier\n")
    )


def test_a_sent_signal_that_was_ignored_stays_ignored(work):
    done = work.run(GCC.build(SOURCE, FLAGS), "ignored", env={"EARLIER": "1"})
    assert (done.returncode, done.stderr) == (0, "")


def test_the_process_dies_in_the_context_of_the_fault(work):
    """The debugger sees the last signal as a core dump would record it, wherever those go."""
    text = work.run(
        "gdb",
        "-batch",
        "-nx",
        "-ex",
        "run fault",
        "-ex",
        "continue",
        "-ex",
        "echo again\\n",
        "-ex",
        "bt 1",
        "-ex",
        "print $_siginfo.si_code",
        "-ex",
        "continue",
        GCC.build(SOURCE, FLAGS),
    ).stdout.split("again\n")[1]
    assert re.search(rf"#0 .*store .*main.cpp:{FAULT[0][1]}", text)
    assert "$1 = 1\n" in text and "terminated with signal SIGSEGV" in text


def test_json_goes_to_the_chosen_descriptor(work):
    done = crash(work, "fault", JSON="1", FD="1")
    record = record_of(done.stdout)
    assert done.stderr == ""
    assert (record["kind"], record["signal"], record["fault_address"]) == (
        "signal",
        "SIGSEGV",
        "0x0",
    )
    assert [(frame["function"], frame["line"]) for frame in record["frames"]] == FAULT
    assert [frame["inlined"] for frame in record["frames"]] == [True, False, False]
    assert record["addresses"][0].items() <= record["frames"][0].items()
    assert len(record["addresses"]) == 5 and all(each["build_id"] for each in record["addresses"])
    thrown = record_of(crash(work, "noexcept", signal.SIGABRT, JSON="1").stderr)
    assert (thrown["type"], thrown["message"]) == ("std::runtime_error", "no x")
    deep = record_of(crash(work, "overflow", JSON="1").stderr)
    assert sum(each.get("omitted_before", 0) for each in deep["frames"]) > 1000


def test_a_descriptor_that_cannot_be_written_is_refused(work):
    assert work.run(GCC.build(SOURCE, FLAGS), "fault", env={"FD": "77"}).returncode == 9


def test_a_closed_or_a_full_pipe_does_not_change_how_the_process_dies(work):
    for is_closed in (True, False):
        reader, writer = os.pipe2(os.O_NONBLOCK)
        if is_closed:
            os.close(reader)
        else:
            os.write(writer, bytes(1 << 20))
        for what, number in [("fault", signal.SIGSEGV), ("throw", signal.SIGABRT)][: 1 + is_closed]:
            done = subprocess.run(
                [GCC.build(SOURCE, FLAGS), what], stderr=writer, cwd=work.folder, timeout=100
            )
            assert done.returncode == -number


def resolved_later(work, text):
    addresses = text.split("backtrace:")[0]
    answers = work.limn("symbolize", "--trace", "--json", GCC.build(SOURCE, FLAGS), stdin=addresses)
    lines = [
        frame["line"]
        for answer in answers.splitlines()[:2]
        for frame in json.loads(answer)["frames"]
    ]
    return lines == [line for _, line in FAULT]


def slow_program(work):
    """Its debug link names a sparse file of 64 GiB, whose checksum has to be worked out."""
    work.shell(
        f"objcopy --remove-section=.note.gnu.build-id {GCC.build(SOURCE, FLAGS)} slow.debug"
        f" && objcopy --strip-debug --add-gnu-debuglink=slow.debug {GCC.build(SOURCE, FLAGS)} slow"
        " && truncate -s 64G slow.debug"
    )
    return "./slow"


def test_addresses_and_build_ids_outlast_the_time_limit(work):
    program = slow_program(work)
    text = crash(work, "fault", program=program, LIMIT="100").stderr
    assert "resolving passed its time limit of 100 ms" in text and resolved_later(work, text)
    record = record_of(crash(work, "fault", program=program, LIMIT="100", JSON="1").stderr)
    assert "time limit" in record["error"] and record["frames"][0]["build_id"]
    (work / "slow.debug").unlink()


def test_addresses_and_build_ids_outlast_a_fault_in_resolving(work):
    command = [slow_program(work), "fault"]
    with work.start(
        *command, stderr=subprocess.PIPE, text=True, env={"LIMIT": "200000"}
    ) as process:
        maps = Path(f"/proc/{process.pid}/maps")
        wait_until(lambda: "slow.debug" in maps.read_text(), process)
        os.truncate(work / "slow.debug", 0)
        text = process.stderr.read()
    assert process.returncode == -signal.SIGSEGV
    assert "resolving failed" in text and resolved_later(work, text)


def test_addresses_and_build_ids_need_no_memory_and_no_resolving(work):
    source = SOURCE.replace("  std::thread([] {}).join();\n", "\n")
    text = crash(work, "fault", program=GCC.build(source, FLAGS), NO_MEMORY="1").stderr
    assert "ran out of memory" in text and len(re.findall(r"\(BuildId: \w{40}\)", text)) == 5
    text = crash(work, "fault", LIMIT="0").stderr
    assert "backtrace:" not in text and resolved_later(work, text)


@pytest.mark.parametrize("change", ["rm app", "cp /bin/true new && mv new app"])
@pytest.mark.parametrize("flags", [FLAGS, f"{FLAGS} -Wl,--build-id=none"])
def test_a_program_that_was_deleted_or_replaced_keeps_its_symbols(work, flags, change):
    work.shell(f"cp {GCC.build(SOURCE, flags)} app")
    text = crash(work, "fault", program="./app", FIRST=change).stderr
    assert frames_in(text) == FAULT and f"({work / 'app'}+0x" in text


def test_a_program_that_the_loader_was_asked_to_run_keeps_its_symbols(work):
    done = work.run("/lib64/ld-linux-x86-64.so.2", GCC.build(SOURCE, FLAGS), "fault")
    assert frames_in(done.stderr) == FAULT


def on_terminal(work, program, **environment):
    controller, terminal = pty.openpty()
    subprocess.run(
        [program, "fault"], stderr=terminal, cwd=work.folder, env={"TERM": "xterm", **environment}
    )
    os.close(terminal)
    # A terminal hands its text over in pieces, and then fails with EIO.
    text = b""
    with open(controller, "rb", buffering=0) as screen, contextlib.suppress(OSError):
        while piece := screen.read(1 << 16):
            text += piece
    return text.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("toolchain", NATIVE, ids=str)
def test_a_terminal_gets_colour_and_source(work, toolchain):
    program = toolchain.build(SOURCE.replace("  *nowhere = value", "\t*nowhere = value"), FLAGS)
    coloured, plain = on_terminal(work, program), on_terminal(work, program, NO_COLOR="1")
    assert "\x1b[1mstore\x1b[0m" in coloured and "\x1b" not in plain and "addresses:" not in plain
    assert (
        f"{FAULT[0][1]} |     *nowhere = value;  // store\n            |              ^\n" in plain
    )


def test_source_that_is_newer_than_the_program_is_not_shown(work):
    work.write({"main.cpp": SOURCE})
    work.shell(
        f"{CLANG.cxx} -std=c++17 -g main.cpp -o app {CLANG.limn_flags}"
        " && touch -d '1 hour' main.cpp"
    )
    text = on_terminal(work, "./app", NO_COLOR="1")
    assert frames_in(text) == FAULT and "|" not in text
