"""limn::debug under Wine, with MinGW's DWARF and with a PDB."""
import errno
import json
import re

import jsonschema
import pytest

from systems import MINGW, PDB, PROGRAMS, c_project, source_of
from toolchains import frames_in, marked, prefix, program_source
from workspace import ROOT, line_of

pytestmark = pytest.mark.release_only
either = pytest.mark.parametrize("toolchain", [MINGW, PDB], ids=str)

PARSER, PANIC, CRASHES = (source_of(f"{name}.cpp") for name in ("parser", "panic", "crashes"))
ABORTED = 3


def parser_lines(toolchain, inlined=""):
    """DbgHelp has no columns, and Wine's leaves the class out of an inlined method's name."""
    method = "where" if inlined and toolchain is PDB else "Parser::where"
    for function, mark, note in [(method, "// where", inlined), ("main", "// main", "")]:
        line = line_of(PARSER, mark)
        column = f":{PARSER.splitlines()[line - 1].index('();') + 1}" if toolchain is MINGW else ""
        yield f"{function} at main.cpp:{line}{column}{note}"


@either
@pytest.mark.parametrize("flags, inlined", [("-g", ""), ("-g -O2", " (inlined)")])
def test_the_frames_have_lines_and_the_output_goes_nowhere_else(work, toolchain, flags, inlined):
    done = toolchain.run(work, toolchain.build(PARSER, f"{flags} -Wall -Wextra -Werror"))
    assert done.stdout.splitlines() == list(parser_lines(toolchain, inlined))
    assert (done.returncode, done.stderr) == (0, "")


def test_without_debug_info_the_symbols_name_the_frames(work):
    assert MINGW.run(work, MINGW.build(PARSER, "")).stdout == "Parser::where\nmain\n"


@either
def test_a_program_that_was_moved_to_a_folder_in_any_script_keeps_its_lines(work, toolchain):
    folder = toolchain.build(PARSER, "-g -Wall -Wextra -Werror").parent
    work.shell(f"mkdir 'größe (x86)' && cp {folder}/app.* 'größe (x86)'")
    done = toolchain.run(work, work / "größe (x86)/app.exe")
    assert done.stdout.splitlines() == list(parser_lines(toolchain))


def test_a_debug_link_is_followed(work):
    work.shell(
        f"cp {MINGW.build(PARSER, '-g -Wall -Wextra -Werror')} . && tool=x86_64-w64-mingw32-objcopy"
        " && $tool --only-keep-debug app.exe app.debug"
        " && $tool --strip-all --add-gnu-debuglink=app.debug app.exe"
    )
    assert MINGW.run(work, "app.exe").stdout.splitlines() == list(parser_lines(MINGW))


def test_a_debugger_gets_the_output_and_goes_on_from_the_breakpoint(work):
    debugger = MINGW.build(source_of("debugger.c"), "", "main.c")
    done = MINGW.run(work, debugger, MINGW.build(PARSER, ""))
    messages = "".join(re.findall(r"\[(.*?)\]", done.stdout, re.S))
    assert "[done\n]" in done.stdout and "\né" in messages
    assert (messages.count("x"), messages[-2:]) == (5000, "x\n")
    assert "x\n]breakpoint" in done.stdout and done.returncode == 0


def test_a_breakpoint_without_a_debugger_ends_the_program(work):
    done = MINGW.run(work, MINGW.build(PANIC, "-g"), "break")
    assert done.returncode != 0 and "panic" not in done.stderr


@either
@pytest.mark.parametrize(
    "flags, setting, has_trace",
    [("-g", "", True), ("-g", "0", False), ("-g -O2", "", False), ("-g -O2", "1", True)],
)
def test_a_panic_has_a_trace_if_unoptimised_or_asked(work, toolchain, flags, setting, has_trace):
    done = toolchain.run(work, toolchain.build(PANIC, flags), LIMN_BACKTRACE=setting)
    line = line_of(PANIC, "// inner")
    assert re.match(rf"main.cpp:{line}:\d+: panic: index out of range\n", done.stderr)
    expected = marked(PANIC, ("inner", "inner"), ("main", "main"))
    assert frames_in(done.stderr) == (expected if has_trace else [])
    assert done.returncode == ABORTED


