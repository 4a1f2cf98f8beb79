"""The frames at known places, from each compiler, format version and machine."""
import pytest

from programs import CHAIN, bare_metal, build, clang, gcc
from workspace import RUSTC, chain_of, line_of

BUILDS = {
    **{f"gcc-dwarf{version}": gcc(f"-gdwarf-{version}") for version in (2, 3, 4, 5)},
    **{f"clang-dwarf{version}": clang(f"-gdwarf-{version}") for version in (2, 3, 4, 5)},
    "gcc-dwarf64": gcc("-gdwarf64"),
    "clang-dwarf64": clang("-gdwarf64"),
    "gcc-g1": gcc("-g1"),
    "clang-g1": clang("-g1"),
    "gcc-not-pie": gcc("-no-pie"),
    "gcc-static": gcc("-static"),
    "gcc-library": gcc("-shared -fPIC"),
    "gcc-function-sections": gcc("-ffunction-sections"),
    "gcc-lto": gcc("-flto -fno-ipa-cp -fno-ipa-sra"),
    "gcc-lto-dwarf4": gcc("-flto -gdwarf-4 -fno-ipa-cp -fno-ipa-sra"),
    "clang-lto": clang("-flto -fuse-ld=lld"),
    "clang-address-pool-forms": clang("-mllvm -minimize-addr-in-v5=Form"),
    "no-address-table": gcc() + " && objcopy -R .debug_aranges app",
    "address-table-for-one-unit": "clang-19 -O2 -g -c step.c && gcc -O2 -g step.o main.c -o app",
    "gcc-zlib": gcc("-gz=zlib"),
    "objcopy-zstd": gcc() + " && objcopy --compress-debug-sections=zstd app",
    "lld-zstd": clang("-fuse-ld=lld -Wl,--compress-debug-sections=zstd"),
    "x86-32": bare_metal("i386-none-elf"),
    "x86-32-zlib": bare_metal("i386-none-elf", "-e main --compress-debug-sections=zlib"),
    "aarch64": bare_metal("aarch64-none-elf"),
    "aarch64-big-endian": bare_metal("aarch64_be-none-elf"),
    "powerpc-32-big-endian": bare_metal(
        "powerpc-none-elf", "-e main --compress-debug-sections=zlib"
    ),
    "thumb": bare_metal("thumbv7em-none-eabi"),
    "riscv32": bare_metal("riscv32-unknown-elf"),
    "riscv64": bare_metal("riscv64-unknown-elf"),
}


@pytest.mark.parametrize("name", BUILDS)
def test_every_instruction_has_the_frames_of_its_source(work, name):
    address = build(work, BUILDS[name])
    assert work.chain("app", address) == CHAIN
    own_code = work.instructions("app", "step,record,main")
    work.check_against_llvm("app", [address for address, _ in own_code])


def test_frames_have_columns_whole_paths_and_the_inlined_mark(work):
    [answer] = work.answers("app", [build(work, clang())])
    assert [(frame["column"], frame["inlined"]) for frame in answer["frames"]] == [
        (3, True),
        (3, True),
        (3, False),
    ]
    assert answer["frames"][2]["file"] == str(work / "step.c")


def test_lto_names_a_function_inlined_from_another_unit(work):
    sources = {
        "one.c": "void put(int);\nvoid twice(int x) {\n  put(x);\n  put(x);\n}\n",
        "two.c": "void twice(int);\nint main(int n, char **v) {\n  twice(n);\n}\n",
        "put.c": "volatile int out;\nvoid put(int x) { out = x; }\n",
    }
    work.write(sources)
    for compiler in ("gcc", "clang-19 -fuse-ld=lld"):
        work.shell(f"gcc -c put.c && {compiler} -O2 -g -flto one.c two.c put.o -o app")
        assert work.chain("app", work.first_call("app", "main")) == [
            ("twice", "one.c", 3),
            ("main", "two.c", 3),
        ]


CXX = """\
void record(int);
namespace shapes {
template <typename T> struct Grid {
  __attribute__((always_inline)) void fill(T value) const {
    record(value);  // in fill
  }
};
namespace {
struct Hidden {
  __attribute__((always_inline)) void pass(int value) {
    Grid<long>().fill(value);  // in pass
  }
};
}
static __attribute__((noinline, used)) void paint(int value) {
  Hidden().pass(value);  // in paint
  record(0);
}
}
__attribute__((noinline)) void record(int value) { asm volatile("" : : "r"(value)); }
int main() {}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++-19", "g++ -gdwarf-3", "g++ -flto"])
def test_cxx_names_are_qualified_even_without_a_linkage_name(work, compiler):
    work.write({"grid.cpp": CXX})
    work.shell(f"{compiler} -O1 -g grid.cpp -o app")
    chain = work.chain("app", work.first_call("app", "_ZN6shapesL5paintEi"))
    assert [line for _, _, line in chain] == [
        line_of(CXX, mark) for mark in ("in fill", "in pass", "in paint")
    ]
    assert chain[0][0] == "shapes::Grid<long>::fill(long) const"
    assert chain[1][0].removesuffix("(int)") == "shapes::(anonymous namespace)::Hidden::pass"
    assert chain[2][0] == "shapes::paint(int)"


def test_line_tables_only_takes_the_outer_name_from_the_symbol_table(work):
    work.write({"grid.cpp": CXX})
    work.shell("clang++-19 -O1 -g1 grid.cpp -o app")
    chain = work.chain("app", work.first_call("app", "_ZN6shapesL5paintEi"))
    assert [name for name, _, _ in chain] == ["fill", "pass", "shapes::paint(int)"]


@pytest.mark.parametrize("compiler", ["g++ -g", "g++ -g1", "clang++-19 -g", "clang++-19 -g1"])
def test_another_function_called_main_keeps_its_scope(work, compiler):
    work.write(
        {
            "a.cpp": "namespace tool { static int main(int code) { return code; } }\n"
            "int main() { return tool::main(0); }\n"
        }
    )
    work.shell(f"{compiler} a.cpp -o app")
    assert work.chain("app", "_ZN4toolL4mainEi") == [("tool::main(int)", "a.cpp", 1)]
    assert work.chain("app", work.first_call("app", "main")) == [("main", "a.cpp", 2)]


FORTRAN = """\
module heat
contains
  subroutine relax(cells)
    real :: cells(4)
    call random_number(cells)
  end subroutine
