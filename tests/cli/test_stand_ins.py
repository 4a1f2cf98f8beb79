"""limn-addr2line and limn-symbolizer print what the originals print."""
import pytest

from programs import build, clang, gcc

CXX = """\
volatile int total;
long table[4];
namespace shapes {
struct Grid {
  __attribute__((always_inline)) void fill(int count) {
    for (int i = 0; i < count; ++i) total += i;
  }
};
__attribute__((noinline)) void paint(int count) { Grid().fill(count); total = 0; }
}
int main(int count, char **) { shapes::paint(count); }
"""


def build_cxx(work, compiler, source=CXX):
    """Returns queries for each instruction of one function, and for places with no source."""
    work.write({"src/grid.cpp": source})
    work.shell(f"{compiler} -g src/grid.cpp -o app")
    addresses = [address for address, _ in work.instructions("app", "_ZN6shapes5paintEi")]
    return [hex(address) for address in [*addresses, work.symbols("app")["_start"][0], 5]]


def compare(work, ours, theirs, flags, queries):
    for arguments, stdin in ((queries, ""), ([], "\n".join(queries) + "\n")):
        found, expected = (
            work.run(tool, *flags.split(), *arguments, stdin=stdin) for tool in (ours, theirs)
        )
        assert (found.returncode, found.stdout) == (expected.returncode, expected.stdout)


@pytest.mark.parametrize(
    "flags",
    [
        "-e app",
        "-f -e app",
        "-fiCe app",
        "-a -i -p -f -C -e app",
        "-sp --exe=app",
        "--func --inl --demangle=auto --exe app",
        "-aps -b elf64-x86-64 -r -e app",
    ],
)
def test_addr2line_prints_what_gnu_prints(work, flags):
    # GNU's repeats an inlined frame's discriminator on its callers, and a loop would have some.
    queries = build_cxx(
        work, "g++ -O1", CXX.replace("for (int i = 0; i < count; ++i)", "int i = count;")
    )
    compare(work, "limn-addr2line", "addr2line", flags, [*queries, "main+1", ",", "", "nowhere"])


def test_addr2line_prints_a_discriminator(work):
    work.write(
        {"loop.c": "int main(int n, char **v) {\n  for (int i = 0; i < n; ++i) v[i] = 0;\n}\n"}
    )
    work.shell("gcc -g loop.c -o app")
    queries = [hex(address) for address, _ in work.instructions("app", "main")]
    compare(work, "limn-addr2line", "addr2line", "-s -e app", queries)
    assert "(discriminator " in work.shell(f"limn-addr2line -e app {' '.join(queries)}")


def test_addr2line_pads_a_32_bit_address_to_8_digits(work):
    address = build(
        work, "gcc -m32 -O2 -g -nostdlib -static -fno-pie -Wl,-e,main step.c main.c -o app"
    )
    compare(work, "limn-addr2line", "addr2line", "-a -f -i -e app", [hex(address)])


def test_addr2line_takes_offsets_in_a_section_and_a_file_of_arguments(work):
    build(work, gcc("-c").replace("main.c ", "") + " && echo '-f \"-e\" app' > flags")
    compare(work, "limn-addr2line", "addr2line", "@flags -j .text", ["0", "10", "fffff"])
    assert "no section is called '.nope'" in work.refusal(
        "limn-addr2line", "@flags", "-j.nope", "0"
    )


def test_addr2line_reads_a_dot_out_by_default(work):
    address = build(work, gcc() + " && cp app a.out")
    assert work.shell(f"limn-addr2line -s {address:x}") == "scale.h:5\n"


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-a -p",
        "--no-inlines",
        "--no-demangle -s",
        "--functions=none",
        "--functions=short -p",
        "--relativenames",
        "--verbose",
        "--print-source-context-lines=4",
        "--print-source-context-lines=10 --output-style=JSON",
        "--output-style=GNU -a",
        "--output-style=JSON",
        "--output-style=JSON -p",
        "--inlining=false -demangle=false",
        "--relative-address",
        "--adjust-vma=0x1000",
        "--default-arch=x86_64 --inlines --demangle -f=linkage",
    ],
)
def test_symbolizer_prints_what_llvm_prints(work, flags):
    queries = build_cxx(work, "clang++-19 -O1 -no-pie")
    table = work.symbols("app")["table"][0]
    if flags.startswith("--adjust-vma"):
        queries = [hex(int(query, 16) + 0x1000) for query in queries]
        table += 0x1000
    more = [
        f"DATA {table + 9:#x}",
        f"DATA {queries[-1]}",
        str(int(queries[0], 16)),
        f"CODE {queries[1]}",
    ]
    compare(work, "limn-symbolizer", "llvm-symbolizer-22", f"--obj=app {flags}", queries + more)


@pytest.mark.parametrize("style", ["LLVM", "GNU", "JSON"])
def test_symbolizer_answers_for_symbols_and_for_nonsense(work, style):
    build_cxx(work, "clang++-19 -O1")
    compare(
        work,
        "limn-symbolizer",
        "llvm-symbolizer-22",
        f"--obj=app --output-style={style}",
        ["main", "nowhere", "no such thing"],
    )


def test_symbolizer_takes_the_file_from_each_query(work):
    address = build(work, clang() + " && cp app 'with space'")
    queries = [
        f'CODE "with space" {address:#x}',
        f"missing {address:#x}",
        f"app {address:#x}",
        "DATA missing 0x1",
        "app",
    ]
    compare(work, "limn-symbolizer", "llvm-symbolizer-22", "", queries)


