"""Summaries in COFF objects, in archives of them, and in PE files."""
import pytest

from summaries import Summary, ask, names_in, with_plugin

MINGW = "x86_64-w64-mingw32"
SOURCES = {
    "main.c": """#include <stdio.h>
        int get(void);
        int main(void) { printf("%d\\n", get()); }""",
    "get.c": "int size; int get(void) { return size; } void spare(void) {}",
}


def clang(target=MINGW):
    return f"{with_plugin('clang-19')} -w --target={target}"


def doubts(work, file):
    return {each["name"]: each["doubt"] for each in ask(work, "unused", file=file)["functions"]}


@pytest.mark.parametrize(
    "target", [MINGW, "i686-w64-mingw32", "aarch64-w64-mingw32", "x86_64-pc-windows-msvc"]
)
def test_objects_and_archives_are_read(work, target):
    work.write({**SOURCES, "main.c": "int get(void); int main(void) { return get(); }"})
    work.shell(f"{clang(target)} -c main.c get.c && llvm-ar-19 rcs lib.a get.o")
    summary = Summary(work, "main.o", "lib.a")
    assert [(each["name"], each["library"]) for each in summary.files] == [
        ("main.o", ""),
        ("get.o", "lib.a"),
    ]
    assert summary.names(summary["get"]["callers"]) == ["main"]
    assert "main" in summary["main"]["attributes"] and summary["get"]["name"] == "get"


@pytest.mark.debian_compilers
@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-ffunction-sections -Wl,--gc-sections",
        "-fno-integrated-as -Wa,-mbig-obj",
        "-fuse-ld=lld -Wl,--gc-sections",
        "-fuse-ld=lld -flto",
        "-fuse-ld=lld -flto=thin",
    ],
)
def test_the_section_survives_linking(work, flags):
    work.write(SOURCES)
    work.shell(f"{clang()} -O2 {flags} -c *.c && {clang()} {flags} main.o get.o -o app.exe")
    assert doubts(work, "app.exe") == {"spare": None}
    uses = ask(work, "uses", "size", file="app.exe")
    assert (names_in(uses["reads"], "function"), uses["incomplete"]) == (["get"], [])
    if "-flto" not in flags:
        assert names_in(Summary(work, "main.o").functions) == ["main"]


def test_the_code_is_the_same(work):
    work.write(SOURCES)
    work.shell(f"{clang()} -O2 -c get.c && clang-19 --target={MINGW} -O2 -c get.c -o plain.o")
    ours, theirs = (
        work.shell(f"llvm-objdump-19 -dr {name}").split("\n", 2)[2] for name in ("get.o", "plain.o")
    )
    assert ours == theirs and "<spare>:" in ours


@pytest.mark.debian_compilers
def test_a_library_exports_only_some_functions_and_windows_calls_its_entry(work):
    library = """
    __declspec(dllexport) int get(void) { return 0; }
    __declspec(dllexport) void offered(void) {}
    void hidden(void) {}
    int DllMain(void* module, unsigned long reason, void* reserved) { return 1; }
    """
    work.write({**SOURCES, "get.c": library})
    work.shell(f"{clang()} -shared get.c -o get.dll && {clang()} main.c get.dll -o app.exe")
    assert "fromlib" in Summary(work, "app.exe")["get"]["attributes"]
    work.limn("summary", "extract", "app.exe", "get.dll", "-o", "both.json")
    assert Summary(work, "app.exe", "get.dll").files[1]["library"] == "get.dll"
    found = doubts(work, "both.json")
    assert found.pop("hidden") is None and found == dict.fromkeys(
        ("offered", "DllMain"), "it is exported"
    )


@pytest.mark.debian_compilers
def test_code_without_a_summary_may_run_before_main(work):
    early = "void spare(void); __attribute__((constructor)) static void early(void) { spare(); }"
    work.write({**SOURCES, "early.c": early, "own.cpp": 'extern "C" int get(); int n = get();'})
    work.shell(f"{clang()} -c main.c get.c own.cpp && clang-19 --target={MINGW} -c early.c")
    work.shell(f"{clang()} main.o get.o own.o -o whole.exe && {clang()} *.o -o mixed.exe")
    work.shell(f"{MINGW}-strip mixed.exe -o stripped.exe")
    assert doubts(work, "whole.exe") == {"spare": None}
    for file in ("mixed.exe", "stripped.exe"):
        assert doubts(work, file) == {"spare": "code without a summary may call it"}


def test_a_file_without_the_section_or_cut_short_is_refused(work):
    work.write(SOURCES)
    work.shell(f"{MINGW}-gcc-posix *.c -o plain.exe && {MINGW}-gcc-posix -c get.c -o plain.o")
    work.shell(f"{clang()} -c get.c && head -c 50 get.o >headers.o && head -c 500 get.o >data.o")
    for file, cause in (
        ("plain.exe", "has no .IPXPORT section"),
        ("plain.o", "has no .IPXPORT section"),
        ("headers.o", "bytes end in the COFF headers"),
        ("data.o", "past the file's end"),
    ):
        assert cause in work.refusal("limn", "summary", "extract", file)
