"""Windows's programs and libraries, as MinGW's linker and LLD make them."""
import pytest

from programs import CHAIN, SOURCES, build

GCC = "x86_64-w64-mingw32-gcc-posix -O2 -g step.c main.c"
OBJCOPY = "x86_64-w64-mingw32-objcopy"


def with_lld(target, flags="-g", link=""):
    machine = {"x86_64": "i386pep", "i686": "i386pe", "aarch64": "arm64pe"}[target]
    entry = "_main" if target == "i686" else "main"
    return (
        f"echo 'void __main(void) {{}}' > start.c && clang-19 --target={target}-w64-mingw32 -O2"
        f" {flags} -c step.c main.c start.c && ld.lld-19 -m {machine} -e {entry} {link}"
        " step.o main.o start.o -o app.exe && mv app.exe app"
    )


@pytest.mark.parametrize(
    "command", [f"{GCC} && mv a.exe app", with_lld("x86_64"), with_lld("aarch64")]
)
def test_every_instruction_of_a_function_has_llvms_lines(work, command):
    assert work.chain("app", build(work, command)) == CHAIN
    work.check_against_llvm("app", [address for address, _ in work.instructions("app", "step")][:6])


def test_32_bits_have_an_underscore_before_each_symbol(work):
    work.write(SOURCES)
    work.shell(with_lld("i686"))
    address = work.first_call("app", "_step")
    assert work.chain("app", address) == CHAIN
    work.shell("llvm-strip-19 --strip-debug app")
    assert work.chain("app", address) == [("step", "", 0)]


def test_compressed_sections_are_read(work):
    address = build(work, f"{GCC} && {OBJCOPY} --compress-debug-sections a.exe app")
    assert work.chain("app", address) == CHAIN


def test_a_stripped_library_names_its_exports_and_no_others(work):
    work.write({"only.def": "EXPORTS\nstep\n"})
    address = build(work, f"{GCC} -shared only.def -o app.dll && mv app.dll app")
    record = work.symbols("app")["record"][0]
    work.shell(f"{OBJCOPY} --strip-all app")
    assert work.chain("app", address) == [("step", "", 0)]
    assert work.chain("app", record) == []


def test_a_pdb_is_named_as_the_reason(work):
    work.write(SOURCES)
    work.shell(with_lld("x86_64", "-g -gcodeview", "--pdb=app.pdb"))
    [answer] = work.answers("app", [work.instructions("app")[0][0]])
    assert "app.pdb, and only limn::debug reads a PDB" in answer["reason"]
    assert "is a PDB" in work.refusal("limn", "symbolize", "app.pdb", "0")


def test_damage_is_named(work):
    build(work, f"{GCC} && mv a.exe app")
    whole = (work / "app").read_bytes()
    for contents, cause in [
        (b"MZ is a word", "has no PE header"),
        (whole[:300], "end in the PE header"),
        (whole[:-40], "truncated or corrupt"),
    ]:
        work.write({"bad": contents})
        assert cause in work.refusal("limn", "symbolize", "bad", "0")


def test_a_relative_address_counts_from_the_base_as_for_llvm(work):
    offset = build(work, f"{GCC} -Wl,--image-base=0x500000 && mv a.exe app") - 0x500000
    ours, theirs = (
        work.shell(f"{tool} -e app --relative-address {offset}")
        for tool in ("limn-symbolizer", "llvm-symbolizer-22")
    )
    assert ours == theirs and "step.c" in ours
