"""`limn symbolize --trace`, which resolves the backtraces in a log."""
import json
import re

import pytest

from programs import CHAIN, build, gcc


@pytest.fixture
def frame(work):
    """A frame of a stripped program that ran elsewhere, and its build id."""
    address = build(work, gcc())
    work.shell("objcopy --only-keep-debug app app.debug && strip app")
    [build_id] = re.findall(r"Build ID: (\w+)", work.shell("readelf -n app"))
    return f"(/opt/my tools/app+{address:#x}) (BuildId: {build_id})", build_id


def resolved(prefix):
    return "".join(
        rf"{re.escape(prefix)}{name} at \S*{file}:{line}:\d+( \(inlined\))?\n"
        for name, file, line in CHAIN
    )


@pytest.mark.parametrize(
    "before, kept",
    [
        ("  3: ?? ", "  3: "),
        ("  ", "  "),
        ("Dec 25 12:00:01 app[7]:  12: step ", "Dec 25 12:00:01 app[7]:  12: "),
        ("    #3 0x55d01139  ", "    #3 0x55d01139 "),
        ("    #3 0x55d01139 in step ", "    #3 0x55d01139 "),
    ],
)
@pytest.mark.parametrize("flags", [["--trace"], []])
def test_frames_are_resolved_and_other_lines_are_copied(work, frame, flags, before, kept):
    log = f"it\tbegan (main+0x\r\n\n{before}{frame[0]}\r\n  4: main at a.c:1 {frame[0]}\n\x1b[2J"
    output = work.limn("symbolize", *flags, "app.debug", stdin=log)
    rest = re.escape(f"  4: main at a.c:1 {frame[0]}\n\\x1b[2J\n")
    assert re.fullmatch(r"it\tbegan \(main\+0x\n\n" + resolved(kept) + rest, output)


def test_a_file_is_found_by_its_build_id_or_under_the_sysroot(work, frame):
    line, build_id = frame
    work.shell(f"install -D app.debug store/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
    work.shell("install -D app.debug 'root/opt/my tools/app'")
    for flags in (["--debug-dir", "store"], ["--sysroot", "root"], ["app", "app.debug"]):
        assert re.fullmatch(resolved(""), work.limn("symbolize", "--trace", *flags, stdin=line))
    answer = json.loads(
        work.limn("symbolize", "--trace", "--json", "app.debug", stdin=f"text\n{line}")
    )
    assert answer["module"] == "/opt/my tools/app" and len(answer["frames"]) == len(CHAIN)


def test_another_build_is_not_believed(work, frame):
    line = frame[0].replace(frame[1], "0123456789")
    done = work.run("limn", "symbolize", "--trace", "app.debug", stdin=f"{line}\n{line}\n")
    assert done.stdout == f"{line}\n{line}\n"
    assert "app.debug is another build" in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_missing_file_is_refused(work):
    assert "no such file" in work.refusal("limn", "symbolize", "--trace", "nothing")


@pytest.mark.parametrize(
    "compiler, options",
    [
        ("gcc", "symbolize=0"),
        ("clang-19", "symbolize=0"),
        ("clang-19", "enable_symbolizer_markup=1"),
    ],
)
def test_a_sanitizers_unresolved_report_is_resolved(work, compiler, options):
    source = "#include <stdlib.h>\nint main(void) {\n  int* p = malloc(1);\n  return p[1];\n}\n"
    work.write({"main.c": source})
    work.shell(f"{compiler} -g -fsanitize=address main.c -o app")
    report = work.run("./app", env={"ASAN_OPTIONS": options}).stderr
    output = work.limn("symbolize", "--trace", "-s", stdin=report)
    assert re.findall(r"#(\d) (?:0x\w+ )?main at main.c:(\d):\d+\n", output)[:2] == [
        ("0", "4"),
        ("1", "3"),
    ]


def test_thread_sanitizers_frames_are_resolved_unless_they_have_a_line(work, frame):
    done = f"    #1 main /src/main.c:4:2 {frame[0]}\n"
    log = f"    #0 <null> <null> {frame[0]}\n{done}"
    output = work.limn("symbolize", "--trace", "app.debug", stdin=log)
    assert re.fullmatch(resolved("    #0 ") + re.escape(done), output)