def test_the_full_trace_ends_where_the_thread_starts(work):
    done = MINGW.run(work, MINGW.build(PANIC, "-g"), LIMN_BACKTRACE="full")
    functions = [function for function, _ in frames_in(done.stderr)]
    assert functions[0] == "limn_detail_panic" and "__tmainCRTStartup" in functions
    assert functions[-2:] == ["BaseThreadInitThunk", "RtlUserThreadStart"]


def crash(work, toolchain, *words, **settings):
    return toolchain.run(work, toolchain.build(CRASHES, "-g -O2"), *words, **settings)


@either
@pytest.mark.parametrize(
    "what, headline, status",
    [
        ("fault", "EXCEPTION_ACCESS_VIOLATION: no memory at 0x0", 0xC0000005),
        ("null-call", "a jump to 0x0, where there is no code", 0xC0000005),
        ("divide", "EXCEPTION_INT_DIVIDE_BY_ZERO: integer division by zero", 0xC0000094),
        ("abort", "SIGABRT: the program aborted", ABORTED),
        ("throw", "std::runtime_error: no such tile", ABORTED),
        ("break", "a breakpoint, with no debugger", 0x80000003),
        ("raise", "0xe0001234: an exception that nothing handled", 0xE0001234),
        ("panic", "panic: lost", ABORTED),
    ],
)
def test_a_crash_is_reported_once_and_keeps_its_code(work, toolchain, what, headline, status):
    done = crash(work, toolchain, what)
    assert done.stderr.splitlines()[0].endswith(headline) and "terminate called" not in done.stderr
    inlined = [("store", "store")] if what == "fault" else []
    assert frames_in(done.stderr) == marked(CRASHES, *inlined, ("fail", what), ("main", "main"))
    assert done.returncode == status % 256


@either
def test_an_overflow_while_a_large_frame_is_probed_has_its_callers(work, toolchain):
    frames = frames_in(crash(work, toolchain, "large-frames").stderr)
    assert frames[-2:] == marked(CRASHES, ("fail", "large-frames"), ("main", "main"))


@pytest.mark.parametrize("what", ["fault", "null-call"])
def test_a_capture_in_an_exception_handler_goes_on_from_the_fault(work, what):
    frames = frames_in(crash(work, MINGW, what, VECTORED="1").stderr)
    assert frames[-2:] == marked(CRASHES, ("fail", what), ("main", "main"))


@either
def test_a_stack_overflow_is_shown_by_its_two_ends(work, toolchain):
    done = crash(work, toolchain, "overflow")
    assert "stack overflow" in done.stderr and "frames are left out" in done.stderr
    assert frames_in(done.stderr)[-2:] == marked(CRASHES, ("fail", "overflow"), ("main", "main"))


@pytest.mark.parametrize("what", ["fault", "overflow", "panic"])
def test_of_several_threads_that_fail_one_writes_a_whole_trace(work, what):
    done = crash(work, MINGW, what, WORKERS="1")
    assert done.stderr.count("backtrace:") == 1
    assert marked(CRASHES, ("fail", what))[0] in frames_in(done.stderr)


def test_a_crash_with_the_heap_locked_is_reported(work):
    assert marked(CRASHES, ("fail", "locked"))[0] in frames_in(crash(work, MINGW, "locked").stderr)


def test_resolving_is_broken_off_at_its_time_limit(work):
    done = crash(work, PDB, "fault", HURRY="1")
    assert "addresses:" in done.stderr and "passed its time limit of 300 ms" in done.stderr
    assert done.returncode == 0xC0000005 % 256


