import json
import os
import pty
import select
import subprocess

import pytest

from programs import CHAIN, SOURCES, build, clang, gcc
from workspace import chain_of


def test_text_has_a_line_for_each_frame(work):
    address = build(work, clang())
    margin = " " * len(hex(address))
    assert work.limn("symbolize", "-s", "app", hex(address)) == (
        f"{address:#x}  scale at scale.h:5:3 (inlined)\n"
        f"{margin}  blend at step.c:5:3 (inlined)\n"
        f"{margin}  step at step.c:9:3\n"
    )


def test_json_has_the_documented_keys(work):
    address = build(work, clang())
    [answer] = work.answers("app", [address])
    assert list(answer) == ["address", "frames"] and answer["address"] == hex(address)
    assert answer["frames"][2] == {
        "function": "step",
        "file": str(work / "step.c"),
        "line": 9,
        "column": 3,
        "inlined": False,
    }


def test_addresses_are_accepted_as_people_paste_them(work):
    address = build(work)
    offset = address - work.symbols("app")["step"][0]
    spellings = [
        f"{address:#x}",
        f"{address:x}",
        f"0X{address:X}",
        f"{address:016X}",
        f"  {address:#x}\t",
        f"{address:x}:",
        f"[{address:#x}]",
        f'"{address:#x}",',
        f"[<{address:016x}>]",
        f"\u00a0{address:#x}",
        f"step+{offset:#x}",
        f"<step+{offset}>",
        f"step + {offset}",
        f"{address:#x} <step+{offset}>:",
        f"(+{address:#x})",
        f"[{address:#x}, {address:#x}]",
        f"step+{offset:#x}/0x40",
        f"{address:#x} {address:x}, {address:#x}",
    ]
    for encoding, ending in [
        ("utf-8", "\n"),
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r\n\r\n"),
        ("utf-8", "\r"),
    ]:
        output = work.limn(
            "symbolize", "--json", "app", stdin=ending.join(spellings).encode(encoding)
        )
        assert [chain_of(json.loads(line)) for line in output.splitlines()] == [CHAIN] * 21


@pytest.mark.parametrize("query", ["0x12g4", "0x1ffffffffffffffff", "-5", "nowhere+4", "0x"])
def test_a_bad_line_is_named_and_the_others_are_answered(work, query):
    address = build(work)
    done = work.run("limn", "symbolize", "--json", "app", stdin=f"\n{query}\n{address:#x}\n")
    assert done.returncode == 1
    assert done.stderr.startswith("limn: standard input:2: app: not an address")
    refused, answered = map(json.loads, done.stdout.splitlines())
    assert refused["query"] == query and chain_of(answered) == CHAIN


def test_an_endless_line_is_refused(work):
    build(work)
    assert "longer than 1 MiB" in work.refusal("sh", "-c", "limn symbolize app < /dev/zero")


def test_a_name_that_is_also_hex_is_never_guessed(work):
    work.write({"add.c": "int add(void) { return 1; }\nint main(void) { return add(); }\n"})
    work.shell("gcc -g add.c -o app && gcc -g -nostdlib -Wl,-e,main,-Ttext=0xad0 add.c -o low")
    assert work.chain("app", "add") == [("add", "add.c", 1)]
    assert "write add+0 or 0xadd" in work.refusal("limn", "symbolize", "low", "add")


def test_a_source_name_gives_every_overload(work):
    work.write({"a.cpp": "namespace n {\nvoid f(int) {}\nvoid f(char) {}\n}\nint main() {}\n"})
    work.shell("g++ -g a.cpp -o app")
    assert [chain_of(answer) for answer in work.answers("app", ["n::f"])] == [
        [("n::f(int)", "a.cpp", 2)],
        [("n::f(char)", "a.cpp", 3)],
    ]
    assert work.chain("app", "n::f(char)+1", "--no-demangle") == [("_ZN1n1fEc", "a.cpp", 3)]


@pytest.mark.parametrize(
    "flags, base, bias", [("", 0x555555554000, 0x555555554000), ("-no-pie", 0x400000, 0)]
)
def test_a_load_address_is_subtracted(work, flags, base, bias):
    address = build(work, gcc(flags)) + bias
    [answer] = work.answers("app", [address], "--load-address", hex(base))
    assert (answer["address"], chain_of(answer)) == (hex(address), CHAIN)


