"""What `capture()` and `frames()` give, as the programs of an outside project see it."""
import re

import pytest

from toolchains import (
    AARCH64,
    CLANG,
    EVERY,
    GCC,
    MUSL,
    NATIVE,
    PROCESSORS,
    frames_in,
    marked,
    program_source,
    prefix,
)
from workspace import line_of

pytestmark = pytest.mark.release_only

PARSER = """#include <limn/debug.hpp>
#include <cstdio>
struct Parser {
  limn::debug::Backtrace where() {
    return limn::debug::capture();
  }
};
int main() {
  Parser parser;
  auto trace = parser.where();
  const auto frames = trace.frames();
  for (const auto& frame : frames) std::puts(frame.to_string().c_str());
  LIMN_ASSERT(frames.back().function == "main", "the outermost call");
  limn::debug::output("done");
}
"""
PANIC = """#include <limn/debug.hpp>
void inner() {
  limn::debug::panic("index out of range");
}
int main() {
  inner();
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(client CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(limn 0.1 REQUIRED)
foreach(name parser panic)
  add_executable(${name} ${name}.cpp)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Werror)
  target_link_libraries(${name} PRIVATE limn::debug)
endforeach()
"""


def place(toolchain, source, call):
    """GCC puts a call at its parenthesis, and Clang at its name."""
    line = line_of(source, call)
    text = source.splitlines()[line - 1]
    start = text.index(call)
    return f"{line}:{1 + (start if toolchain is CLANG else text.index('(', start))}"


@pytest.mark.parametrize("flags", ["-g", "-g -O2", "-O2"])
@pytest.mark.parametrize("toolchain", NATIVE, ids=str)
def test_an_outside_project_gets_the_outputs_that_the_manual_shows(work, toolchain, flags):
    work.write({"parser.cpp": PARSER, "panic.cpp": PANIC, "CMakeLists.txt": PROJECT})
    work.shell(
        f"cmake -B out -G Ninja -DCMAKE_PREFIX_PATH={prefix()} -DCMAKE_CXX_FLAGS='{flags}'"
        f" -DCMAKE_CXX_COMPILER={toolchain.cxx} && ninja -C out"
    )
    where = f"Parser::where at parser.cpp:{place(toolchain, PARSER, 'limn::debug::capture')}"
    main = f"main at parser.cpp:{place(toolchain, PARSER, 'where();')}\n"
    expected = {"-g": f"{where}\n{main}", "-g -O2": f"{where} (inlined)\n{main}", "-O2": "main\n"}
    done = work.run("out/parser")
    assert (done.stdout, done.stderr, done.returncode) == (expected[flags], "done\n", 0)

    site = f"panic.cpp:{place(toolchain, PANIC, 'limn::debug::panic')}"
    caller = f"panic.cpp:{place(toolchain, PANIC, 'inner();')}"
    trace = f"backtrace:\n  0: inner at {site}\n  1: main at {caller}\n" if flags == "-g" else ""
    assert work.run("out/panic").stderr == f"{site}: panic: index out of range\n{trace}"


STACKS = program_source("debug/programs/stacks.cpp")
INLINED = marked(
    STACKS,
    ("take", "take"),
    ("innermost", "innermost"),
    ("grid::Tile<float>::fill", "fill"),
    ("inlined", "inlined"),
    ("main", "main-inlined"),
)


def trace(work, toolchain, *arguments, flags="-g -O2", **environment):
    done = toolchain.run(work, toolchain.build(STACKS, flags), *arguments, **environment)
    assert done.returncode == 0, done.stderr
    assert done.stdout.removesuffix("truncated\n") == done.stderr
    return done.stdout


@pytest.mark.parametrize("toolchain", EVERY, ids=str)
def test_inlined_calls_are_put_back_and_marked(work, toolchain):
    text = trace(work, toolchain, "inlined")
    assert frames_in(text) == INLINED
    assert [line.endswith("(inlined)") for line in text.splitlines()] == [
        False,
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    "toolchain, flags",
    [
        (GCC, "-g -O2 -no-pie"),
        (GCC, "-g -O2 -static-pie"),
        (GCC, "-g -O2 -gsplit-dwarf"),
        (GCC, "-g -O2 -gz -flto"),
        (CLANG, "-g -O2 -gsplit-dwarf -fuse-ld=lld-19"),
        (AARCH64, "-g -O2 -mbranch-protection=standard"),
    ]
    + [(each, "-g -O2 -static") for each in PROCESSORS],
    ids=str,
)
def test_the_way_a_program_is_linked_makes_no_difference(work, toolchain, flags):
    assert frames_in(trace(work, toolchain, "inlined", flags=flags)) == INLINED
    assert frames_in(trace(work, toolchain, "thread", flags=flags)) == marked(
        STACKS, ("take", "take"), ("worker", "worker")
    )