def test_a_fault_while_resolving_leaves_the_addresses(work):
    done = crash(work, PDB, "fault", FAULTY="1")
    assert "addresses:" in done.stderr and "resolving failed on a damaged" in done.stderr
    assert done.returncode == 0xC0000005 % 256


def test_an_earlier_filter_is_called_and_a_closed_descriptor_is_refused(work):
    done = crash(work, MINGW, "fault", EARLIER="1")
    assert done.returncode == 42 and "backtrace:" in done.stderr
    assert crash(work, MINGW, "fault", CLOSED="1").returncode == errno.EBADF
    assert crash(work, MINGW, "fault", READ_ONLY="1").returncode == errno.EBADF


def test_a_report_in_json_has_offsets_that_limn_symbolize_takes(work):
    report = json.loads(crash(work, MINGW, "divide", JSON="1").stderr)
    jsonschema.validate(report, json.loads((ROOT / "schemas/crash.schema.json").read_text()))
    chain = work.chain(MINGW.build(CRASHES, "-g -O2"), report["frames"][0]["module_offset"])
    assert chain[-1][2] == line_of(CRASHES, "// divide")


@pytest.mark.parametrize("settings", [{}, {"MOVE": "1"}])
def test_a_stripped_programs_trace_is_resolved_later_on_linux(work, settings):
    whole = MINGW.build(CRASHES, "-g -O2 -Wl,--build-id")
    work.shell(f"mkdir '(x86)' && x86_64-w64-mingw32-strip {whole} -o '(x86)/app.exe'")
    log = MINGW.run(work, work / "(x86)/app.exe", "divide", **settings).stderr
    assert "fail" not in log.split("backtrace:")[1].replace(work.folder.name, "")
    frames = frames_in(work.limn("symbolize", "--trace", whole, stdin=log))
    assert frames[:2] == marked(CRASHES, ("fail", "divide"), ("main", "main"))


@either
def test_a_library_that_takes_anothers_place_has_its_own_lines(work, toolchain):
    source = source_of("plugin.c")
    work.write({"first.c": source, "second.c": "\n\n" + source})
    for name in ("first", "second"):
        work.shell(
            f"cp {name}.c plugin.c && {toolchain.c} -g -O2 -shared plugin.c -o plugin.dll"
            f" {'' if toolchain is MINGW else f'-Wl,--pdb={name}.pdb'} && mv plugin.dll {name}.dll"
        )
    done = crash(work, toolchain, "plugin", "first.dll", "second.dll")
    line = line_of(source, "// plugin")
    ends = [("print_trace", "print_trace"), ("use_plugin", "use_plugin"), ("main", "main-plugin")]
    top, *rest = marked(CRASHES, *ends)
    expected = [[top, ("call_back", line + more), *rest] for more in (0, 2)]
    assert frames_in(done.stderr) == expected[0] + expected[1]


def test_c_has_the_same(work):
    done = MINGW.run(work, MINGW.build(program_source("debug/programs/c_api.c"), "-g", "main.c"))
    assert "main at main.c:" in done.stdout + done.stderr


def test_find_package_serves_a_cross_build_with_the_shared_runtimes(work):
    work.write(
        {
            "CMakeLists.txt": f"""cmake_minimum_required(VERSION 3.25)
            project(client CXX)
            find_package(limn REQUIRED)
            add_executable(client {PROGRAMS}/parser.cpp)
            target_link_libraries(client limn::debug)"""
        }
    )
    work.shell(
        f"cmake -B out -G Ninja --toolchain {ROOT}/cmake/toolchains/mingw.cmake"
        f" -Dlimn_DIR={prefix('mingw')}/lib/cmake/limn && ninja -C out"
    )
    assert MINGW.run(work, "out/client.exe").stdout == "Parser::where\nmain\n"


def test_find_package_serves_a_project_that_has_only_c(work):
    work.shell(c_project(work, "mingw"))
    assert "main" in MINGW.run(work, "out/client.exe").stdout
