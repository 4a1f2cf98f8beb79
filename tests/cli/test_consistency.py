"""What several commands share is spelled, guarded and refused alike."""
import json
import struct

import pytest

from tiles import layout_text
from workspace import line_of

KERNEL = """#include <limn/device/tile.h>
namespace ns {
int total[2];
struct Grid { __attribute__((noinline)) int at(int place) { return total[1] += place; } };
template <typename T> __attribute__((noinline)) T twice(T value) { return value + value; }
struct Same { [[gnu::noinline]] int operator()(int x) const { asm("" : "+r"(x)); return x; } };
}
int main() {
  const float values[2] = {float(ns::twice(ns::Grid().at(ns::Same()(limn_tile_x()) + 3))), 1};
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
    "view out --size-limit=0.3 --export",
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
    work.shell("ar r kept.a kept && ln -s unrelated.c link && echo nop > boot.S")
    sources = ["unrelated.c", "link", "boot.S", "k.toml"]
    for victim in ["kept", "kept.a", *sources, "out/bench.map", "other/manifest.json"]:
        before = (work / victim).read_bytes()
        for writer in WRITERS:
            assert "would replace" in work.refusal("limn", *writer.split(), victim), writer
        assert (work / victim).read_bytes() == before


def test_force_lets_an_output_replace_anything(work, limn):
    for writer in WRITERS:
        work.write({"unrelated.c": "int x;"})
        assert "--force allows that" in work.refusal("limn", *writer.split(), "unrelated.c")
        limn(f"{writer} unrelated.c --force")
        assert (work / "unrelated.c").read_bytes() != b"int x;"


def test_debug_info_is_rewritten_in_place_only_whole(work, limn):
    work.shell("mkdir foreign && cp out/bench-debuginfo.json foreign")
    line = "debuginfo foreign -o foreign/bench-debuginfo.json"
    for option in ["--function=main", "--source-lines=none", "--source-lines=used"]:
        assert "would replace the input" in work.refusal("limn", *line.split(), option)
    redirected = "limn listing - -o foreign/bench-debuginfo.json < foreign/bench-debuginfo.json"
    assert "would replace the input" in work.refusal("sh", "-c", redirected)
    limn(line)
    assert limn("listing foreign") == limn("listing out")


def test_a_listing_that_is_called_like_a_source_may_be_written_again(work, limn):
    for name in ["k.s", "k.asm"]:
        limn(f"listing out --function main -o {name}")
        limn(f"listing out -o {name}")
        assert (work / name).read_text() == limn("listing out")
    work.shell("limn listing out -o /dev/stdout > redirected.s")
    assert (work / "redirected.s").read_text() == limn("listing out")
    sources = {
        "boot.s": f"/*\n{limn('listing out')}*/\nnop\n",
        "table.s": "table:\n  .byte 0x01, \\\n      0xff  /* end */\n",
        "table.inc": "0x01,\n0xff  /* end */\n",
        "noted.s": "# This is the slow version.\n" + limn("listing out"),
        "listing.c": limn("listing out"),
    }
    work.write(sources)
    for name in sources:
        assert "would replace a source" in work.refusal("limn", "listing", "out", "-o", name)


def test_a_raw_dump_may_be_written_again_whatever_it_starts_with(work, limn):
    for start in [b"MZ", b"#!", b"\x1f\x8b", b"\x64\x86"]:
        (work / "total.bin").write_bytes(start + bytes(14))
        limn("mem get out total -o total.bin")
        assert (work / "total.bin").read_bytes() == struct.pack("<4i", 0, 3, 0, 4)
    work.shell("cp out/*/*.elf elf.bin && chmod -x elf.bin")
    work.shell("echo '#!/bin/sh' > script.bin && chmod +x script.bin")
    work.shell("echo log | gzip > log.gz && echo '#!/bin/sh' > script")
    for victim in ["elf.bin", "script.bin", "log.gz", "script"]:
        words = ["mem", "get", "out", "total", "--raw", "-o", victim]
        assert "would replace" in work.refusal("limn", *words)


NAMES = {
    "Grid::at": "ns::Grid::at",
    "Grid::at(int)": "ns::Grid::at",
    "Grid::at (int)": "ns::Grid::at",
    "_ZN2ns4Grid2atEi": "ns::Grid::at",
    "twice<int>": "ns::twice",
    "Same::operator()": "ns::Same::operator()",
    "Same::operator ()": "ns::Same::operator()",
    "Same::operator()(int) const": "ns::Same::operator()",
}


@pytest.mark.parametrize("name, whole", NAMES.items())
@pytest.mark.per_compiler
def test_a_function_has_the_same_names_everywhere(work, limn, name, whole):
    for line in ["listing out --function", "trace show out --function", "summary callers out"]:
        assert whole in work.limn(*line.split(), name), line
    assert whole in work.limn("symbolize", "out/k_artefacts/k0.elf", name)
    work.limn("run", "k.toml", "-o", "part", "--trace-function", name)
    steps = objects(limn("trace show part --json"))
    assert steps and all(step["frames"][-1]["function"].startswith(whole) for step in steps)


def test_a_variable_or_a_function_stands_for_its_address_in_a_trace(work, limn):
    origin = limn("trace origin out --tile 1,0 --address total+4")
    assert "]=4 " in origin and "ns::Grid::at" in origin
    [state] = objects(limn("trace state out --tile 1,0 --memory ns::total+0x8 --json"))
    assert state["bytes"] == [0, 0, 0, 0, 4, 0, 0, 0]
    [state] = objects(limn("trace state out --tile 1,0 --memory total+4+2 --json"))
    assert state["bytes"] == [4, 0]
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
        assert limn(f"{command} --line ./k.cpp:10") == limn(f"{command} --line k.cpp:10") != ""


def test_an_import_keeps_the_programs_of_a_run_directory(work, limn):
    work.write({"log": limn("trace show out --json")})
    limn("trace import log --program out -o again")
    assert "ns::total" in limn("mem list again")
    call = line_of(KERNEL, "Grid().at")
    assert f"is called by\n  main  k.cpp:{call}\n" in limn("summary callers again at")
    line = "trace import log --program again -o again"
    assert "holds an import" in work.refusal("limn", *line.split())
    assert "ns::total" in limn("mem list again")


def test_an_import_stands_for_its_program(work, limn):
    work.write({"log": limn("trace show out --json")})
    limn("trace import log --program out/k_artefacts/k0.elf -o one")
    assert limn("listing one") == limn("listing out/k_artefacts/k0.elf")
    limn("trace import log -o bare")
    assert "imported without --program" in work.refusal("limn", "listing", "bare")
    assert "has no ELF file" in work.refusal(
        "limn", *"trace origin bare --tile 0,0 --address total".split()
    )


@pytest.mark.parametrize("build_id", ["none", "sha1"])
def test_an_import_keeps_a_separate_debug_file(work, build_id):
    work.write({"a.c": "int main(void) { return 7; }\n"})
    work.shell(
        f"gcc -g -no-pie -Wl,--build-id={build_id} a.c -o app"
        " && objcopy --only-keep-debug app a.dbg && objcopy -g --add-gnu-debuglink=a.dbg app"
    )
    expected = work.limn("listing", "app", "--function=main")
    address = int(expected.split("0x")[1].split()[0], 16)
    work.write({"log": json.dumps({"addr": address}) + "\n"})
    work.shell("limn trace import log --program app -o out && rm app a.dbg")
    assert "return 7" in expected
    assert work.limn("listing", "out", "--function=main") == expected


def test_a_diff_finds_its_start_in_either_run(work, limn):
    work.write({"log": limn("trace show out --json")})
    limn("trace import log -o bare")
    expected = limn("trace diff out bare --start main --json")
    assert limn("trace diff bare out --start main --json") == expected
    line = "trace diff out out --start limn_tile_x"
    assert "always inlined" in work.refusal("limn", *line.split())


def test_only_a_mach_o_file_takes_an_architecture(work):
    work.shell("echo 'int main() {}' | gcc -g -xc - -o app")
    assert "app:12: no such file" in work.refusal("limn", "symbolize", "app:12", "main")
    assert "not a Mach-O" in work.refusal("limn", "symbolize", "app", "--arch=arm64", "main")
    done = work.run("limn", "symbolize", "app:arm64", "--arch=x86_64", "main")
    assert done.returncode == 2 and "another architecture" in done.stderr
    address = "0x" + work.shell("nm app | grep -w main").split()[0]
    theirs = work.shell(f"llvm-symbolizer-22 --obj=app:x86_64 {address}")
    assert theirs.startswith("main\n")
    assert work.shell(f"limn-symbolizer --obj=app:x86_64 {address}") == theirs


def test_a_run_directory_may_be_called_like_a_layout(work, limn):
    work.shell("cp -r out run.toml")
    assert limn("print run.toml") == limn("print out")
    assert "no such file" in work.refusal("limn", "print", "missing.toml")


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
