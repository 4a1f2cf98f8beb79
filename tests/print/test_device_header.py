"""<limn/device/print.h> under each compiler."""
import re

import pytest

from dumps import INCLUDE, records
from kernels import EVERY_PRINT, PROGRAMS, summary

pytestmark = pytest.mark.release_only

C = ["gcc -std=c11", "clang-19 -std=c11"]
CXX = ["g++ -x c++ -std=c++17", "clang++-19 -x c++ -std=c++17"]
OPENCL = "clang-19 -x cl -cl-std=CL1.2"
RISCV = [
    "clang-19 --target=riscv32 -march=rv32imc",
    "clang-19 --target=riscv32 -march=rv32imafc -x c++ -std=c++17",
    "riscv64-linux-gnu-gcc -march=rv32imc -mabi=ilp32 -fno-pic -ffreestanding",
]
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror"
OFF = "-DLIMN_DEVICE_PRINT=0 -DLIMN_DEVICE_ASSERTS=0"


@pytest.mark.parametrize("compiler", C + CXX + RISCV)
def test_it_compiles_without_warnings_and_needs_no_symbol(work, compiler):
    source = (PROGRAMS / "every_print.c").read_text()
    # The compiler would set up the test's own constants with memcpy.
    work.write({"k.c": source.replace("  const ", "  static const ")})
    for flags in ("-O0", "-O2", "-O3", "-Os", OFF):
        work.shell(f"{compiler} {INCLUDE} {STRICT} -nostdinc -fno-stack-protector {flags} -c k.c")
        assert work.shell("llvm-nm-19 --undefined-only k.o") == ""


@pytest.mark.parametrize("compiler", [RISCV[0], RISCV[0].replace("imc", "imac"), RISCV[2]])
def test_a_dump_from_a_32_bit_board_decodes_here(work, compiler):
    work.shell(
        f"{compiler} {INCLUDE} -O2 -mno-relax -c {PROGRAMS}/board.c && ld.lld-19 board.o -o board"
    )
    work.shell("qemu-riscv32 board > dump")
    assert summary(records(work, "dump")) == EVERY_PRINT


WITHOUT = """{kernel} void scale(LIMN_GLOBAL limn_print_buffer* out, LIMN_GLOBAL float* a, int n) {{
  for (int i = 0; i < n; ++i) {{
    a[i] *= 2;
    {prints}
  }}
}}"""
PRINTS = """LIMN_PRINT(out, "", a[i++]); LIMN_PRINT_HEX(out, "", n); LIMN_PRINTF(out, "{}", --n); \
LIMN_PRINT_TENSOR(out, "", a, n); LIMN_PRINT_STRIDED(out, "", a, (n, 2), (1, i)); \
LIMN_CHECK_FINITE(out, "", a, n); LIMN_DEVICE_ASSERT(out, i++, "");"""


def assembly(work, compiler, kernel, prints):
    source = "#include <limn/device/print.h>\n" + WITHOUT.format(kernel=kernel, prints=prints)
    work.write({"k.c": source})
    work.shell(f"{compiler} {INCLUDE} {OFF} k.c -o k.s")
    return (work / "k.s").read_text()


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", C + CXX + [OPENCL, RISCV[0]])
def test_prints_that_are_turned_off_leave_the_same_code_as_none(work, compiler, level):
    kernel = "__kernel" if compiler == OPENCL else ""
    assert assembly(work, f"{compiler} {level} -S", kernel, PRINTS) == assembly(
        work, f"{compiler} {level} -S", kernel, ""
    )


def write_kernel(work, statement):
    function = f"void f(LIMN_GLOBAL limn_print_buffer* out) {{ int a[2][2] = {{0}}; {statement}; }}"
    work.write({"k.c": f"#include <limn/device/print.h>\n{function}"})


