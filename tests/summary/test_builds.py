"""The section's way through builds, and bad binaries."""
import pytest

from elf_edit import contents
from summaries import C_COMPILERS, Summary, ask, names_in, with_plugin
from tiles import build
from workspace import BUILD

SOURCES = {
    "main.c": "int get(void); int main(void) { return get(); }",
    "a_name_too_long_for_ar.c": "int size; int get(void) { return size; } void spare(void) {}",
}
LIBRARY = "a_name_too_long_for_ar"


def functions_in(work, *files):
    return sorted(names_in(Summary(work, *files).functions, "uname"))


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", "-ffunction-sections -Wl,--gc-sections -s"),
        ("gcc", "-flto"),
        ("gcc", "-flto -ffat-lto-objects"),
        pytest.param("gcc", "-fuse-ld=mold -Wl,--gc-sections", marks=pytest.mark.debian_compilers),
        ("clang-19", "-Wno-unused-command-line-argument -fuse-ld=lld -Wl,--gc-sections"),
        ("clang-19", "-Wno-unused-command-line-argument -fuse-ld=lld -flto"),
        ("clang-19", "-Wno-unused-command-line-argument -fuse-ld=lld -flto=thin"),
    ],
)
def test_the_section_survives_archives_and_linking_and_the_code_is_the_same(work, compiler, flags):
    work.write(SOURCES)
    archiver = "gcc-ar" if compiler == "gcc" else "llvm-ar-19"
    for command, name in ((compiler, "plain"), (with_plugin(compiler), "app")):
        command += f" -O2 -Werror {flags}"
        work.shell(
            f"{command} -c *.c && {archiver} rcs lib.a {LIBRARY}.o"
            f" && {command} main.o lib.a -o {name}"
        )
    assert functions_in(work, "app") == ["get", "main", "spare"]
    assert contents(work / "app", ".text") == contents(work / "plain", ".text")
    if compiler == "gcc":
        assert functions_in(work, "main.o") == ["main"]


@pytest.mark.parametrize("archiver", ["ar rcs", "ar rcsT", "llvm-ar-19 --format=bsd rcs"])
def test_an_archive_names_its_members_and_those_without_a_summary(work, archiver):
    work.write(SOURCES)
    work.shell(
        f"gcc -c main.c && {with_plugin('gcc')} -c {LIBRARY}.c"
        f" && mkdir sub && {archiver} sub/lib.a *.o"
    )
    summary = Summary(work, "sub/lib.a")
    assert [(each["name"], each["library"]) for each in summary.files] == [
        (f"{LIBRARY}.o", "sub/lib.a")
    ]
    assert summary.json["incomplete"][0].endswith("main.o): has no .IPXPORT section")


@pytest.mark.debian_compilers
@pytest.mark.parametrize("flags", ["", "-flto"])
def test_an_offloading_build_still_links(work, flags):
    source = """
    int main(void) {
      int x = 1;
    #pragma omp target map(x)
      x = 0;
      return x;
    }
    """
    work.write({"a.c": source})
    # A ptxas that is on PATH may be too new for this GCC.
    flags += " -foffload=nvptx-none -foffload-options=-Wa,--no-verify"
    work.shell(f"{with_plugin('gcc')} -O1 -fopenmp {flags} a.c -o app")
    ptx = contents(work / "app", ".rodata")
    assert b".version" in ptx and b"IPXPORT" not in ptx
    assert Summary(work, "app")["main"]["regions"][0]["directive"] == "target"


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_other_uses_of_the_flags_are_as_without_them(work, compiler):
    work.write({**SOURCES, "bad.c": "int f(void) { return nothing; }"})
    for arguments in ("-E main.c", "-fsyntax-only main.c", "-MM main.c", "-c bad.c"):
        ours, theirs = (
            work.run("bash", "-c", f"{each} {arguments}")
            for each in (with_plugin(compiler), compiler)
        )
        assert (ours.returncode, ours.stdout, ours.stderr) == (
            theirs.returncode,
            theirs.stdout,
            theirs.stderr,
        )


