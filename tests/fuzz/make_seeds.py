"""Usage: make_seeds.py FOLDER. Compiles the inputs that each fuzzer starts from."""
import json
import os
import shutil
import struct
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from dumps import dump  # noqa: E402
from elf_edit import contents  # noqa: E402
from kernels import PROGRAMS as KERNELS  # noqa: E402
from logs import SEEDS as LOGS  # noqa: E402
from programs import SOURCES  # noqa: E402
from summaries import with_plugin  # noqa: E402
from tiles import EXAMPLES, layout_text  # noqa: E402
from tungsten import kernel, layout  # noqa: E402
from workspace import BUILD, ROOT, Workspace  # noqa: E402

CXX = """
namespace n {
struct S { int (*f)(S&); short a[2][3]; static S one; int get() { return a[1][2]; } };
}
n::S n::S::one;
namespace { int twice(int x) { return [&] { return x * n::S::one.get(); }(); } }
int run(int x) { static const char* volatile text; for (; x < 9; ++x) text += twice(x); return x; }
"""
LINK = "-nostdlib -static -Wl,-e,0,-N,-Ttext=0,--no-warn-rwx-segments"
PROGRAMS = [
    f"{compiler} -O2 -g {flags} {LINK} {sources}"
    for compiler in ("gcc", "clang-19")
    for flags in ("-gdwarf-2", "-gdwarf-4 -fdebug-types-section", "-ffunction-sections")
    for sources in ("step.c main.c", "types.cpp")
]
OTHER_FILES = [
    f"gcc -O2 -g -gz {LINK} step.c main.c",
    "gcc -O2 -g -c step.c",
    f"clang-19 -O2 -g -gz=zstd {LINK} step.c main.c",
    "clang-19 -O2 -g --target=riscv32 -c step.c",
    "clang-19 -O2 -g --target=thumbebv7m-none-eabi -c step.c",
    "clang-19 -O2 -g -Wa,--crel,--allow-experimental-crel -c step.c",
    "clang-19 -O2 -g --target=x86_64-apple-macos12 -c step.c",
    "clang-19 -O2 -g --target=i386-apple-macos10.12 -c step.c",
    # The program names its object files, which would else get random names.
    "clang-19 -O2 -g --target=x86_64-apple-macos12 -fuse-ld=lld -nostdlib -save-temps"
    " step.c main.c",
    "clang-19 -O2 -g --target=x86_64-w64-mingw32 -fuse-ld=lld -nostdlib -shared"
    " -Wl,-e,step,--build-id -Dmain=start step.c main.c",
]
ENTRY_SECTIONS = [
    "info",
    "abbrev",
    "str",
    "str_offsets",
    "addr",
    "ranges",
    "rnglists",
    "loc",
    "loclists",
    "aranges",
    "types",
    "line",
    "line_str",
]
NAMES = [
    "_ZNSt6vectorIiSaIiEE12emplace_backIJRiS3_EEEvDpOT_",
    "_ZZ4mainENKUliE_clEi.cold",
    "_ZN1AcvT_IiEEv",
    "_Z1fIiEDTplfp_Li1EET_",
    "_ZN3a$C$1b17h0123456789abcdefE",
    "_RINvCs1_1a1bFG0_RL1_hRL0_tEuKj1_EB2_",
    "_RNvXC1aDNtB2_1Tp4ItemtEL_NtB2_1Uu8gdel_5qa",
]
QUERIES = [
    "  3: ?? (/srv/app+0x1139) (BuildId: 3f2a)\n #0 0x55 in f (a+0x1)\n",
    "./a(main+0x9) [0x55d01139]\n ? f+0x4/0x10 [m 3f2a]\n#00 pc 1139  /a.apk!b.so (f+9)\n",
    "{{{module:0:a:elf:3f2a}}}\n{{{mmap:0x1000:16:load:0:rx:0}}}\n{{{bt:1:0x1004:ra}}}\n",
    "0x1139\r\n<main+16>:\n1a, 2B;[<3c>]\n",
    '-e \'a b\' "c\\"" @file\n',
    "1000-2000 r-xp 00001000 fe:00 12  /a\\012b (deleted)\nRss: 4 kB\n3000-4000 rw-p 0 0:0 0\n",
]


def joined(path, names):
    return b"@section@".join(contents(path, f".debug_{name}") for name in names)


def fat_binary(cubin):
    entry = struct.pack(
        "<HHIQIIHHIIIQQQ", 2, 0x101, 64, len(cubin), 0, 0, 8, 1, 90, 0, 0, 0x11, 0, 0
    )
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry + cubin)) + entry + cubin


def with_unstored_code(image):
    """A PE file whose code goes on in memory after what the file holds."""
    size_field = image.index(b".text\0") + 8
    return image[:size_field] + struct.pack("<I", 0x1000) + image[size_field + 4 :]


def layout_seeds(work):
    source = """
        enum E { A = -1 }; struct P { char c; __bf16 b[2]; _Complex float z; enum E e; };
        struct Q { struct P p[2]; union { int i; float f; } u; struct { int low : 3; } bits; } q[2];
        int main(void) {}
    """
    work.write({"k.c": source, "k.toml": layout_text(2, rest="set = { N = 1.5 }\nflags = ['-O1']")})
    limn = BUILD / "bin/limn"
    work.shell(f"{limn} build k.toml -o tiles && {limn} mem get tiles q -o q.npy")
    files = ["k.toml", "q.npy", "tiles/manifest.json", "tiles/bench.map"]
    return [(work / name).read_bytes() for name in files] + [
        (EXAMPLES / "systolic.toml").read_bytes(),
        b"*** IR Dump After Some Pass (some) on main ***\n# Machine code\n*** IR Pass ***\n",
    ]


