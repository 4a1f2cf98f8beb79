"""Mach-O files, universal files and dSYM bundles, as Clang, LLD and dsymutil make them."""
import re
import struct

import pytest

from programs import CHAIN, SOURCES

APPLES = "/usr/lib/go/src/debug/macho/testdata"
ARCHS = ["arm64", "x86_64"]


def link(work, arch="arm64", flags="-g", name="app", sources="step.c main.c", kind=""):
    """Leaves NAME and NAME.dSYM, and returns the address of CHAIN."""
    work.write(SOURCES)
    objects = re.sub(r"\.\w+", ".o", sources)
    work.shell(
        f"clang-19 --target={arch}-apple-macos12 -O2 {flags} -c {sources}"
        f" && ld64.lld-19 -arch {arch} -platform_version macos 12 12 {kind} {objects} -o {name}"
        f" && dsymutil-19 {name}"
    )
    return work.first_call(name, "_step") if "step" in sources else None


def reason(work, file, address, *flags):
    return work.answers(file, [address], *flags)[0]["reason"]


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("flags", ["-gdwarf-2", "-gdwarf-4", "-gdwarf-5"])
def test_every_instruction_has_llvms_lines(work, arch, flags):
    address = link(work, arch, flags)
    assert work.chain("app", address) == CHAIN
    work.check_against_llvm("app", [address for address, _ in work.instructions("app")])


@pytest.mark.parametrize("file", ["app.dSYM", "app.dSYM/", "app.dSYM/Contents/Resources/DWARF/app"])
def test_a_bundle_answers_alone_also_for_a_run_time_address(work, file):
    address = link(work)
    work.shell("rm app *.o && touch app.dSYM/Contents/Resources/DWARF/{.DS_Store,._app}")
    assert work.chain(file, address) == CHAIN
    assert work.chain(file, address + 0x4A0C000, "--load-address=0x104a0c000") == CHAIN
    assert work.chain(file, "step")[-1][0] == "step"


@pytest.mark.parametrize(
    "move, program, flags",
    [
        ("mv app.dSYM app-1.2.dSYM", "app", []),
        ("mv app renamed", "renamed", []),
        ("mkdir far && ln -s ../app far/link", "far/link", []),
        ("mkdir syms && mv app.dSYM syms", "app", ["--debug-dir=syms"]),
        ("mkdir syms && mv app.dSYM syms", "app", ["--debug-dir=syms/app.dSYM"]),
        (
            "in=A.app/Contents/MacOS && mkdir -p $in && mv app $in && mv app.dSYM A.app.dSYM",
            "A.app/Contents/MacOS/app",
            [],
        ),
    ],
)
def test_the_bundle_is_found_by_its_uuid(work, move, program, flags):
    link(work, flags="-g -O1", name="another")
    address = link(work)
    work.shell(move)
    assert work.chain(program, address, *flags) == CHAIN


def test_another_builds_bundle_is_refused_and_the_symbols_answer(work):
    link(work, flags="-g -O1", name="old")
    address = link(work)
    work.shell("rm -r app.dSYM && mv old.dSYM app.dSYM")
    assert work.chain("app", address) == [("step", "", 0)]
    assert "it is from another build" in reason(work, "app", address)
    work.shell("rm -r app.dSYM")
    assert "run dsymutil" in reason(work, "app", address)


@pytest.mark.parametrize("flag", ["", "-fat64"])
def test_a_universal_file_takes_an_architecture_and_finds_that_part_of_its_bundle(work, flag):
    addresses = {arch: link(work, arch, name=arch) for arch in ARCHS}
    parts = " ".join(f"{arch}.dSYM/Contents/Resources/DWARF/{arch}" for arch in ARCHS)
    work.shell(
        f"llvm-lipo-19 -create {flag} arm64 x86_64 -output app && inner=Contents/Resources/DWARF"
        f" && mkdir -p app.dSYM/$inner && llvm-lipo-19 -create {parts} -output app.dSYM/$inner/app"
        " && rm -r arm64.dSYM x86_64.dSYM"
    )
    for arch, address in addresses.items():
        assert work.chain("app", address, "--arch", arch) == CHAIN
        assert work.chain("app.dSYM", address, "--arch", arch) == CHAIN
        assert work.chain(arch, address) == CHAIN
        assert "scale" in work.shell(f"limn-symbolizer --default-arch={arch} -e app {address}")
    assert work.chain("app:arm64", addresses["arm64"], "--arch=aarch64") == CHAIN
    refusal = work.refusal("limn", "symbolize", "app", "0")
    assert "choose an architecture: x86_64, arm64" in refusal and "--arch" in refusal
    assert "no code for ppc" in work.refusal("limn", "symbolize", "app", "--arch=ppc", "0")
    assert "only for arm64" in work.refusal("limn", "symbolize", "arm64", "--arch=x86_64", "0")