end module
program simulate
  use heat
  real :: cells(4)
  call relax(cells)
end program
"""


def test_fortran_procedures_have_their_source_names(work):
    work.write({"heat.f90": FORTRAN})
    work.shell("gfortran -g heat.f90 -o app")
    [answer] = work.answers("app", [work.first_call("app", "__heat_MOD_relax")])
    assert chain_of(answer) == [("heat::relax", "heat.f90", line_of(FORTRAN, "random_number"))]
    assert answer["frames"][0]["linkage_name"] == "__heat_MOD_relax"
    assert work.chain("app", "heat::relax")[0][0] == "heat::relax"
    assert work.chain("app", work.first_call("app", "MAIN__")) == [
        ("simulate", "heat.f90", line_of(FORTRAN, "call relax"))
    ]


RUST = """\
pub struct Meter<T>(T);
impl Meter<usize> {
    #[inline(always)]
    fn read(&self) {
        record(self.0); // in read
    }
}
#[inline(never)]
#[no_mangle]
pub fn record(value: usize) { println!("{}", value); }
#[inline(never)]
fn survey(value: usize) {
    Meter(value).read(); // in survey
    record(1);
}
fn main() { survey(std::env::args().count()); }
"""


@pytest.mark.parametrize(
    "scheme, method",
    [
        ("", "meter::Meter<usize>::read"),
        ("-C symbol-mangling-version=v0", "<meter::Meter<usize>>::read"),
    ],
)
def test_rust_names_are_demangled_in_both_schemes(work, scheme, method):
    work.write({"meter.rs": RUST})
    work.shell(f"{RUSTC} -g -O {scheme} meter.rs -o app")
    [survey] = [name for name in work.symbols("app") if "survey" in name]
    assert work.chain("app", work.first_call("app", survey)) == [
        (method, "meter.rs", line_of(RUST, "in read")),
        ("meter::survey", "meter.rs", line_of(RUST, "in survey")),
    ]
    work.check_against_llvm("app", [address for address, _ in work.instructions("app", survey)])
    assert work.debuginfo("app", "--function", "survey")["source_file"] == str(work / "meter.rs")


def test_rust_v0_names_are_spelled_as_llvm_spells_them(work):
    work.write(
        {
            "many.rs": """
        use std::collections::{BTreeMap, HashMap};
        fn größe<const N: usize, const B: bool>(f: &dyn Fn(&[u8; N]) -> (i8,)) -> i8 {
            f(&[0; N]).0
        }
        fn each<T>(_: T) {}
        extern "C" fn raw(_: *const u8, _: *mut f32) {}
        fn main() {
            let words: BTreeMap<_, _> = std::env::args().enumerate().collect();
            let sizes: HashMap<_, _> = words.values().map(|word| (word.len(), word)).collect();
            each(raw as unsafe extern "C" fn(_, _));
            each(Box::new(0..3u16) as Box<dyn Iterator<Item = u16> + Send>);
            println!("{:?} {}", sizes, größe::<3, true>(&|bytes| (bytes[0] as i8,)));
        }"""
        }
    )
    work.shell(f"{RUSTC} -C symbol-mangling-version=v0 -C strip=debuginfo many.rs -o app")
    symbols = {
        place[0]: name
        for name, place in work.symbols("app").items()
        if name.startswith("_R") and "." not in name
    }
    assert len(symbols) > 300
    answers = work.answers("app", symbols)
    mangled = "\n".join(answer["frames"][0]["linkage_name"] for answer in answers)
    expected = work.shell("llvm-cxxfilt-19", stdin=mangled).splitlines()
    assert [answer["frames"][0]["function"] for answer in answers] == expected


def test_without_dwarf_the_symbol_table_names_the_function(work):
    address = build(work, gcc("-g0"))
    assert work.chain("app", address) == [("step", "", 0)]
    work.shell(gcc("-g0 -rdynamic -s"))
    assert work.chain("app", "step+1") == [("step", "", 0)]


def test_a_thumb_symbol_covers_its_first_byte(work):
    build(work, bare_metal("thumbv7em-none-eabi -g0"))
    assert work.chain("app", work.instructions("app", "record")[0][0]) == [("record", "", 0)]


def test_assembly_has_lines_and_its_symbols_name(work):
    work.write({"spin.s": ".globl spin\nspin:\n  nop\n  jmp spin\n"})
    work.shell("clang-19 -g -nostdlib -static -Wl,-e,spin spin.s -o app")
    assert work.chain("app", "spin+1") == [("spin", "spin.s", 4)]
