"""Loading the plugins, and building them for other compilers than Debian's own."""
import os
import shutil

import pytest

from summaries import with_plugin
from workspace import ROOT

pytestmark = pytest.mark.debian_compilers

FLAGS = ["limn", "summary", "flags"]
NEWEST_GCC = ROOT / "build" / "compilers" / "gcc-16"
# packages.txt has an older GCC and an older Clang than the system's own.
OLDER_GCC = "gcc-11" if shutil.which("gcc-11") else "gcc-12"
OLDER_CLANG = "clang-14" if shutil.which("clang-14") else "clang-17"
SOURCES = {
    "a.c": """int n; void f(int* p) { for (int i = 0; i < 3; ++i) *p = i; }
        void c(void) { f(&n); }""",
    "b.cpp": """struct A { virtual int v() { return 1; } };
        int b(A& a) { return [&] { return a.v(); }(); }""",
    "d.f90": """module m; real, allocatable :: g(:); contains
        subroutine s; do i = 1, 2; g = i; end do; end; end""",
}


def extracted(work, command):
    """Returns the JSON of all three languages, without the compiler's version."""
    work.write(SOURCES)
    work.shell(f"{command} -O2 -c {' '.join(SOURCES)}")
    text = work.limn("summary", "extract", "a.o", "b.o", "d.o")
    version = work.shell(f"{command.split()[0]} -dumpfullversion").strip()
    assert f'"GCC {version}' in text
    return [line for line in text.splitlines() if '"compiler"' not in line]


def write_program(work, name, script):
    work.write({name: f"#!/bin/sh\n{script}\n"})
    (work / name).chmod(0o755)


@pytest.mark.parametrize(
    "built_for, compiler",
    [("gcc", OLDER_GCC), ("gcc", "clang-19"), ("clang-19", OLDER_CLANG), ("clang-19", "gcc")],
)
def test_a_plugin_in_the_wrong_compiler_says_so(work, built_for, compiler):
    work.write(SOURCES)
    done = work.run(compiler, with_plugin(built_for).split()[1], "-c", "a.c")
    assert done.returncode == 1 and "limn: this plugin is for " in done.stderr


def test_flags_for_the_wrong_kind_of_compiler_are_refused(work):
    assert "flags clang" in work.refusal(*FLAGS, "gcc", "--compiler", "clang-19")
    assert f"is Clang {OLDER_CLANG[-2:]}, but the plugin is for Clang 19 to 22" in work.refusal(
        *FLAGS, "clang", "--compiler", OLDER_CLANG
    )
    assert "but the plugin is for Clang" in work.refusal(*FLAGS, "clang", "--compiler", "gcc")
    assert "no-such-gcc" in work.refusal(*FLAGS, "gcc", "--compiler", "no-such-gcc")
    write_program(work, "old", f'test "$1" = -dumpversion && echo 8.5.0 || exec {OLDER_GCC} "$@"')
    assert "is GCC 8, but the plugin is for GCC 11 to 16" in work.refusal(
        *FLAGS, "gcc", "--compiler", "./old"
    )


def test_missing_headers_are_named_with_their_package(work):
    assert "plugin-dev" in work.refusal(*FLAGS, "gcc", "--compiler", "aarch64-linux-gnu-gcc")
    script = """case $1 in
      --version) echo "clang version 21.1.0";;
      -print-resource-dir) echo "$PWD/lib/clang/21";;
      *) exit 1;;
    esac"""
    write_program(work, "clang", script)
    message = work.refusal(*FLAGS, "clang", "--compiler", "./clang")
    assert f"{work.folder}/include/clang/AST/ASTConsumer.h" in message
    assert "libclang-21-dev" in message


def test_what_a_build_lacks_is_named_and_nothing_is_left_in_the_cache(work):
    """`bin` has only a GCC whose C++ compiler fails in the way that the case names."""
    environment = {"PATH": str(work / "bin"), "XDG_CACHE_HOME": str(work / "cache")}
    for pattern, complaint, expected in (
        ("*c++*", "cannot execute 'cc1plus'", "install g++"),
        ("*loader.cpp*", "system.h:1:1: fatal error: gmp.h: No such file", "install libgmp-dev"),
        ("*loader.cpp*", "tree.h:1:1: error: odd", "does not build for it: tree.h:1:1: error: odd"),
    ):
        script = f"""case "$*" in
          -###) echo "COLLECT_GCC=$0" >&2;;
          {pattern}) echo "{complaint}" >&2; exit 1;;
          *) exec {shutil.which(OLDER_GCC)} "$@";;
        esac"""
        write_program(work, "bin/gcc", script)
        done = work.run(shutil.which("limn"), *FLAGS[1:], "gcc", env=environment)
        assert done.returncode == 1 and expected in done.stderr.splitlines()[-1]
        assert os.listdir(work / "cache" / "limn") == []


@pytest.mark.release_only
def test_the_plugin_is_built_once_for_another_gcc_and_says_the_same(work):
    ask = f"{' '.join(FLAGS)} gcc --compiler={OLDER_GCC}"
    work.shell(
        f"{ask} >1.out 2>1.err & {ask} >2.out 2>2.err; wait; {ask} >3.out 2>3.err",
        env={"XDG_CACHE_HOME": str(work / "cache")},
    )
    [flag] = {(work / f"{number}.out").read_text().strip() for number in (1, 2, 3)}
    assert work.shell("cat ?.err").count("building the plugin") == 1
    assert extracted(work, f"{OLDER_GCC} {flag}") == extracted(work, with_plugin("gcc"))


@pytest.mark.release_only
@pytest.mark.skipif(
    not NEWEST_GCC.exists(), reason="GCC 16 comes from conda-forge, and there is no micromamba"
)
def test_the_newest_gcc_builds_its_own_plugin_after_it_has_moved(work):
    """conda has moved it from where it was configured, and no other compiler is on PATH."""
    programs = NEWEST_GCC / "bin"
    environment = {"PATH": str(work.folder), "XDG_CACHE_HOME": str(work / "cache")}
    words = [shutil.which("limn"), *FLAGS[1:], "gcc", "--compiler", programs / "gfortran"]
    done = work.run(*words, env=environment)
    assert done.returncode == 0, done.stderr
    command = f"{programs / 'gcc'} {done.stdout.strip()}"
    assert extracted(work, command) == extracted(work, with_plugin("gcc"))
    work.write({"main.c": "void c(void); int main(void) { c(); }"})
    work.shell(f"{command} -O2 -flto main.c a.c -o app")
    assert "a.c:1" in work.limn("summary", "uses", "app", "n", "--writes")