def summary_seeds(work):
    fortran = """subroutine s(p, name); character(*) name; common /c/ a, b; external p
        do i = 1, 2; call p(a); call s(p, 'x'); end do; end
        subroutine t(n, u, v); real u(n, n), v(:), w(2)
        !$acc parallel loop copy(u)
        do j = 1, n; w = v(j); x = x + w(1); if (x > 0) u(:, j) = u(1, j - 1); end do; end"""
    cxx = """struct A { virtual int v(int* p) { return *p = n; } int n; } a;
        int f(A& b) { static int k; return [&] { return b.v(&k); }(); }"""
    work.write({"s.f90": fortran, "f.cpp": cxx})
    work.shell(
        f"{with_plugin('gcc')} -frecursive -fopenacc -w -c s.f90 f.cpp && ar rcs both.a s.o f.o"
    )
    records = [contents(work / name, ".IPXPORT") for name in ("s.o", "f.o")]
    return [record.split(b"\n", 1)[1][:-1] for record in records] + [
        work.limn("summary", "extract", "both.a").encode(),
        (work / "both.a").read_bytes(),
    ]


def make_seeds(work):
    work.write({**SOURCES, "types.cpp": CXX})
    seeds = {
        "objects": [],
        "entries": [],
        "logs": LOGS,
        "traces": LOGS,
        "lines": [],
        "names": [name.encode() for name in NAMES],
        "queries": [text.encode(encoding) for text in QUERIES for encoding in ("utf-8", "utf-16")],
        "json": [json.dumps(document).encode() for document in (kernel(), layout())],
    }
    for command in PROGRAMS + OTHER_FILES:
        work.shell(f"{command} -o a.out")
        seeds["objects"].append((work / "a.out").read_bytes())
        if command in PROGRAMS:
            seeds["entries"].append(joined(work / "a.out", ENTRY_SECTIONS))
            seeds["lines"].append(joined(work / "a.out", ["line", "line_str", "str"]))
    work.shell(
        "for cpu in arm64 x86_64; do clang-19 -O2 -g --target=$cpu-apple-macos12 -c step.c -o $cpu;"
        " done && llvm-lipo-19 -create arm64 x86_64 -output universal"
    )
    seeds["objects"] += [with_unstored_code(seed) for seed in seeds["objects"] if seed[:2] == b"MZ"]
    seeds["objects"].append((work / "universal").read_bytes())
    work.shell(
        "gcc -O2 -g -gsplit-dwarf -gdwarf-4 -c step.c main.c && dwp step.dwo main.dwo -o old"
        " && clang-19 -O2 -g -gsplit-dwarf -c step.c main.c && llvm-dwp-19 step.dwo main.dwo -o new"
    )
    work.shell(
        "gcc -O2 step.c main.c -o plain && riscv64-linux-gnu-gcc -O2 -g step.c main.c -o riscv"
    )
    seeds["frames"] = [
        contents(work / file, section)
        for file, sections in (
            ("plain", ".eh_frame .eh_frame_hdr"),
            ("riscv", ".debug_frame .text"),
        )
        for section in sections.split()
    ]
    flags = f"-w -include {KERNELS}/every_print.c"
    dump(work, "float a[6] = {1, NAN}; every_print(out, a, 2);", cores=2, size=2400, flags=flags)
    whole = (work / "dump").read_bytes()
    saved = (ROOT / "tests/stored/0.1/dump.limnprint").read_bytes()
    fields = b"{:*^+#012.3e} {{{:>8.2s}}} {:#010b} {:c} {:X} 5% {:p}"
    seeds["prints"] = [whole, saved, whole[-2400:], fields]
    seeds["layouts"] = layout_seeds(work)
    seeds["kernels"] = [path.read_bytes() for path in sorted(ROOT.glob("[et]*/*/*.ttir"))]
    seeds["summaries"] = summary_seeds(work)
    seeds["package"] = [(work / name).read_bytes() for name in ("old", "new")]
    work.shell(f"gcc -O2 {LINK} step.c main.c -o plain && xz -k plain")
    work.write({"fat": fat_binary((work / "plain").read_bytes())})
    for section, file in ((".gnu_debugdata", "plain.xz"), (".nv_fatbin", "fat")):
        work.shell(f"objcopy --strip-all --add-section {section}={file} plain out")
        seeds["objects"].append((work / "out").read_bytes())
    seeds["indexes"] = [index_seed(work, command) for command in (PROGRAMS[0], PROGRAMS[-1])]
    return seeds


def index_seed(work, command):
    """An index without its checksums, and without the hash of its binary's times."""
    work.shell(f"{command} -o out && limn index out -o index")
    whole = (work / "index").read_bytes()
    [end] = struct.unpack_from("<Q", whole, 96)
    return whole[:24] + bytes(8) + whole[32:end]


def main():
    os.environ["PATH"] = f"{BUILD}/bin{os.pathsep}{os.environ['PATH']}"
    # The seeds hold the time and the folder in which they were compiled, so both are fixed.
    os.environ["SOURCE_DATE_EPOCH"] = "0"
    scratch = BUILD / "fuzz/scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    seeds = make_seeds(Workspace(scratch))
    Workspace(Path(sys.argv[1])).write(
        {
            f"{target}/{number}": seed
            for target in seeds
            for number, seed in enumerate(seeds[target])
        }
    )


if __name__ == "__main__":
    main()