def test_a_frame_has_its_module_its_offset_and_its_build_id(work):
    program = GCC.build(STACKS, "-g -O2")
    rows = [line.split() for line in work.shell(f"{program} fields").splitlines()]
    names, files, inlined, addresses, modules, offsets, ids = zip(*rows)
    assert names[:3] == ("_Z4takev", "_Z9innermostv", "_ZN4grid4TileIfE4fillEfi")
    assert set(files) == {str(program.with_name("main.cpp"))}
    assert inlined == ("0", "1", "1", "0", "0")
    assert addresses[0] != addresses[1] == addresses[2] == addresses[3] != addresses[4]
    assert set(modules) == {str(program)}
    assert set(ids) == set(re.findall(r"Build ID: (\w+)", work.shell(f"readelf -n {program}")))
    lines = re.findall(
        r"main.cpp:(\d+)", work.shell(f"llvm-symbolizer-22 -e {program} {offsets[1]}")
    )
    assert [int(line) for line in lines] == [line for _, line in INLINED[1:4]]


@pytest.mark.parametrize("toolchain", EVERY, ids=str)
def test_frames_that_are_huge_realigned_or_growing_are_crossed(work, toolchain):
    names = ["take", "growing", "aligned", "huge"]
    assert frames_in(trace(work, toolchain, "shapes")) == marked(
        STACKS, *zip(names, names), ("main", "main-shapes")
    )


@pytest.mark.parametrize("which, mark", [("1", "first-branch"), ("2", "second-branch")])
@pytest.mark.parametrize("toolchain", NATIVE, ids=str)
def test_the_optimiser_does_not_merge_two_captures(work, toolchain, which, mark):
    assert frames_in(trace(work, toolchain, "branch", which))[:1] == marked(
        STACKS, ("branches", mark)
    )


@pytest.mark.parametrize("on_other_stack", ["0", "1"])
@pytest.mark.parametrize("toolchain", EVERY, ids=str)
def test_a_capture_in_a_handler_crosses_the_signal_frame(work, toolchain, on_other_stack):
    frames = frames_in(trace(work, toolchain, "signal", on_other_stack))
    assert frames[:3] == marked(STACKS, ("take", "take"), ("handler", "handler")) + [
        ("<signal handler called>", 0)
    ]
    assert frames[-2:] == marked(STACKS, ("raising", "raising"), ("main", "main-signal"))


@pytest.mark.parametrize("toolchain", EVERY, ids=str)
def test_library_frames_between_the_users_are_kept(work, toolchain):
    frames = frames_in(trace(work, toolchain, "sort"))
    assert frames[:2] + frames[-2:] == marked(
        STACKS,
        ("take", "take"),
        ("compare", "compare"),
        ("sorting", "sorting"),
        ("main", "main-sort"),
    )
    assert any("qsort" in name for name, _ in frames[2:-2])


@pytest.mark.parametrize(
    "toolchain, start",
    # musl has no `makecontext`.
    [(each, "thread") for each in EVERY] + [(each, "fiber") for each in EVERY if each != MUSL],
    ids=str,
)
def test_what_is_below_a_threads_function_is_hidden(work, toolchain, start):
    text = trace(work, toolchain, start)
    assert frames_in(text) == marked(STACKS, ("take", "take"), ("worker", "worker"))
    assert "truncated" not in text


def test_full_keeps_limns_frames_and_the_runtimes(work):
    names = [name for name, _ in frames_in(trace(work, GCC, "inlined", FULL="1"))]
    assert names[:3] == ["limn_detail_capture", "limn::debug::capture", "take"]
    assert names[-4:] == ["main", "__libc_start_call_main", "__libc_start_main_impl", "_start"]


def test_no_debug_file_is_opened_for_hidden_frames(work):
    def opened(**environment):
        program = GCC.build(STACKS, "-g -O2")
        work.shell(f"strace -f -z -e trace=%file -o calls {program} thread", env=environment)
        return "/usr/lib/debug" in (work / "calls").read_text()

    assert not opened()
    assert opened(FULL="1")


@pytest.mark.parametrize("toolchain", PROCESSORS, ids=str)
def test_a_stack_deeper_than_the_capacity_is_truncated(work, toolchain):
    whole, cut = (trace(work, toolchain, "deep", depth) for depth in ("100", "1000"))
    assert len(frames_in(whole)) == 103 and "truncated" not in whole
    assert len(frames_in(cut)) == 128 and cut.endswith("(the stack goes deeper)\ntruncated\n")


@pytest.mark.parametrize("junk", ["0x4141414141414140", "0x10", "0xfffffffffffffff8", "1"])
@pytest.mark.parametrize("place", ["return", "frame"])
@pytest.mark.parametrize("toolchain", PROCESSORS, ids=str)
def test_a_capture_stops_cleanly_at_a_corrupt_stack(work, toolchain, place, junk):
    text = trace(work, toolchain, "corrupt", junk, place)
    sound = [("take", "take"), ("corrupting", "corrupting")] + [("victim", "victim")] * (
        place == "frame"
    )
    frames = frames_in(text)
    assert frames[: len(sound)] == marked(STACKS, *sound)
    assert len(frames) <= len(sound) + 1
    assert "the callers are unknown" in text and text.endswith("truncated\n")


