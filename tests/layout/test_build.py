"""What `limn build` compiles and writes."""
import json
import os
import signal

import pytest

from schema import VALIDATOR
from tiles import INCLUDE, build, contents, get, layout_text, run
from toolchains import prefix
from workspace import wait_until

TWO_SOURCES = {
    "src/a.c": INCLUDE + "int value = N * 10 + M;\nint main(void) {\n  return 0;\n}\n",
    "src/b.cpp": "int other = N;\nint main() {}\n",
    "k.toml": """
        [grid]
        width = 3
        height = 2
        [parameters]
        N = 1
        [[kernel]]
        source = "src/a.c"
        rect = [0, 0, 1, 2]
        set = { M = 2 }
        [[kernel]]
        source = "src/b.cpp"
        rect = [1, 0, 1, 1]
        [[kernel]]
        source = "./src/../src/a.c"
        rect = [2, 0, 1, 1]
        set = { M = 2, N = 1 }
        [[kernel]]
        source = "src/a.c"
        rect = [2, 1, 1, 1]
        set = { M = 3, N = 4 }
    """,
}


def spy_on_clang(work, body):
    work.write({"spy": f'#!/bin/sh\n{body}\nexec clang-19 "$@"\n'})
    (work / "spy").chmod(0o755)
    return {"LIMN_CLANG": "./spy"}


def test_each_distinct_kernel_is_compiled_once_and_mapped_by_x_then_y(work):
    work.write(TWO_SOURCES)
    work.limn("build", "k.toml", "-o", "out", env=spy_on_clang(work, 'echo "$@" >> calls'))
    assert (work / "calls").read_text().count(" -c ") == 3
    stems = ["a_artefacts/a0", "b_artefacts/b1", "a_artefacts/a2"]
    assert set(contents(work / "out")) == {
        *("manifest.json", "bench-debuginfo.json", "listing.json", "bench.map"),
        *(stem + ending for stem in stems for ending in (".elf", "_debuginfo.json")),
    }
    whole = json.loads((work / "out/bench-debuginfo.json").read_text())
    VALIDATOR.validate(whole)
    assert whole[".map"] == [[["0"], ["0"]], [["1"], []], [["0"], ["2"]]]
    assert "version" not in whole and work.debuginfo("out/bench-debuginfo.json") == whole
    parameters = [{"M": "2", "N": "1"}, {"N": "1"}, {"M": "3", "N": "4"}]
    for number, stem in enumerate(stems):
        kernel = json.loads((work / f"out/{stem}_debuginfo.json").read_text())
        assert kernel == whole[str(number)]
        assert (kernel["ucid"], kernel["parameters"]) == (str(number), parameters[number])
    lines = whole["0"]["source_lines"][whole["0"]["source_file"]]
    assert [text for _, text in lines] == TWO_SOURCES["src/a.c"].splitlines()
    listing = work.limn("listing", "out/bench-debuginfo.json", "--json")
    assert (work / "out/listing.json").read_text() == listing
    assert get(work, "value").tolist() == [[12, 0, 12], [12, 0, 43]]


def test_set_wins_over_the_layout_and_a_name_that_nothing_has_is_noted(work):
    work.write(TWO_SOURCES)
    done = work.run("limn", "build", "k.toml", "-o", "out", "--set", "N=7", "--set", "STPES=1")
    assert get(work, "value", "--tile", "2-2,0-1").tolist() == [[72], [73]]
    assert "--set STPES: neither" in done.stderr and "--set N" not in done.stderr


@pytest.mark.release_only
def test_kernels_are_compiled_in_parallel(work):
    """Each compilation waits until as many have begun as there are cores, up to 2."""
    work.write(TWO_SOURCES)
    wanted = min(2, len(os.sched_getaffinity(0)))
    wait = f'echo >> begun; while [ "$(wc -l < begun)" -lt {wanted} ]; do sleep 0.01; done'
    body = f'case " $* " in *" -c "*) {wait};; esac'
    work.limn("build", "k.toml", env=spy_on_clang(work, body))
    assert len((work / "begun").read_text()) == 3


