"""What several commands share is spelled, guarded and refused alike."""
import json

import pytest

from tiles import layout_text

KERNEL = """#include <limn/device/tile.h>
namespace ns {
int total[2];
struct Grid { __attribute__((noinline)) int at(int place) { return total[1] += place; } };
template <typename T> __attribute__((noinline)) T twice(T value) { return value + value; }
}
int main() {
  const float values[2] = {float(ns::twice(ns::Grid().at(limn_tile_x() + 3))), 1};
  LIMN_PRINT_TENSOR(limn_tile_output(), " values: ", values, 2);
}
"""
WRITERS = [
    "debuginfo out -o",
    "listing out -o",
    "mem get out total -o",
    "print out -o",
    "summary extract out -o",
    "trace export out -o",
    "view out --export",
]


@pytest.fixture
def limn(work):
    work.write({"k.cpp": KERNEL, "k.toml": layout_text(2).replace("k.c", "k.cpp")})
    work.limn("run", "k.toml", "-o", "out", "--trace")
    return lambda line: work.limn(*line.split())


def objects(text):
    return [json.loads(line) for line in text.splitlines()]


def test_no_output_replaces_a_binary_a_source_or_a_file_of_any_run(work, limn):
    work.shell("cp -r out other && cp out/*/*.elf kept && echo 'int x;' > unrelated.c")
    for victim in ["kept", "unrelated.c", "k.toml", "out/bench.map", "other/manifest.json"]:
        before = (work / victim).read_bytes()
        for writer in WRITERS:
            assert "would replace" in work.refusal("limn", *writer.split(), victim), writer
        assert (work / victim).read_bytes() == before


@pytest.mark.parametrize("name", ["Grid::at", "Grid::at(int)", "_ZN2ns4Grid2atEi", "twice<int>"])
def test_a_function_has_the_same_names_everywhere(work, limn, name):
    whole = "ns::twice" if "twice" in name else "ns::Grid::at"
    for line in ["listing out --function", "trace show out --function", "summary callers out"]:
        assert whole in limn(f"{line} {name}"), line
    limn(f"run k.toml -o part --trace-function {name}")
    steps = objects(limn("trace show part --json"))
    assert steps and all(step["frames"][-1]["function"].startswith(whole) for step in steps)


def test_a_variable_or_a_function_stands_for_its_address_in_a_trace(work, limn):
    origin = limn("trace origin out --tile 1,0 --address total+4")
    assert "]=4 " in origin and "ns::Grid::at" in origin
    [state] = objects(limn("trace state out --tile 1,0 --memory ns::total+0x8 --json"))
    assert state["bytes"] == [0, 0, 0, 0, 4, 0, 0, 0]
    whole, later = (objects(limn(f"trace diff out out --json {x}")) for x in ("", "--start main"))
    assert 0 < later[0]["equal_steps"] < whole[0]["equal_steps"]
    for line in ["trace origin out --tile 0,0 --address totl", "mem show out totl"]:
        assert "no symbol is called 'totl'" in work.refusal("limn", *line.split())


def test_tiles_may_be_repeated_and_must_be_on_the_grid(work, limn):
    assert limn("trace show out --tile 1,0 --tile 0,0") == limn("trace show out")
    for line in ["print out", "trace show out", "mem show out total"]:
        assert "(9,9) leaves the 2×1 grid" in work.refusal("limn", *line.split(), "--tile=9,9")


def test_a_file_is_named_with_or_without_its_folders(limn):
    for command in ["print out", "trace show out"]:
        assert limn(f"{command} --line ./k.cpp:9") == limn(f"{command} --line k.cpp:9") != ""


def test_an_import_keeps_the_programs_of_a_run_directory(work, limn):
    work.write({"log": limn("trace show out --json")})
    limn("trace import log --program out -o again")
    assert "ns::total" in limn("mem list again")
    assert limn("summary callers again at") == limn("summary callers out at")


@pytest.mark.parametrize(
    "line", ["listing X", "print X", "trace import X -o out", "symbolize --maps X 1", "launch X"]
)
def test_a_missing_file_is_called_the_same(work, line):
    assert work.refusal("limn", *line.split()).strip() == "limn: X: no such file"


@pytest.mark.parametrize("line", ["listing X", "print X", "summary callers X main", "view X"])
def test_a_layout_in_the_place_of_a_run_is_named(work, line):
    work.write({"k.toml": layout_text(2)})
    assert "is a layout" in work.refusal("limn", *line.replace("X", "k.toml").split())


@pytest.mark.parametrize(
    "line, problem",
    [
        ("mem show out total a b", "there is no place for 'a'"),
        ("trace show out --time 9", "there is no option '--time'"),
        ("trace profile out --by size", "'size' is not one of tile, function"),
        ("mem show out total --tile 0,0 --tile 1,0", "--tile is given more than once"),
    ],
)
def test_wrong_usage_is_put_plainly(work, line, problem):
    done = work.run("limn", *line.split())
    assert done.returncode == 2 and problem in done.stderr


def test_help_is_a_command_too(work):
    assert work.limn("help", "trace", "show") == work.limn("trace", "show", "--help")
