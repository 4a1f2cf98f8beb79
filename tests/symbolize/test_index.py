"""An index gives the answers of its debug info, or none."""
import json
import re
import shutil
from pathlib import Path

import pytest

from programs import CHAIN, SOURCES, bare_metal, build, clang, gcc

LLD = "-fuse-ld=lld -B/usr/lib/llvm-19/bin"
TWINS = """namespace {
struct Zed { __attribute__((noinline)) static int run(int x) { return x * 7; } };
}
namespace grid { template <class T> __attribute__((noinline)) int at(int x) { return x * 7; } }
int counts[3];
int main(int n, char**) { return Zed::run(n) + grid::at<int>(n) + grid::at<char>(counts[n]); }
"""
BUILDS = {
    "gcc": gcc(),
    "lto": gcc("-flto -gz"),
    "lines only": clang("-g1"),
    "split": gcc("-gsplit-dwarf"),
    "missing split": gcc("-gsplit-dwarf") + " && rm *.dwo",
    "debug file": gcc() + " && objcopy --only-keep-debug app app.debug && strip app",
    "no debug info": gcc("-g0"),
    "object": "gcc -O2 -g -ffunction-sections -c step.c -o app",
    "firmware": bare_metal("thumbv7m-none-eabi", "-e main -Ttext=0"),
    "folded": f"clang++-19 -O2 -g -ffunction-sections {LLD} -Wl,--icf=all twins.cpp -o app",
    "folded by gold": "g++ -O2 -g -ffunction-sections -fuse-ld=gold -Wl,--icf=all twins.cpp -o app",
    "windows": clang(f"--target=x86_64-w64-mingw32 {LLD} -nostdlib -Wl,-e,step -Dmain=start")
    + " && mv app.exe app",
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def queries_of(work):
    """Every symbol, each byte of its first 100, and the ends of the address space."""
    rows = [line.split() for line in work.shell("llvm-nm-19 --defined-only app*").splitlines()]
    symbols = [(int(row[0], 16), row[2]) for row in rows if len(row) == 3]
    addresses = {start + offset for start, _ in symbols for offset in range(100)}
    return [*map(hex, sorted({0, 2**64 - 1, *addresses})), *(name for _, name in symbols)]


def everything_about(work, file, queries):
    text = "".join(f"{query}\n" for query in queries)
    data = "".join(f"DATA {query}\n" for query in queries if query.startswith("0x"))
    return [
        work.run("limn", "symbolize", "--json", file, stdin=text).stdout,
        work.run(
            "limn-symbolizer", "--verbose", "--relativenames", "-e", file, stdin=text + data
        ).stdout,
        work.run("limn-addr2line", "-afiC", "-e", file, stdin=text).stdout,
    ]


@pytest.mark.parametrize("kind", BUILDS)
@pytest.mark.per_compiler
def test_an_index_alone_answers_as_the_binary_does(work, kind):
    work.write({**SOURCES, "twins.cpp": TWINS})
    work.shell(BUILDS[kind] + " && rm -f app-*.o")
    queries = queries_of(work)
    expected = everything_about(work, "app", queries)
    assert any(json.loads(line)["frames"] for line in expected[0].splitlines())
    work.limn("index", "app", "-o", "made")
    work.shell("rm -f app app.debug *.dwo && mv made app")
    assert everything_about(work, "app", queries) == expected


@pytest.mark.parametrize(
    "output, flags",
    [
        ([], []),
        (["-o", "app.limnidx"], []),
        (["-o", "symbols/"], ["--debug-dir", "symbols"]),
        (["-o", "flat/app.limnidx"], ["--debug-dir", "flat"]),
    ],
)
def test_a_stripped_binary_finds_its_index(work, output, flags):
    address = build(work, gcc() + " && mkdir flat")
    work.limn("index", "app", *output)
    work.limn("index", "app", *output)
    work.shell("strip app")
    assert work.chain("app", address, *flags) == CHAIN
    assert work.chain("app", "step+0", *flags)[-1][0] == "step"


def test_a_log_finds_an_index_by_its_build_id(work):
    address = build(work, gcc("-Wl,--build-id=0xabcdef12"))
    work.limn("index", "app", "-o", "symbols/")
    work.shell("rm app")
    log = f"  0: ?? (/srv/app+{address:#x}) (BuildId: abcdef12)\n"
    assert "step at step.c" in work.limn(
        "symbolize", "--trace", "-s", "--debug-dir=symbols", stdin=log
    )


def test_an_edit_that_keeps_the_build_id_is_not_answered_from_the_index(work):
    command = gcc("-Wl,--build-id=0xabcdef12")
    address = build(work, command)
    work.limn("index", "app")
    work.shell(f"sed -i '1i // A new line.' step.c && {command}")
    assert work.chain("app", address)[-1] == ("step", "step.c", CHAIN[-1][2] + 1)


def test_debug_info_that_comes_later_is_preferred(work):
    address = build(work, gcc("-gsplit-dwarf") + " && mkdir away && mv *.dwo away")
    assert "lacks" in work.run("limn", "index", "app").stderr
    work.shell("mv away/* .")
    assert work.chain("app", address) == CHAIN


def test_a_partial_index_neither_replaces_nor_hides_a_whole_one(work):
    address = build(work, gcc("-gsplit-dwarf -Wl,--build-id=0xabcdef12"))
    work.limn("index", "app")
    work.shell("rm *.dwo")
    assert "is kept" in work.run("limn", "index", "app").stderr
    work.run("limn", "index", "app", "-o", "partial/")
    work.shell("rm app")
    log = f"(/srv/app+{address:#x}) (BuildId: abcdef12)\n"
    assert "(inlined)" in work.limn("symbolize", "--trace", "--debug-dir=partial", stdin=log)


def test_an_index_from_a_debug_file_leaves_a_program_its_stubs(work):
    work.write({"a.c": '#include <stdio.h>\nint main(void) { puts("a"); }'})
    work.shell("gcc -g a.c -o app && objcopy --only-keep-debug app elsewhere && strip app")
    work.limn("index", "elsewhere")
    [stub] = re.findall(r"(?m)^(\w+) <puts@plt>:", work.shell("objdump -d app"))
    assert work.chain("app", int(stub, 16))[0][0] == "puts@plt"


def test_a_log_is_told_of_a_damaged_index_and_so_is_the_list(work):
    work.write({"a.c": "".join(f"void function_{n}(void) {{}}\n" for n in range(400))})
    work.shell("gcc -g -shared a.c -o app -Wl,--build-id=0xabcdef12")
    path = Path(json.loads(work.limn("index", "--json", "app"))["path"])
    whole = path.read_bytes()
    path.write_bytes(whole[:9000] + bytes([whole[9000] ^ 1]) + whole[9001:])
    assert "damaged" in json.loads(work.limn("index", "--list", "--json"))["error"]
    path.write_bytes(whole[:-1])
    log = "(/srv/gone+0x1000) (BuildId: abcdef12)\n"
    assert "cut short" in work.run("limn", "symbolize", "--trace", stdin=log).stderr


def test_what_has_no_debug_info_or_build_id_is_not_cached(work):
    build(work, gcc("-g0"))
    assert "no debug info" in work.refusal("limn", "index", "app")
    build(work, gcc("-Wl,--build-id=none"))
    assert "no build id" in work.refusal("limn", "index", "app")
    assert "--force" in work.refusal("limn", "index", "app", "-o", "main.c")


def test_a_damaged_index_never_gives_a_wrong_answer(work):
    functions = "".join(f"int function_{n}(int x) {{\n  return x * {n};\n}}\n" for n in range(400))
    work.write({"a.c": functions + "int main(void) {}"})
    work.shell("gcc -g a.c -o app")
    text = "".join(f"{start + 4:#x}\n" for start, _ in work.symbols("app").values()) + "main\n"
    expected = work.limn("symbolize", "app", stdin=text)
    work.limn("index", "app", "-o", "app.limnidx")
    whole = (work / "app.limnidx").read_bytes()
    flipped = [
        whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for place in [8, 50, *range(2000, len(whole), 4096), len(whole) - 1]
    ]
    assert len(flipped) > 8
    for damaged in [*flipped, whole[:-1], whole[:60]]:
        work.write({"app.limnidx": damaged})
        beside = work.run("limn", "symbolize", "app", stdin=text)
        assert (beside.returncode, beside.stdout) == (
            0,
            expected,
        ) and "app.limnidx" in beside.stderr
        alone = work.run("limn", "symbolize", "app.limnidx", stdin=text)
        assert alone.returncode == 1 and expected.startswith(alone.stdout)


def test_the_cache_is_listed_and_cleared(work):
    build(work, gcc("-Wl,--build-id=0xabcdef12"))
    assert work.limn("index", "--list") == ""
    work.limn("index", "app")
    [listed] = map(json.loads, work.limn("index", "--list", "--json").splitlines())
    assert (listed["build_id"], listed["binary"]) == ("abcdef12", str(work / "app"))
    shutil.copy(listed["path"], work / "copy")
    assert "is an index" in work.refusal("limn", "index", "copy")
    work.limn("index", "--clear")
    assert work.limn("index", "--list") == ""
