"""Where exceptions were thrown, caught or not, and their causes."""
import signal

import pytest

from crash_reports import record_of, sections_of
from toolchains import CLANG, GCC, PROCESSORS, frames_in, marked, preload_library, program_source

pytestmark = pytest.mark.release_only

SOURCE = program_source("debug/programs/exceptions.cpp")
FLAGS = "-g -O1"
BUILDS = [(each, FLAGS) for each in PROCESSORS] + [
    (GCC, f"{FLAGS} -static"),
    (CLANG, f"{FLAGS} -fuse-ld=lld -static-libstdc++"),
    (CLANG, f"{FLAGS} -fuse-ld=lld"),
]
THROWER = ("thrower", "thrower")
MAIN = ("main", "main")


def run(work, *words, toolchain=GCC, flags=FLAGS, **environment):
    return toolchain.run(work, toolchain.build(SOURCE, flags), *words, **environment)


@pytest.mark.parametrize(
    "what, frames",
    [
        ("rethrow", [THROWER, ("relay", "relay"), ("fail", "rethrow"), MAIN]),
        ("library", [("lookup", "lookup"), ("fail", "library"), MAIN]),
        ("future", [THROWER]),
        ("made", []),
    ],
)
@pytest.mark.parametrize("toolchain, flags", BUILDS, ids=str)
def test_a_caught_exception_has_its_throw_site_on_any_thread(work, toolchain, flags, what, frames):
    done = run(work, what, toolchain=toolchain, flags=flags)
    assert frames_in(done.stdout) == marked(SOURCE, *frames)
    assert (done.returncode, done.stderr) == (0, done.stdout)


@pytest.mark.parametrize("preloads", [False, True])
def test_a_recorded_exception_is_destroyed_once(work, preloads):
    done = run(work, "counted", LD_PRELOAD=preload_library() if preloads else "")
    assert done.returncode == 0 and frames_in(done.stdout)[0][0] == "fail"


def test_thousands_of_kept_exceptions_each_have_their_own_site(work):
    assert run(work, "kept").stdout == "5000\n"


@pytest.mark.parametrize("toolchain, flags", BUILDS, ids=str)
def test_an_uncaught_exception_is_reported_with_its_causes(work, toolchain, flags):
    done = run(work, "nested", "text", toolchain=toolchain, flags=flags)
    assert done.returncode == -signal.SIGABRT
    assert done.stderr.splitlines()[0].endswith("): std::logic_error: level 1")
    outer = [("fail", "nested"), ("main", "uncaught")]
    assert sections_of(done.stderr) == {
        "backtrace:": marked(SOURCE, ("wrap", "wrap"), *outer),
        "caused by std::logic_error: level 0": marked(
            SOURCE, ("wrap", "wrap"), ("wrap", "deeper"), *outer
        ),
        "caused by std::runtime_error: no disk": marked(
            SOURCE, THROWER, ("wrap", "innermost"), ("wrap", "deeper"), *outer
        ),
    }


def test_causes_are_in_the_json_and_a_cut_chain_says_so(work):
    record = record_of(run(work, "nested", "json").stderr)
    assert [each["message"] for each in record["causes"]] == ["level 0", "no disk"]
    assert record["causes"][1]["frames"][0]["function"] == "thrower"
    assert record["throw_site_known"] and "more_causes" not in record
    assert record_of(run(work, "deep", "json").stderr)["more_causes"]
    assert run(work, "deep", "text").stderr.endswith("\nfurther causes are left out\n")


def test_a_static_program_does_not_show_a_rethrow_as_the_throw(work):
    text = run(work, "rethrow", "text", flags=f"{FLAGS} -static").stderr
    assert frames_in(text)[0] == marked(SOURCE, THROWER)[0]
    assert "std::terminate was called in relay" in text and "not recorded" not in text


def test_a_report_says_when_the_throw_is_not_known(work):
    text = run(work, "made", "text").stderr
    assert (
        text.splitlines()[1] == "its throw was not recorded, so this is the stack at std::terminate"
    )
    assert not record_of(run(work, "made", "json").stderr)["throw_site_known"]
