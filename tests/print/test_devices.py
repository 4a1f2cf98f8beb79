"""Kernels on threads and on PoCL, and the examples."""
import re
import shutil
import signal

import numpy
import pytest

from dumps import records
from kernels import EVERY_PRINT, PROGRAMS, summary
from toolchains import GCC, prefix
from workspace import BUILD, ROOT, line_of

pytestmark = pytest.mark.release_only


@pytest.fixture(autouse=True)
def own_kernel_cache(work, monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(work / "cache"))


def check_product(work):
    """The printed tiles are the stored product, bit for bit, and that is NumPy's."""
    stored = numpy.fromfile(work / "c.f32", numpy.float32).reshape(8, 8)
    work.limn("print", "matmul.limnprint", "--prefix", "c", "--npy", "c.npy")
    tiles = numpy.load(work / "c.npy")
    assert tiles.reshape(2, 2, 4, 4).swapaxes(1, 2).tobytes() == stored.tobytes()
    index = numpy.arange(64).reshape(8, 8)
    assert numpy.allclose(stored, (index % 13 / 10) @ (index % 7 - 3), atol=1e-5)
    return tiles


@pytest.mark.parametrize("example", ["matmul_threads", "matmul_opencl"])
def test_the_matrix_product_prints_the_values_that_it_stores(work, example):
    text = work.shell(str(BUILD / "examples" / example))
    line = line_of((ROOT / "examples/matmul.cl").read_text(), '" c: "')
    shown = re.findall(rf"matmul.cl:{line}: c: f32\[4, 4\]\n([^c]*)", text)
    numbers = [numpy.float32(each) for each in re.findall(r"[-\d.e]+", "".join(shown))]
    assert numbers == check_product(work).flatten().tolist()
    assert text == work.limn("print", "matmul.limnprint")


def test_one_nan_among_a_million_work_items_is_found_with_default_settings(work):
    found = re.fullmatch(
        r"core (\d+)\n  lane (\d)  find_nan.cl:7: x: -?nan at index 0\n"
        r"The buffers took (\d+) MiB.\n",
        work.shell(str(BUILD / "examples/find_nan")),
    )
    assert int(found[1]) * 8 + int(found[2]) == 777_777 and int(found[3]) < 100


def launch(work, source, *arguments):
    flags = f"-I{ROOT}/examples -Wl,--no-as-needed -lOpenCL"
    launcher = GCC.build((PROGRAMS / "launcher.cpp").read_text(), flags)
    work.write({'my "own".cl': source})
    return work.run(launcher, 'my "own".cl', *arguments)


def test_every_print_works_on_pocl_and_knows_its_file_and_line(work):
    source = (PROGRAMS / "every_print.c").read_text()
    assert (
        launch(work, "\ufeff" + source.replace("\n", "\r\n"), "every_print", 1, 1).returncode == 0
    )
    found = records(work, "run")
    assert summary(found) == EVERY_PRINT
    assert (found[0]["file"], found[0]["line"]) == ('my "own".cl', line_of(source, '" n: "'))


OPENINGS = [
    "",
    "#include <limn/device/print.h> /* a comment\nthat goes on */",
    "/*\n#include <limn/device/print.h>\n*/",
    '#ifndef __OPENCL_VERSION__\n#include "limn/device/print.h"\n#endif',
    "#if 1\n#define LIMN_DEVICE_LANE() \\\n  5\n#endif\n#define size 1",
]


@pytest.mark.parametrize("opening", OPENINGS)
def test_the_header_is_added_to_any_source_and_keeps_its_lines(work, opening):
    source = f"""{opening}
        __kernel void k(__global limn_print_buffer* out, __global float* a, int n) {{
          LIMN_PRINT(out, "here", n);
        }}"""
    launch(work, source, "k", 1, 1)
    [found] = records(work, "run")
    assert (found["line"], found["lane"]) == (line_of(source, "here"), 5 * ("LANE" in opening))