def test_parameters_and_paths_reach_the_compiler_as_they_are(work):
    folder = "a b/$(touch hit) #1;'x'"
    text = '"$(touch hit); `touch hit` \\"q\\""'
    source = """#include "h.h"
    char text[] = TEXT; T real = REAL / 4; int flags = YES + H + F;
    int main(void) {}"""
    rest = f"set = {{ TEXT = '{text}', REAL = 1.0, YES = true, T = 'double' }}\nflags = ['-DF=4']"
    layout = layout_text(source="-o @x.c", grid="[compiler]\nflags = ['-Imy headers']", rest=rest)
    work.write(
        {
            f"{folder}/-o @x.c": source,
            f"{folder}/my headers/h.h": "#define H 2",
            f"{folder}/k.toml": layout,
        }
    )
    manifest = json.loads(work.limn("build", f"{folder}/k.toml", "-o", "o $ut", "--json"))
    assert set(manifest["inputs"]) == {
        str(work / folder / name) for name in ("-o @x.c", "my headers/h.h")
    }

    def value(symbol):
        return get(work, symbol, "--tile", "0,0", directory="o $ut")

    assert bytes(value("text")) == b'$(touch hit); `touch hit` "q"\0'
    assert (value("real"), value("flags")) == (0.25, 7)
    assert not list(work.folder.rglob("hit"))


def test_dump_ir_keeps_each_pass_and_a_later_build_removes_them(work):
    source = "int n; int main(void) { int twice = n * 2; n = twice; }"
    build(work, source, options=["--dump-ir"])
    passes = json.loads((work / "out/bench-debuginfo.json").read_text())["0"]["ir_passes"]
    assert [each["id"] for each in passes] == list(range(len(passes)))
    texts = {
        each["name"]: (work / "out/k_artefacts" / each["wll_file"]).read_text() for each in passes
    }
    assert "@main(" in texts["SROAPass on main"] and "alloca" not in texts["SROAPass on main"]
    assert any("riscv-isel" in name and "SLLI" in text for name, text in texts.items())
    build(work, source)
    assert len(list((work / "out/k_artefacts").iterdir())) == 2


def test_compiler_messages_pass_through_whole_and_the_earlier_build_stays(work):
    build(work, "int main(void) {}")
    run(work)
    before = contents(work / "out")
    work.write({"k.c": "".join(f"int f{n}(void) {{ return lost{n}; }}\n" for n in range(15))})
    done = work.run("limn", "build", "k.toml", "-o", "out")
    direct = work.run("clang-19", "--target=riscv32", "-fsyntax-only", work / "k.c")
    assert done.returncode == 1
    assert done.stderr == direct.stderr + "limn: k.c could not be built for tile (0,0)\n"
    assert contents(work / "out") == before
    assert work.run("limn", "build", "k.toml", "-o", "new/deeper").returncode == 1
    assert not (work / "new").exists()


def test_a_warning_is_shown_once_however_often_its_source_is_compiled(work):
    work.write({**TWO_SOURCES, "src/a.c": "#warning careful\nint main(void) {}"})
    done = work.run("limn", "build", "k.toml")
    assert done.returncode == 0 and done.stderr.count("warning: careful") == 1


