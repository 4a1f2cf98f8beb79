"""Walks through the code of JIT compilers."""
import pytest

from toolchains import GCC, PROCESSORS, frames_in, marked, preload_library, program_source

pytestmark = pytest.mark.release_only

SOURCE = program_source("debug/programs/generated.cpp")
GENERATED = ("??", 0)
CALLBACK, ENTER = marked(SOURCE, ("callback", "callback"), ("enter", "enter"))


@pytest.mark.parametrize("toolchain", PROCESSORS, ids=str)
def test_the_walk_follows_frame_pointers(work, toolchain):
    done = toolchain.run(work, toolchain.build(SOURCE, "-g -O2"), "pointer")
    [main] = marked(SOURCE, ("main", "pointer"))
    assert frames_in(done.stdout) == [CALLBACK, GENERATED, GENERATED, ENTER, main]


def test_the_walk_follows_a_registered_table_and_so_does_an_exception_still(work):
    done = work.run(GCC.build(SOURCE, "-g -O2"), "table")
    [main] = marked(SOURCE, ("main", "table"))
    assert (done.returncode, frames_in(done.stdout)) == (0, [CALLBACK, GENERATED, ENTER, main])


def test_a_callers_frame_pointer_is_not_taken_for_that_of_code_with_neither(work):
    text = work.run(GCC.build(SOURCE, "-g -O0"), "withdrawn").stdout
    assert frames_in(text) == [CALLBACK, GENERATED] and "this code has no unwind table" in text


def test_a_crash_under_javascript_is_followed_back_into_node(work):
    script = 'function down(n) { n ? down(n - 1) : process.kill(process.pid, "SIGABRT") }; down(3)'
    text = work.run("node", "-e", script, env={"LD_PRELOAD": preload_library()}).stderr
    assert "node::Start" in text and "callers are unknown" not in text


def test_a_crash_in_code_from_llvms_jit_is_followed_back_into_llvm(work):
    program = """void store(int* place) { *place = 1; }
        void relay(int* place) { store(place); }
        int main(void) { relay(0); }"""
    work.write({"main.c": program})
    work.shell("clang-19 -S -emit-llvm -fomit-frame-pointer main.c")
    done = work.run("lli-19", "main.ll", env={"LD_PRELOAD": preload_library()})
    names = [name for name, _ in frames_in(done.stderr.split("\nbacktrace:")[1])]
    assert names[:4] == ["??", "??", "??", "llvm::orc::runAsMain"]