@pytest.mark.parametrize(
    "flags", ["", "-p", "--verbose", "--output-style=GNU", "--output-style=JSON"]
)
def test_symbolizer_skips_line_zero_as_llvm_does(work, flags):
    source = "void a(int), b(int);\nvoid f(int x) {\nif (x)\na(1);\nelse\na(2);\nb(0);\n}\n"
    work.write({"merged.c": source})
    work.shell("clang-19 -g -O2 -shared -fPIC merged.c -o app")
    queries = [hex(address) for address, _ in work.instructions("app", "f")]
    flags = f"--obj=app --skip-line-zero {flags}"
    assert "pproximate" in work.shell(f"limn-symbolizer {flags} {' '.join(queries)}")
    compare(work, "limn-symbolizer", "llvm-symbolizer-22", flags, queries)


def test_symbolizer_finds_a_file_by_its_build_id(work):
    address = build(work, clang("-Wl,--build-id=0xabcdef12"))
    work.shell("install -D app store/.build-id/ab/cdef12.debug")
    for flags, queries in (
        ("--build-id=ABcdef12", [hex(address)]),
        ("--build-id=abcdef12 --output-style=JSON", [hex(address)]),
        ("--build-id=0123", [hex(address)]),
        ("", [f"BUILDID:{name} {address:#x}" for name in ("abcdef12", "0123", "xyz")]),
    ):
        flags += " --debug-file-directory=store"
        compare(work, "limn-symbolizer", "llvm-symbolizer-22", flags, queries)


LOCALS = """\
struct Pair { int a; char b; int get(); };
typedef const Pair Alias;
void use(const void *);
static inline __attribute__((always_inline)) void inner(int n) { char text[3][5]; use(text + n); }
extern "C" void outer(int n, Pair &pair) {
  Alias copy = pair;
  int (Pair::*method)() = &Pair::get;
  { long block[2]; use(block); }
  use(&copy), use(&method), inner(n);
}
"""


@pytest.mark.parametrize(
    "compiler",
    ["g++ -O2", "clang++-19 -O0", "clang++-19 -O0 --target=aarch64-linux -fsanitize=hwaddress"],
)
def test_symbolizer_lists_the_locals_of_a_frame(work, compiler):
    work.write({"locals.cpp": LOCALS})
    work.shell(f"{compiler} -g -fPIC -c locals.cpp && ld.lld-19 -shared locals.o -o app")
    queries = [f"FRAME {work.symbols('app')['outer'][0] + 4:#x}", "FRAME 0x1"]
    for style in ("LLVM", "JSON"):
        flags = f"--obj=app --output-style={style}"
        compare(work, "limn-symbolizer", "llvm-symbolizer-22", flags, queries)


def test_symbolizer_gives_no_size_for_an_array_of_varying_length(work):
    work.write({"main.c": "int main(int n, char **v) { int varying[n]; return varying[0]; }\n"})
    work.shell("gcc -g main.c -o app")
    output = work.shell(f"limn-symbolizer --obj=app 'FRAME {work.symbols('app')['main'][0]:#x}'")
    assert output.split("\nvarying\n")[1].splitlines()[1].endswith(" ?? ??")


def test_symbolizer_filters_markup_as_llvm_does(work):
    queries = build_cxx(work, "clang++-19 -O1 -Wl,--build-id=0xabcdef12")
    work.shell("install -D app store/.build-id/ab/cdef12.debug")
    base = 0x7F0000000000
    log = [
        "{{{reset}}}",
        "before {{{module:0:grid:elf:abcdef12}}} after",
        "{{{mmap:%#x:0x10000:load:0:RX:0x1000}}}" % (base + 0x1000),
        "{{{mmap:%#x:4096:load:0:r:0}}}" % base,
        "\x1b[31mcolour\x1b[0m {{{symbol:_ZN1a1bEv}}} {{{other:1}}} {{{pc:0x5}}} {{{ open",
        "{{{mmap:0x2000:16:load:0:r:0}}}",
        "{{{mmap:0x2008:16:load:0:r:0}}}",
        "{{{module:1:missing:elf:0123}}}",
        "{{{mmap:0x3000:16:load:1:rx:0}}}",
        "{{{bt:0:0x3004}}} {{{data:%#x}}}" % (base + work.symbols("app")["table"][0] + 9),
    ]
    for number, query in enumerate(queries):
        at = hex(base + int(query, 16) + 1)
        log.append("> {{{bt:%d:%s}}} {{{pc:%s:ra}}} {{{bt:0:%s:pc}}}" % (number, at, at, at))
    log += ["{{{reset}}}", log[-2], log[1], ""]
    flags = "--filter-markup --debug-file-directory=store"
    ours, theirs = (
        work.shell(f"{tool} {flags}", stdin="\n".join(log))
        for tool in ("limn-symbolizer", "llvm-symbolizer-22")
    )
    assert "shapes::Grid::fill(int)" in ours and ours == theirs


def test_symbolizer_takes_hex_without_its_prefix_where_that_is_not_decimal(work):
    build(work, gcc("-no-pie"))
    address = next(
        address for address, _ in work.instructions("app", "step") if not f"{address:x}".isdigit()
    )
    assert work.shell(f"limn-symbolizer --obj=app {address:X}") == work.shell(
        f"llvm-symbolizer-22 --obj=app {address:#x}"
    )


@pytest.mark.parametrize(
    "command",
    [
        "limn-addr2line -Z",
        "limn-addr2line -e",
        "limn-symbolizer --dia",
        "limn-symbolizer --build-id=xyz",
        "limn-symbolizer --print-source-context-lines=-1",
        "limn-symbolizer --output-style=XML",
    ],
)
def test_an_unsupported_flag_is_named(work, command):
    done = work.run(*command.split())
    assert done.returncode == 2 and command.split()[1].partition("=")[0] in done.stderr