@pytest.mark.debian_compilers
@pytest.mark.release_only
def test_cmake_has_a_function_for_it_in_a_moved_installation(work):
    project = """
    cmake_minimum_required(VERSION 3.25)
    project(app C Fortran)
    find_package(limn REQUIRED)
    add_executable(app main.c get.f90)
    limn_add_summary(app)
    """
    get = "integer function get() bind(c)\nget = 0\nend"
    work.write({"CMakeLists.txt": project, "main.c": SOURCES["main.c"], "get.f90": get})
    work.shell(f"cmake --install {BUILD} --prefix first && mv first 'a prefix'")
    work.shell(
        'CC=clang-19 cmake -B out -G Ninja -DCMAKE_PREFIX_PATH="$PWD/a prefix" && ninja -C out'
    )
    assert "a prefix/lib/limn/gcc" in (work / "out/build.ninja").read_text()
    [callee] = ask(work, "callees", "main", file="out/app")["callees"]
    assert (callee["name"], callee["has_summary"], callee["file"].endswith("get.f90")) == (
        "get",
        True,
        True,
    )


@pytest.mark.debian_compilers
def test_a_tiles_kernel_has_a_summary(work):
    build(work, "int total; static void add(int* p) { *p += 1; } int main(void) { add(&total); }")
    assert names_in(ask(work, "uses", "total", file="out")["writes"], "callee") == ["add"]


def test_a_binary_without_the_section_gets_the_flags_to_add(work):
    work.write(SOURCES)
    work.shell("gcc *.c -o app")
    assert "$(limn summary flags gcc)" in work.refusal(
        "limn", "summary", "extract", "app", "-o", "out"
    )
    assert not (work / "out").exists()
    work.shell(f"gcc -c main.c && {with_plugin('gcc')} main.o {LIBRARY}.c -o app")
    assert "`main` has no summary" in ask(work, "callers", "get", file="app")["incomplete"][-1]
    assert "would replace" in work.refusal("limn", "summary", "extract", "app", "-o", "./app")


def test_a_damaged_record_is_reported_and_the_others_are_kept(work):
    work.write(SOURCES)
    work.shell(f"{with_plugin('gcc')} main.c {LIBRARY}.c -o app")
    sound = contents(work / "app", ".IPXPORT")
    second = sound.rindex(b"LIMN-SUMMARY")
    for section, cause in (
        (sound.replace(b"main.c", b"mbin.c"), "is damaged"),
        (sound[:40] + sound[second:], "the record"),
        (sound.replace(b"SUMMARY 3", b"SUMMARY 9", 1), "has version 9"),
        (b"x\x9c\x01" + sound[second:], "PGI's"),
    ):
        work.write({"section": section})
        work.shell("objcopy --update-section .IPXPORT=section app damaged")
        done = work.run("limn", "summary", "unused", "damaged")
        assert "damaged: .IPXPORT+0x0: " in done.stderr and cause in done.stderr
        assert (
            done.returncode == 0 and "spare" in done.stdout and "incomplete: damaged" in done.stdout
        )
    work.write({"section": b'{"files": {}}'})
    work.shell("objcopy --update-section .IPXPORT=section app foreign")
    assert "is foreign" in work.refusal("limn", "summary", "extract", "foreign")


def test_a_strong_definition_replaces_a_weak_one(work):
    work.write(
        {
            "a.c": "__attribute__((weak)) void f(void) {} void g(void) { f(); }",
            "b.c": "void f(void) {}",
        }
    )
    work.shell(f"{with_plugin('gcc')} -c a.c b.c")
    summary = Summary(work, "a.o", "b.o")
    assert (summary["f"]["source"], summary.names(summary["f"]["callers"])) == ("b.c", ["g"])