@pytest.mark.parametrize(
    "source, options, cure",
    [
        ('#include <stdio.h>\nint main(void) { printf("x"); }', [], "print with LIMN_PRINTF"),
        ("#include <stdlib.h>\nvoid* p; int main(void) { p = malloc(1); }", [], "has no heap"),
        ("int main(void) {}", ["--flag=k.c"], "further sources go in the layout"),
        (
            INCLUDE + "LIMN_TASK(t, active); LIMN_TASK(t, idle) {} int main(void) {}",
            [],
            "both active",
        ),
        ("int x;", [], "needs a `main`"),
        ("char x[49152]; int main(void) {}", [], "raise `memory` under [grid]"),
        ("char x[1 << 30]; int main(void) {}", [], "raise `memory` under [grid]"),
        ("int main(void) {}", ["--flag=--target=riscv64", "--flag=-march=rv64gc"], "32-bit RISC-V"),
    ],
)
def test_what_a_tile_cannot_have_is_explained(work, source, options, cure):
    work.write({"k.c": source, "k.toml": layout_text()})
    done = work.run("limn", "build", "k.toml", *options)
    assert done.returncode == 1 and cure in done.stderr.splitlines()[-1]


def test_the_stack_gets_the_memory_that_the_variables_leave(work):
    source = "char x[1 << 20]; int main(void) { volatile char room[1 << 19]; room[x[0]] = 1; }"
    build(work, source, grid='memory = "2 MiB"')
    assert run(work).returncode == 0
    build(work, source, grid='memory = "1536 KiB"')
    assert run(work).report["groups"][0]["reason"].startswith("stack overflow")


@pytest.mark.parametrize(
    "variable, cure",
    [
        ("LIMN_CLANG", "there is no program"),
        ("LIMN_PICOLIBC", "install picolibc-riscv64-unknown-elf"),
        ("LIMN_LIBGCC", "install gcc-riscv64-unknown-elf"),
        ("LIMN_LIBCXX", "install libc++-19-dev-wasm32"),
    ],
)
def test_a_missing_part_of_the_toolchain_is_named(work, variable, cure):
    work.write(
        {"k.cpp": "#include <cstdint>\nint main() {}", "k.toml": layout_text(source="k.cpp")}
    )
    done = work.run("limn", "build", "k.toml", env={variable: "nowhere"})
    assert done.returncode == 1 and cure in done.stderr.splitlines()[-1]


def test_a_source_that_is_saved_while_it_is_compiled_is_built_again(work):
    work.write({"k.c": "int n = 1; int main(void) {}", "k.toml": layout_text()})
    saves = 'case "$*" in *-static*) sleep 0.05; sed -i s/1/2/ k.c;; esac'
    work.limn("run", "k.toml", "-o", "out", env=spy_on_clang(work, saves))
    assert get(work, "n") == 1
    work.limn("run", "k.toml", "-o", "out")
    assert get(work, "n") == 2


def test_system_headers_and_objects_that_flags_name_are_inputs(work):
    flags = "flags = ['-isystem', 'inc', 'more.o', '-x', 'c']"
    source = INCLUDE + "#include <stddef.h>\n#include <math.h>\n#include <h.h>\nint main(void) {}"
    work.write({"k.c": source, "inc/h.h": "", "more.c": "", "k.toml": layout_text(rest=flags)})
    work.shell("clang-19 --target=riscv32 -march=rv32imafc -c more.c")
    inputs = json.loads(work.limn("build", "k.toml", "--json"))["inputs"]
    assert set(inputs) == {str(work / name) for name in ("k.c", "inc/h.h", "more.o")}


def test_an_interrupted_build_leaves_the_earlier_one(work):
    build(work, "int main(void) {}")
    before = contents(work / "out")
    environment = spy_on_clang(work, "touch begun; while [ ! -e go ]; do sleep 0.01; done")
    with work.start(
        "limn", "build", "k.toml", "-o", "out", env=os.environ | environment
    ) as process:
        wait_until((work / "begun").exists, process)
        process.terminate()
        work.write({"go": ""})
    assert process.returncode == -signal.SIGTERM and contents(work / "out") == before


@pytest.mark.release_only
def test_an_installation_builds_and_runs(work):
    work.write(
        {
            "k.cpp": INCLUDE + "#include <array>\nint main() {}",
            "k.toml": layout_text(source="k.cpp"),
        }
    )
    assert "1 tile finished" in work.run(prefix() / "bin/limn", "run", "k.toml").stderr