@pytest.mark.parametrize("compiler", CXX)
def test_it_may_be_included_as_c_and_after_the_usual_macros(work, compiler):
    work.write({"k.c": '#define T float\n#define N 4\nextern "C" {\n#include "every_print.c"\n}'})
    work.shell(f"{compiler} {INCLUDE} -I{PROGRAMS} -Werror -c k.c")


def test_opencl_2_prints_through_generic_pointers(work):
    helper = (
        'void f(__global limn_print_buffer* out, float* a) { LIMN_PRINT_TENSOR(out, "", a, 2); }'
    )
    work.write({"k.c": (PROGRAMS / "every_print.c").read_text() + helper})
    work.shell(f"clang-19 -x cl -cl-std=CL2.0 --target=spir64 -emit-llvm {INCLUDE} -Werror -c k.c")


MISTAKES = {
    'LIMN_PRINTF(out, "{} {}", 1)': "for each value",
    'LIMN_PRINTF(out, "{} }", 1)': "for each value",
    'LIMN_PRINTF(out, "{:8.f}", 1.5)': "for each value",
    'LIMN_PRINTF(out, "{:1000}", 1)': "for each value",
    'LIMN_PRINTF(out, "{} of %-8.3lf", 1)': "is not printf",
    'LIMN_PRINTF(out, "n=%d")': "is not printf",
    'LIMN_PRINTF(out, "{:d}", 1.5)': "does not suit",
    'LIMN_PRINTF(out, "{} {:.3}", 1.5, 1)': "does not suit",
    'LIMN_PRINTF(out, "{:f}", "text")': "does not suit",
    f'LIMN_PRINTF(out, "{"{}" * 17}"{", 1" * 17})': "at most 16",
    'LIMN_PRINT_TENSOR(out, "", a[0], 1, 1, 1, 1, 1, 1, 1, 1, 1)': "at most 8",
    'LIMN_PRINT_STRIDED(out, "", a[0], (1, 2), (1))': "needs one stride",
    'LIMN_PRINT_TENSOR(out, "", out, 2)': "can be printed",
    'LIMN_PRINT_TENSOR(out, "", a, 2.5)': "invalid operands",
    'LIMN_PRINT(out, "", (long double)1)': "can be printed",
    'LIMN_PRINT(out, "", *out)': "can be printed",
    'LIMN_PRINT(out, "", 1, 2)': "arguments",
    'LIMN_CHECK_FINITE(out, "", a[0], 1)': "pointer to floats",
}


@pytest.mark.parametrize("compiler", C + CXX)
def test_mistakes_are_compile_errors_that_say_what_is_wrong(work, compiler):
    for mistake, message in MISTAKES.items():
        write_kernel(work, mistake)
        done = work.run("sh", "-c", f"{compiler} {INCLUDE} -O2 -c k.c")
        assert done.returncode != 0 and message in done.stderr, mistake


@pytest.mark.parametrize("compiler", C + CXX + [OPENCL])
def test_printfs_conversions_are_refused_without_an_optimiser_too(work, compiler):
    write_kernel(work, 'LIMN_PRINTF(out, "%d and %5.2f", 1, 2.5f)')
    done = work.run("sh", "-c", f"{compiler} {INCLUDE} -O0 -c k.c")
    assert done.returncode != 0 and "is not printf" in done.stderr


@pytest.mark.parametrize("compiler", C + CXX + [OPENCL])
def test_a_percent_sign_that_is_no_conversion_is_text(work, compiler):
    write_kernel(work, 'LIMN_PRINTF(out, "{}% done, 5%of i%d, %%d, %size {:%>4}%", 1, a[0][0])')
    work.shell(f"{compiler} {INCLUDE} -O2 -Werror -c k.c")


@pytest.mark.parametrize("compiler", C + [OPENCL])
def test_in_c_a_sites_hash_is_folded_to_a_constant(work, compiler):
    write_kernel(work, f'LIMN_PRINT(out, "{"x" * 200}", 1)')
    assert not re.search(r"16777619|0x1000193", work.shell(f"{compiler} {INCLUDE} -O2 -S k.c -o -"))
