"""Panics and assertions, in C++ and in C."""
import json
import re
import signal

import pytest

from toolchains import CLANG, EVERY, GCC, NATIVE, frames_in, marked, program_source, prefix
from workspace import line_of

pytestmark = pytest.mark.release_only

SOURCE = program_source("debug/programs/panics.cpp")


def panic(work, *arguments, toolchain=GCC, flags="-g", **environment):
    done = toolchain.run(work, toolchain.build(SOURCE, flags), *arguments, **environment)
    assert done.returncode == -signal.SIGABRT, done.stderr
    return done


@pytest.mark.parametrize(
    "which, mark, message",
    [
        ("0", "first", "first"),
        ("1", "second", "first"),
        ("2", "plain", "assertion failed: which != 2 && which < 9"),
        ("3", "worded", "tile 3 is empty"),
    ],
)
@pytest.mark.parametrize("flags", ["-g", "-g -O2"])
@pytest.mark.parametrize("toolchain", EVERY, ids=str)
def test_the_first_frame_is_the_line_of_the_message(work, toolchain, flags, which, mark, message):
    text = panic(work, which, toolchain=toolchain, flags=flags, LIMN_BACKTRACE="1").stderr
    expected = marked(SOURCE, ("inner", mark), ("main", "main"))
    assert re.match(rf"main.cpp:{expected[0][1]}:[1-9]\d*: panic: {message}\nbacktrace:\n", text)
    assert frames_in(text) == expected


@pytest.mark.parametrize(
    "flags, setting, has_trace",
    [
        ("-g", "", True),
        ("-g", "0", False),
        ("-g -O2", "", False),
        ("-g -O2", "1", True),
        ("-g -O2", "0", False),
    ],
)
def test_the_variable_overrides_the_build(work, flags, setting, has_trace):
    lines = panic(work, "0", flags=flags, LIMN_BACKTRACE=setting).stderr.splitlines()
    assert len(lines) == (4 if has_trace else 1)


def test_full_shows_the_panics_own_frames_and_the_runtimes(work):
    names = [name for name, _ in frames_in(panic(work, "0", LIMN_BACKTRACE="full").stderr)]
    assert names[0] == "limn_detail_panic" and names[-1] == "_start"
    assert names[names.index("inner") - 1] == "limn::debug::panic"


@pytest.mark.parametrize("flags", ["-O0", "-O0 -std=c++20"])
def test_without_debug_info_there_are_names_and_still_a_column(work, flags):
    line = line_of(SOURCE, "// first")
    assert (
        panic(work, "0", flags=flags).stderr
        == f"main.cpp:{line}:10: panic: first\nbacktrace:\n  0: inner\n  1: main\n"
    )


def test_limns_inline_frames_are_hidden_with_line_tables_alone(work):
    text = panic(work, "0", toolchain=CLANG, flags="-gline-tables-only").stderr
    assert frames_in(text) == marked(SOURCE, ("inner", "first"), ("main", "main"))


def test_a_message_keeps_its_lines_and_cannot_steer_the_terminal(work):
    assert panic(work, "4", LIMN_BACKTRACE="0").stderr.endswith("panic: a\\x00b\\x1b[2J\nnext\n")


def test_a_function_can_panic_for_its_caller(work):
    assert panic(work, "5").stderr.startswith(f"main.cpp:{line_of(SOURCE, '// required')}:")


def test_of_threads_that_panic_together_one_prints_a_whole_backtrace(work):
    for _ in range(10):
        text = panic(work, "6", LIMN_BACKTRACE="full").stderr
        assert text.count("backtrace:") == 1
        assert frames_in(text)[-1][0] == "__clone3"
        assert len(re.findall(r"(?m)^main.cpp:\d+:\d+: panic: first$", text)) >= 2


def test_a_later_panic_prints_only_its_message(work):
    text = panic(work, "7").stderr
    assert text.count("panic: first") == 2 and text.count("backtrace:") == 1


@pytest.mark.parametrize("flags", ["-g", "-g -O2"])
def test_with_the_crash_handler_a_panic_is_reported_once(work, flags):
    text = panic(work, "0", "text", flags=flags).stderr
    assert frames_in(text) == marked(SOURCE, ("inner", "first"), ("main", "main"))
    assert text.count("panic:") == 1 and "SIGABRT" not in text


def test_a_panic_reaches_the_crash_handlers_descriptor_too(work):
    done = panic(work, "2", "json", flags="-g -O2")
    record = json.loads(done.stdout)
    assert (record["kind"], record["line"]) == ("panic", line_of(SOURCE, "// plain"))
    assert done.stderr.endswith(f"panic: {record['message']}\n")
    assert [frame["function"] for frame in record["frames"]] == ["inner", "main"]


C_SOURCE = program_source("debug/programs/c_api.c")
C_FLAGS = "-g -std=c99 -Wall -Wextra -Wpedantic -Werror"


@pytest.mark.parametrize("toolchain", EVERY, ids=str)
def test_c_has_the_same_functions(work, toolchain):
    program = toolchain.build(C_SOURCE, C_FLAGS, "main.c")
    done = toolchain.run(work, program, "0")
    expected = marked(C_SOURCE, ("inner", "capture"), ("main", "main"))
    assert frames_in(done.stdout) == expected
    assert done.stdout.endswith(f"\ninner {expected[0][1]} 0\n0 0 0\n") and done.stderr == "done\n"
    text = toolchain.run(work, program, "4", "handled").stderr
    assert frames_in(text) == marked(C_SOURCE, ("inner", "fault"), ("main", "main"))


@pytest.mark.parametrize(
    "which, mark, message",
    [
        ("1", "panic", "no tiles"),
        ("2", "plain", "assertion failed: which != 2"),
        ("3", "worded", "three"),
    ],
)
@pytest.mark.parametrize("toolchain", NATIVE, ids=str)
def test_a_panic_in_c_has_a_column_too(work, toolchain, which, mark, message):
    text = toolchain.run(work, toolchain.build(C_SOURCE, C_FLAGS, "main.c"), which).stderr
    expected = marked(C_SOURCE, ("inner", mark), ("main", "main"))
    assert re.match(rf"main.c:{expected[0][1]}:[1-9]\d*: panic: {message}\n", text)
    assert frames_in(text) == expected


def test_a_cmake_project_that_has_only_c_can_link_the_library(work):
    project = """cmake_minimum_required(VERSION 3.16)
        project(client C)
        find_package(limn REQUIRED)
        add_executable(client main.c)
        target_link_libraries(client PRIVATE limn::debug)"""
    work.write({"main.c": C_SOURCE, "CMakeLists.txt": project})
    work.shell(f"cmake -B out -G Ninja -DCMAKE_PREFIX_PATH={prefix()} && ninja -C out")
    assert frames_in(work.shell("out/client 0")) == [("inner", 0), ("main", 0)]