KERNELS = """
#define KERNEL(name) __kernel void name(__global limn_print_buffer* out, __global float* a, int n)
__constant ushort halves[3] = {0x3c00, 0xc000, 0x3555};
KERNEL(spaces) {
  __local long shared[4];
  shared[get_local_id(0)] = -(long)get_global_id(0) << 40;
  barrier(CLK_LOCAL_MEM_FENCE);
  LIMN_PRINT_TENSOR(out, " shared: ", shared, 2, n);
  LIMN_PRINT_TENSOR(out, " halves: ", (__constant half*)halves, 3);
}
KERNEL(compounds) {
  __local char shared[2];
  const char own[2] = {'p', 0};
  shared[0] = 'l';
  shared[1] = 0;
  const float3 points[2] = {(float3)(1, 2, 3), (float3)(4, NAN, 6)};
  LIMN_PRINTF(out, "{} {} {} {}", "constant", shared, own, (__global char*)0);
  LIMN_PRINTF(out, "{} {} {:x}", points[0], vload4(0, a).wx, (uchar16)(n).lo);
  LIMN_PRINT_TENSOR(out, " points: ", points, n);
}
KERNEL(crowd) {
  for (int i = 0; i < n; ++i) LIMN_PRINT(out, " id: ", get_global_id(0));
}
KERNEL(hang) {
  LIMN_PRINT(out, " before: ", 7);
  while (*(volatile __global float*)a != 0) {}
}
KERNEL(fault) {
  LIMN_PRINT(out, " before: ", 7);
  *(volatile __global int*)(long)n = 0;
}
"""


def test_selected_lanes_print_local_and_constant_memory(work):
    launch(work, KERNELS, "spaces", 2, 4, "3")
    found = records(work, "run", "--core", "1")
    assert [each["lane"] for each in found] == [3, 3]
    assert summary(found) == [
        (" shared: ", "i64", [[-4 << 40, -5 << 40], [-6 << 40, -7 << 40]]),
        (" halves: ", "f16", [1, -2, 0.3333]),
    ]


def test_opencls_vectors_print_and_so_do_strings_in_each_address_space(work):
    launch(work, KERNELS, "compounds", 1, 1)
    strings, vectors, points = records(work, "run")
    assert strings["text"] == "constant l p (null)"
    assert vectors["text"] == f"[1, 2, 3] [3, 0.5] [{', '.join(['0x2'] * 8)}]"
    assert points["values"] == [[1, 2, 3], [4, "nan", 6]]


def test_what_thousands_of_groups_cannot_print_is_counted(work):
    launch(work, KERNELS, "crowd", 5000, 4)
    *found, warning = records(work, "run")
    assert found and all(each["value"] == each["core"] * 4 + each["lane"] for each in found)
    assert warning["message"].startswith(
        f"{40000 - len(found)} records were dropped by cores that got none"
    )


def test_a_hanging_opencl_kernel_is_shown_and_saved_as_far_as_it_got(work):
    done = launch(work, KERNELS, "hang", 1, 1)
    assert done.returncode == 3 and "before: 7\nwarning: the kernel did not finish" in done.stderr
    saved = work.run("limn", "print", "run")
    assert (
        saved.returncode == 1
        and "before: 7" in saved.stdout
        and "time limit of 50 ms" in saved.stderr
    )


def test_a_crashing_opencl_kernel_is_shown_as_far_as_it_got(work):
    done = launch(work, KERNELS, "fault", 1, 1)
    assert (
        done.returncode == -signal.SIGSEGV
        and "before: 7\nwarning: the process crashed" in done.stderr
    )


@pytest.mark.parametrize(
    "what, status",
    [
        ("hang", 3),
        ("fault", -signal.SIGSEGV),
        ("abort", -signal.SIGABRT),
        ("overflow", -signal.SIGSEGV),
    ],
)
def test_a_kernel_on_threads_is_shown_when_it_hangs_or_crashes(work, what, status):
    program = GCC.build((PROGRAMS / "threads.cpp").read_text())
    done = work.run(program, what)
    assert done.returncode == status and done.stderr.count("before: 7\nwarning: ") == 1
    if what != "hang":
        assert re.search(
            r"(?s)before: 7.*backtrace:", work.run(program, what, "with the handler").stderr
        )


def test_the_examples_build_against_an_installation_with_only_the_runtimes(work):
    work.shell(
        f"cmake -S {ROOT}/examples -B out -G Ninja -DCMAKE_PREFIX_PATH={prefix()} && ninja -C out"
    )
    needed = re.findall(r"NEEDED.*\[(lib.*?)\.so", work.shell("readelf -d out/matmul_threads"))
    assert set(needed) <= {"libc", "libm", "libstdc++", "libgcc_s"}
    assert (work / "out/matmul_cuda").exists() == (shutil.which("nvcc") is not None)
