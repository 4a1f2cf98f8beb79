"""Code that was not written for these tests, beside the compilers' own opinions."""
import re
from pathlib import Path

import pytest

from ports import survey
from summaries import Summary, names_in, with_plugin

pytestmark = pytest.mark.release_only

ZLIB = Path("/usr/share/doc/zlib1g-dev/examples")
C_FILES = [
    ZLIB / f"{name}.c" for name in "enough example gun gzappend gzjoin gzlog minigzip zran".split()
]
FORTRAN_FILES = sorted(Path("/usr/share/doc/liblbfgsb-examples").glob("driver*.f*"))
GOOGLETEST = Path("/usr/src/googletest/googletest")


def summary_of(work, compiler, source, flags):
    work.shell(f"{with_plugin(compiler)} -w {flags} -c {source} -o unit.o")
    return Summary(work, "unit.o", is_checked=False)


def without_folding(summary):
    """GCC folds more when it optimises, which changes outlines and the order of member paths."""

    def members_on(index):
        step = summary.json["member paths"][int(index)]
        member = summary.json["members"][int(step["member"])] if "member" in step else None
        return [*(members_on(step["after"]) if "after" in step else []), member, step["depth"]]

    def spelled(access):
        path = members_on(access["member path"]) if "member path" in access else None
        return str({**access, "member path": path})

    return [
        {**each, "outline": None, "accesses": sorted(map(spelled, each["accesses"]))}
        for each in summary.functions
    ]


def direct_calls(summary):
    return {
        (function["name"], summary.follow(call["function"])["name"])
        for function in summary.functions
        for call in function["calls"]
        if "indirect" not in call["attributes"]
    }


def calls_by_gcc(work):
    """A static function has its file before it, and a constructor may be the one for bases."""
    edges = re.findall(r'sourcename: "(.*?)" targetname: "(.*?)"', (work / "unit.ci").read_text())
    return {tuple(name.split(":")[-1].lstrip("*") for name in edge) for edge in edges}


@pytest.mark.parametrize("source", C_FILES, ids=lambda path: path.name)
def test_both_compilers_and_all_levels_agree_on_c(work, source):
    work.shell(f"gcc -E -std=gnu11 {source} -o gcc.i && clang-19 -E -std=gnu11 {source} -o clang.i")
    # Otherwise GCC calls `puts` for some `printf`s.
    work.shell("gcc -w -O0 -fno-builtin -fcallgraph-info -c gcc.i -o unit.o")
    plain = summary_of(work, "gcc", "gcc.i", "-O0")
    # GCC may clear an array with a call that the source does not have.
    added = {"__indirect_call"} | (set() if "memset" in source.read_text() else {"memset"})
    theirs = {edge for edge in calls_by_gcc(work) if edge[1] not in added}
    assert len(theirs) > 10 and theirs - direct_calls(plain) == set()
    verdicts = names_in(survey(work, "unit.o"), "parallel")
    assert without_folding(summary_of(work, "gcc", "gcc.i", "-O2 -g")) == without_folding(plain)
    assert names_in(survey(work, "unit.o"), "parallel") == verdicts
    clang = summary_of(work, "clang-19", "clang.i", "-O0")
    assert summary_of(work, "clang-19", "clang.i", "-O2 -g").json == clang.json
    assert direct_calls(clang) == direct_calls(plain)
    for function in plain.functions:
        other = clang[function["uname"]]
        assert (other["loops"], other["type"]) == (function["loops"], function["type"])
        assert clang.names(other["nonlocal modified"]) == plain.names(function["nonlocal modified"])


def test_l_bfgs_b_has_all_its_calls_at_any_level_and_the_same_code(work):
    assert len(FORTRAN_FILES) == 6
    for source in FORTRAN_FILES:
        plain = summary_of(work, "gfortran", source, "-O0 -fcallgraph-info")
        added = re.compile(
            r"main|_gfortran_(transfer_|set_|\w+_done|os_error|runtime_).*"
            r"|__builtin_.*|mem.*|malloc|free"
        )
        theirs = {edge for edge in calls_by_gcc(work) if not any(map(added.fullmatch, edge))}
        assert ("MAIN__", "setulb_") in theirs and theirs - direct_calls(plain) == set()
        assert summary_of(work, "gfortran", source, "-O2").json == plain.json
        work.shell(f"gfortran -w -O2 -c {source} -o plain.o")
        work.shell("objcopy -R .IPXPORT unit.o && objcopy plain.o && cmp unit.o plain.o")


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_googletest_is_summarized_and_its_code_is_the_same(work, compiler):
    source = GOOGLETEST / "src/gtest-death-test.cc"
    flags = f"-O1 -I{GOOGLETEST} -I{GOOGLETEST}/include"
    summary = summary_of(work, compiler, source, flags)
    abort = summary["testing::internal::DeathTestAbort"]
    assert "testing::internal::NoExecDeathTest::AssumeRole" in summary.names(abort["callers"])
    work.shell(f"{compiler} -w {flags} -c {source} -o plain.o")
    ours, theirs = (
        work.shell(f"objdump -dr {name}").split("\n", 2)[2] for name in ("unit.o", "plain.o")
    )
    assert ours == theirs
