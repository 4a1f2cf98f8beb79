"""Stubs without symbols, compressed files, and members of archives."""
import re

import pytest

from programs import CHAIN, SOURCES

CALLER = """void one(void), two(void), three(void);
void* taken(void) { one(); two(); three(); return three; }
"""
LINK = "-O1 -shared -fPIC -nostdlib -B/usr/lib/llvm-19/bin a.c -o app"


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc",
        "gcc -fcf-protection -Wl,-z,ibtplt",
        "gcc -m32",
        "gcc -fuse-ld=lld",
        "aarch64-linux-gnu-gcc -mbranch-protection=standard -Wl,-z,force-bti,-z,pac-plt",
        "clang-19 --target=aarch64-linux-gnu -fuse-ld=lld",
        "clang-19 --target=arm-linux-gnueabi -fuse-ld=lld",
        "riscv64-linux-gnu-gcc",
    ],
)
@pytest.mark.per_compiler
def test_each_call_of_a_library_goes_to_a_stub_of_its_name(work, compiler):
    work.write({"a.c": CALLER})
    work.shell(f"{compiler} {LINK}")
    calls = [
        int(found[1], 16)
        for _, text in work.instructions("app", "taken")
        if (found := re.match(r"(?:call[lq]?|bl|jal) (0x\w+)", text)) and "thunk" not in text
    ]
    names = [work.chain("app", address + offset)[0][0] for address in calls for offset in (0, 4)]
    assert names[::2] == names[1::2] == ["one@plt", "two@plt", "three@plt"]


def test_a_stub_is_demangled_and_a_name_never_means_it(work):
    work.write({"a.cpp": "int scale(int n) { return 2 * n; }\nint run() { return scale(1); }\n"})
    work.shell("g++ -g -shared -fPIC -fuse-ld=mold a.cpp -o app")
    call = dict(work.instructions("app", "_Z3runv"))[work.first_call("app", "_Z3runv")]
    work.shell("cp app whole && strip app")
    assert work.chain("app", int(call.split()[1], 16))[0][0] == "scale(int)@plt"
    assert work.chain("whole", "scale") == [("scale(int)", "a.cpp", 1)]


def step_object(work):
    work.write(SOURCES)
    work.shell("gcc -O2 -g -c step.c main.c")
    return f"step+{work.first_call('step.o', 'step'):#x}"


@pytest.mark.parametrize(
    "packer, suffix", [("xz --check=crc32", "xz"), ("zstd -q", "zst"), ("gzip -n", "gz")]
)
def test_a_compressed_module_is_read_unless_it_is_cut(work, packer, suffix):
    query = step_object(work)
    work.shell(f"ld -r step.o -o demo.ko && {packer} demo.ko && head -c -9 demo.ko.{suffix} > cut")
    assert work.chain(f"demo.ko.{suffix}", query) == CHAIN
    work.refusal("limn", "symbolize", "cut", query)


@pytest.mark.parametrize("flags", ["rc", "rcT"])
def test_a_member_of_an_archive_is_named_in_brackets(work, flags):
    query = step_object(work)
    work.shell(f"mkdir lib && ar {flags} lib/both.a main.o step.o && ar {flags} lib/one.a step.o")
    assert work.chain("lib/both.a(step.o)", query) == work.chain("lib/one.a", query) == CHAIN
    assert "name one, as in 'both.a(" in work.refusal("limn", "symbolize", "lib/both.a", query)
    assert "no such member" in work.refusal("limn", "symbolize", "lib/both.a(x.o)", query)


def test_the_stub_of_a_programs_own_indirect_function_has_its_name(work):
    source = """static void plain(void) {}
        static void* choose(void) { return plain; }
        void chosen(void) __attribute__((ifunc("choose")));
        int main(void) { chosen(); }"""
    work.write({"a.c": source})
    work.shell("gcc -g a.c -o app")
    call = dict(work.instructions("app", "main"))[work.first_call("app", "main")]
    assert work.chain("app", int(call.split()[1], 16))[0][0] == "chosen@plt"