BARE = """#include <string.h>
    void use(char*);
    __attribute__((noinline)) static void grown(void (*call)(void), int size) {
      char room[size];
      use(room);
      call();
      use(room);
    }
    __attribute__((noinline)) void aligned(void (*call)(void), int size) {
      _Alignas(64) char room[5000];
      use(room);
      switch (size % 100) {
        case 0: use(room + 1); break;
        case 1: grown(call, size); break;
        case 2: use(room + 9); use(room + 2); break;
        case 3: use(0); break;
        case 4: call(); break;
        case 5: use(room + 70); call(); break;
      }
      use(room);
    }
    void bare(void (*call)(void), int size) { aligned(call, size); use(0); }"""
ABOVE_BARE = """#include <limn/debug.hpp>
    extern "C" void bare(void (*)(), int);
    extern "C" void use(char*) {}
    void show() { limn::debug::capture().print(1); }
    int main(int count, char**) {
      void (*volatile pointer)(void (*)(), int) = bare;
      pointer(show, count);
      bare(show, count);
      bare(show, count + 100);
    }"""


@pytest.mark.parametrize("compiler", ["gcc -O0", "gcc -O2", "clang-19 -O2", "gcc -Os"])
def test_code_without_unwind_tables_is_read_from_its_calls_or_else_ends_the_trace(work, compiler):
    work.write({"bare.c": BARE, "main.cpp": ABOVE_BARE})
    work.shell(f"{compiler} -fno-asynchronous-unwind-tables -c bare.c")
    text = work.shell(f"g++ main.cpp bare.o {GCC.limn_flags} && ./a.out")
    inner = "  0: show\n  1: grown\n  2: aligned\n  3: bare\n"
    remark = "     (the callers are unknown: this code has no unwind table)\n"
    whole = f"{inner}  4: main\n"
    # The call through a pointer can be followed only by a frame pointer.
    assert text == (whole if "-O0" in compiler else inner + remark) + whole * 2


def test_a_frame_that_is_found_by_another_register_is_crossed(work):
    source = r"""#include <limn/debug.hpp>
        asm(".globl odd\n.type odd,@function\nodd: .cfi_startproc\n push %rbx\n"
            ".cfi_def_cfa_offset 16\n"
            ".cfi_offset %rbx, -16\n mov %rsp, %rbx\n .cfi_def_cfa_register %rbx\n sub $64, %rsp\n"
            "call *%rdi\n mov %rbx, %rsp\n pop %rbx\n ret\n .cfi_endproc\n.size odd, .-odd");
        extern "C" void odd(void (*)());
        void show() { asm volatile("xor %%ebx, %%ebx" ::: "rbx"); limn::debug::capture().print(1); }
        int main() { odd(show); odd(show); }"""
    assert work.shell(str(GCC.build(source, "-O0"))) == "  0: show\n  1: odd\n  2: main\n" * 2


def test_a_stripped_release_writes_text_that_is_resolved_later(work):
    program = GCC.build(STACKS, "-g -O2")
    work.shell(
        f"objcopy --only-keep-debug {program} app.debug && strip -o 'my (new) app' {program}"
    )
    text = work.shell("./my* inlined")
    [build_id] = re.findall(r"Build ID: (\w+)", work.shell("readelf -n my*"))
    module = re.escape(str(work / "my (new) app"))
    assert re.fullmatch(rf"(  \d: \?\? \({module}\+0x\w+\) \(BuildId: {build_id}\)\n){{3}}", text)
    resolved = work.limn("symbolize", "--trace", "app.debug", stdin=text)
    assert frames_in(resolved) == INLINED


def test_addresses_can_be_added_to_frames_that_have_names(work):
    lines = trace(work, GCC, "inlined", flags="-O2", ADDRESSES="1").splitlines()
    assert [re.sub(r" \(/\S+/app\+0x\w+\) \(BuildId: \w{40}\)$", "!", line) for line in lines] == [
        "  0: take!",
        "  1: inlined!",
        "  2: main!",
    ]


SAMPLER = program_source("debug/programs/sampler.c")


@pytest.mark.parametrize("toolchain", PROCESSORS, ids=str)
def test_samples_at_any_instruction_reach_main_without_malloc(work, toolchain):
    done = toolchain.run(work, toolchain.build(SAMPLER, "-g -O2", "main.c"))
    assert done.returncode == 0
    # On RISC-V and in musl, the C library's frames are read from its instructions, which is not
    # always possible. A few in a hundred samples fail there.
    assert int(done.stdout) >= (270 if toolchain.processor in ("riscv64", "musl") else 300)