def test_a_library_and_an_object_file_answer(work):
    address = link(work, kind="-dylib")
    assert work.chain("app", address) == CHAIN
    assert work.chain("step.o", work.first_call("step.o", "_step")) == CHAIN


def test_a_32_bit_object_file_answers(work):
    work.write(SOURCES)
    work.shell("clang-19 --target=i386-apple-macos10.13 -O2 -g -fno-pic -c step.c")
    assert work.chain("step.o", work.first_call("step.o", "_step")) == CHAIN


def test_cxx_symbols_are_demangled_and_a_stripped_function_takes_no_neighbours_name(work):
    source = """namespace grid { __attribute__((noinline)) int at(volatile int* p) { return *p; } }
    __attribute__((noinline)) static int hidden(volatile int* p) { return *p * 3 + p[1]; }
    int first(volatile int* p) { return hidden(p) + 1; }"""
    work.write({"grid.cpp": source})
    link(work, sources="grid.cpp", kind="-dylib")
    symbols = {name: address for name, (address, _) in work.symbols("app").items()}
    work.shell("rm -r app.dSYM && llvm-strip-19 -x app")
    assert work.chain("app", symbols["__ZN4grid2atEPVi"] + 4) == [
        ("grid::at(int volatile*)", "", 0)
    ]
    assert symbols["__ZL6hiddenPVi"] > symbols["__Z5firstPVi"]
    assert work.chain("app", symbols["__ZL6hiddenPVi"] + 4) == []


def test_damage_is_named(work):
    link(work)
    whole = (work / "app").read_bytes()
    table = struct.pack(">7I", 0xCAFEBABE, 1, 7, 3, 4096, 4096, 12)
    for contents, cause in [
        (whole[:20], "end in the Mach-O header"),
        (whole[:16500], "truncated or corrupt"),
        (whole[:36] + struct.pack("<I", 4) + whole[40:], "load command 0 does not fit"),
        (table, "slice 0 passes its end"),
        (table.ljust(4096) + b"!<arch>\n".ljust(4096), "static library"),
        (struct.pack(">2I", 0xCAFEBABE, 61), "Java class file"),
    ]:
        work.write({"bad": contents})
        assert cause in work.refusal("limn", "symbolize", "bad", "0")


@pytest.mark.parametrize("command", ["listing", "debuginfo", "summary extract"])
def test_the_commands_that_need_elf_say_so(work, command):
    link(work)
    assert "can only be symbolized" in work.refusal("limn", *command.split(), "app")


@pytest.fixture
def apples(work):
    """Go's sources have small programs that Apple's own compilers and linker made."""
    for name in ["gcc-amd64-darwin-exec", "fat-gcc-386-amd64-darwin-exec"]:
        work.shell(f"base64 -d {APPLES}/{name}.base64 > {name.split('-')[0]}")
    work.shell(
        "mkdir -p gcc.dSYM/Contents/Resources/DWARF && cd $_"
        f" && base64 -d {APPLES}/gcc-amd64-darwin-exec-debug.base64 > gcc"
    )


def address_of_main(work, file, arch):
    return "0x" + work.shell(f"llvm-nm-19 --arch={arch} {file} | awk '/ _main$/ {{ printf $1 }}'")


def test_apples_own_bundle_has_llvms_lines(work, apples):
    start = int(address_of_main(work, "gcc", "x86_64"), 16)
    bundle = "gcc.dSYM/Contents/Resources/DWARF/gcc"
    assert work.chain("gcc.dSYM", start)[0][:2] == ("main", "hello.c")
    work.check_against_llvm(bundle, list(range(start, start + 20)))


@pytest.mark.parametrize("arch", ["i386", "x86_64"])
def test_a_slice_of_apples_own_universal_file_is_named_as_llvm_names_it(work, apples, arch):
    address = address_of_main(work, "fat", arch)
    assert work.chain(f"fat:{arch}", address)[0][0] == "main"
    assert work.shell(f"limn-symbolizer -e fat --default-arch={arch} {address}").startswith("main")


def test_the_default_architecture_is_only_for_universal_files(work, apples):
    address = address_of_main(work, "gcc", "x86_64")
    assert work.shell(f"limn-symbolizer -e gcc --default-arch=arm64 {address}").startswith("main")
