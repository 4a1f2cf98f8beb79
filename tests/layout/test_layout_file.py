"""A wrong layout is refused with its line and the cause, before anything is written."""
import json

import pytest

from tiles import layout_text

GRID = "[grid]\nwidth = 4\nheight = 4\n"
KERNEL = '[[kernel]]\nsource = "k.c"\n'
MAIN = {"k.c": "int main(void) {}\n"}

WRONG = [
    ("", ":1: the layout has no [grid]"),
    (GRID, ":1: the layout has no [[kernel]]"),
    (GRID + "depth = 2\n" + KERNEL, ":4: unknown key 'depth'; [grid] takes width, height, queue_"),
    (GRID + KERNEL + "sett = {}", ":6: unknown key 'sett'"),
    (GRID + "[params]\n" + KERNEL, ":4: unknown key 'params'"),
    (GRID + KERNEL + "rect = [2, 0, 4, 4]", ":6: rect [2, 0, 4, 4] leaves the 4×4 grid"),
    (GRID + KERNEL + "rect = [-1, 0, 2, 2]", ":6: rect [-1, 0, 2, 2] leaves the 4×4 grid"),
    (GRID + KERNEL + "rect = [0, 0, 4294967297, 1]", ":6: rect [0, 0, 4294967297, 1] leaves"),
    (GRID + KERNEL + "rect = [0, 0, 0, 4]", ":6: rect [0, 0, 0, 4] has no tiles"),
    (GRID + KERNEL + "rect = [0, 0, 2.0, 4]", ":6: rect must be four whole numbers"),
    (
        GRID + KERNEL + "rect = [0, 0, 2, 2]\n" + KERNEL + "rect = [1, 1, 2, 2]",
        ":9: rect [1, 1, 2, 2] overlaps rect [0, 0, 2, 2] of line 6 at tile (1,1)",
    ),
    (GRID + KERNEL + KERNEL, ":6: this kernel has no rect, so it overlaps"),
    (GRID + '[[kernel]]\nsource = "gone.c"', ":5: the source 'gone.c' does not exist"),
    (GRID + '[[kernel]]\nsource = "."', ":5: the source '.' is not a file"),
    (GRID + '[[kernel]]\nsource = "k.toml"', ":5: the source 'k.toml' must end in .c"),
    (GRID + "[[kernel]]\nrect = [0, 0, 1, 1]", ":4: [[kernel]] has no source"),
    (GRID + '[kernel]\nsource = "k.c"', ":4: each kernel starts with [[kernel]]"),
    ("[grid]\nwidth = 0\nheight = 1\n" + KERNEL, ":2: width is 0; it can be 1 to 65536"),
    (
        '[grid]\nwidth = "4"\nheight = 1\n' + KERNEL,
        ":2: width must be a whole number, not a string",
    ),
    ("[grid]\nwidth = 65536\nheight = 65536\n" + KERNEL, ":1: the 65536×65536 grid has more than"),
    (GRID + 'memory = "48 KB"\n' + KERNEL, ":4: memory must be a number of bytes"),
    (GRID + 'memory = "1024 MiB"\n' + KERNEL, ":4: memory is 1073741824 bytes; it can be"),
    (GRID + "queue_depth = 0\n" + KERNEL, ":4: queue_depth is 0"),
    (GRID + KERNEL + 'set = { "A B" = 1 }', ":6: 'A B' cannot be the name of a macro"),
    (GRID + KERNEL + 'set = { A = "1\\n2" }', ":6: the value of A must be one line"),
    (GRID + KERNEL + "set = { A = [1] }", ":6: A must be a number, a string, true or false"),
    (GRID + KERNEL + 'flags = "-O1 -g"', ":6: flags must be an array"),
    ("version = 3\n" + GRID + KERNEL, ":1: format version 3; this Limn reads versions 1 and 2"),
    (GRID + "link_latency = 0\n" + KERNEL, ":4: link_latency is 0; it can be 1 to 1000000"),
    (GRID + "[[kernel]]\nsource = []\n", ":5: a kernel has 1 to 1024 sources"),
    (GRID + "[[kernel]]\nsource = ['k.c', './k.c']\n", ":5: the source './k.c' is named twice"),
    (GRID + "width = 5\n", ":4: this is not TOML: "),
    (GRID + "é = 1\n", ":4: this is not TOML: "),
    (GRID + "x = 1 ば\n", ":4: this is not TOML: "),
    (GRID + "[[kernel]\n", ":4: this is not TOML: "),
    (GRID + "x = " + "[" * 100000, ":4: this is not TOML: "),
    (GRID + "a." * 100000 + "a = 1", ":4: a line has at most 1000 dots"),
    ("\x7fELF\0\0", ":1: this is not text"),
]


@pytest.mark.parametrize("text, message", WRONG, ids=range(len(WRONG)))
def test_a_wrong_layout_names_the_line_and_the_cause(work, text, message):
    work.write({**MAIN, "k.toml": text})
    assert work.refusal("limn", "build", "k.toml", "-o", "out").startswith("limn: k.toml" + message)
    assert not (work / "out").exists()


def test_too_many_kernels_are_refused_before_any_is_compiled(work):
    kernels = [f"{KERNEL}rect = [{x}, 0, 1, 1]\nset = {{ X = {x} }}\n" for x in range(1025)]
    work.write({**MAIN, "k.toml": "[grid]\nwidth = 2000\nheight = 1\n" + "".join(kernels)})
    assert "at most 1024 distinct kernels" in work.refusal("limn", "build", "k.toml")


@pytest.mark.parametrize(
    "ending, encoding", [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16")]
)
def test_layouts_work_as_people_save_them(work, ending, encoding):
    text = ("# 2×3\n" + layout_text(2, 3, "größe.c")).replace("\n", ending)
    work.write({"größe.c": MAIN["k.c"], "k.toml": text.encode(encoding)})
    manifest = json.loads(work.limn("build", "k.toml", "--json"))
    assert manifest["kernels"][0]["rects"] == [[0, 0, 2, 3]]
    work.limn("run", "k.run")


@pytest.mark.parametrize(
    "words",
    [
        ["build", "k.toml", "--set", "N"],
        ["build", "k.toml", "--set", "-include=x"],
        ["run", "k.toml", "--time-limit", "soon"],
        ["run", "k.toml", "--instruction-limit", "1.5"],
        ["run", ".", "--set", "N=1"],
        ["mem"],
        ["mem", "peek", "out"],
        ["mem", "get", "out", "x", "--tile", "1"],
    ],
)
def test_wrong_usage_is_refused_before_any_work(work, words):
    work.write({**MAIN, "k.toml": layout_text()})
    done = work.run("limn", *words)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert not (work / "k.run").exists()
