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


def build_cxx(work, compiler):
    """Returns queries for each instruction of one function, and for places with no source."""
    work.write({"src/grid.cpp": CXX})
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
    # GNU's repeats an inlined frame's discriminator on its callers, so this build has none.
    queries = build_cxx(work, "g++ -O1")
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
        "limn-symbolizer --filter-markup",
        "limn-symbolizer --output-style=XML",
    ],
)
def test_an_unsupported_flag_is_named(work, command):
    done = work.run(*command.split())
    assert done.returncode == 2 and command.split()[1].partition("=")[0] in done.stderr