def test_many_answers_keep_their_order(work):
    build(work)
    addresses = [address for address, _ in work.instructions("app")] * 300
    assert [int(answer["address"], 16) for answer in work.answers("app", addresses)] == addresses


@pytest.mark.parametrize(
    "command",
    [
        ["limn", "symbolize", "app"],
        ["limn-addr2line", "-e", "app"],
        ["limn-symbolizer", "--obj=app"],
    ],
)
def test_each_line_is_answered_before_the_next_is_sent(work, command):
    address = build(work)
    with subprocess.Popen(
        command, cwd=work.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for _ in range(3):
            process.stdin.write(f"{address:#x}\n".encode())
            assert select.select([process.stdout], [], [], 60)[0]
            assert b"scale.h:5" in process.stdout.read(4096)


def on_a_terminal(work, *words, **variables):
    ours, theirs = pty.openpty()
    subprocess.run(
        words,
        cwd=work.folder,
        stdout=theirs,
        check=True,
        env={**os.environ, "TERM": "xterm", **variables},
    )
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return terminal.read(4096).decode()


def test_colour_is_only_for_terminals_that_want_it(work):
    words = ("limn", "symbolize", "app", hex(build(work)))
    assert "\x1b[" in on_a_terminal(work, *words)
    assert "\x1b" not in on_a_terminal(work, *words, NO_COLOR="1")
    assert "\x1b" not in work.limn(*words[1:])


def test_names_from_the_file_cannot_steer_a_terminal(work):
    work.write({**SOURCES, "step.c": '#line 1 "evil\\033[2J\\n.c"\n' + SOURCES["step.c"]})
    work.shell(clang())
    for command in (
        "limn symbolize app step",
        "limn-addr2line -i -e app step",
        "limn-symbolizer --obj=app step",
        "limn listing app 2>&1",
    ):
        output = work.shell(command)
        assert "evil\\x1b[2J\\x0a.c" in output and "\x1b" not in output
    assert work.chain("app", "step")[-1][1] == "evil\x1b[2J\n.c"


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["symbolise"],
        ["symbolize"],
        ["symbolize", "a", "--what"],
        ["symbolize", "a", "--load-address", "high"],
        ["debuginfo", "a", "--remap", "old"],
        ["debuginfo", "a", "--source-lines", "some"],
    ],
)
def test_wrong_usage_is_one_line_and_exit_code_2(work, words):
    done = work.run("limn", *words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    "command",
    [
        "limn",
        "limn symbolize",
        "limn debuginfo",
        "limn listing",
        "limn-addr2line",
        "limn-symbolizer",
    ],
)
def test_help_has_an_example(work, command):
    assert f"\n  {command} " in work.shell(f"{command} --help").partition("Example")[2]


def test_a_full_disk_is_an_error(work):
    address = build(work)
    message = work.refusal("sh", "-c", f"limn symbolize app {address:#x} > /dev/full")
    assert message == "limn: standard output: cannot be written: No space left on device"


SPELLINGS = """\
#include <string>
namespace geo {
template <typename T, int N> struct Grid {
  T at(long, const char *) const { return 0; }
  int operator+(int) { return 1; }
};
std::string label() { return ""; }
}
extern "C" void real() {}
extern "C" void other() __attribute__((alias("real")));
int main() { geo::Grid<float, 16> grid; return grid.at(0, "") + (grid + 1); }
"""


def test_both_commands_take_a_name_as_any_tool_spells_it(work):
    work.write({"a.cpp": SPELLINGS})
    work.shell("g++ -g a.cpp -o app")
    lines = {
        "geo::Grid<float,16>::at": 4,
        "Grid<float, (int)16>::at(long, char const *) const": 4,
        "Grid::at": 4,
        "at": 4,
        "geo::Grid::operator+(int)": 5,
        "geo::label": 7,
        "other": 9,
    }
    for name, line in lines.items():
        assert work.chain("app", f"{name}+1")[0][2] == line, name
        assert (
            work.debuginfo("app", "--function", name)["instructions"][0]["source"]["line"] == line
        )
    for name in ("Grid<int, 16>::at", "at(int)", "id::at", "main+0xffffffffffffffff"):
        work.refusal("limn", "symbolize", "app", name)
