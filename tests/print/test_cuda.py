"""Printing from CUDA: on a mock of the runtime, under nvcc, and on a GPU."""
import functools
import re
import shutil
import subprocess
from collections import Counter, defaultdict

import numpy
import pytest

from dumps import INCLUDE, records
from kernels import EVERY_PRINT, PROGRAMS, summary
from toolchains import GCC, pkg_config
from workspace import ROOT, Workspace, line_of

pytestmark = pytest.mark.release_only
needs_nvcc = pytest.mark.needs("nvcc")

NVCC = f"nvcc {INCLUDE} -std=c++17 -Werror all-warnings"
SOURCES = f"{PROGRAMS}/cuda_kernels.cu {PROGRAMS}/cuda_trap.cu"
UNFINISHED = 3


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Builds a program for this machine's GPU, once."""
    if shutil.which("nvcc") is None:
        pytest.skip("nvcc is not on PATH, and Debian's main archive lacks it")
    if subprocess.run("nvidia-smi -L", shell=True, capture_output=True).returncode != 0:
        pytest.skip("there is no NVIDIA GPU")

    @functools.cache
    def program(arguments):
        folder = Workspace(tmp_path_factory.mktemp("cuda"))
        folder.shell(f"{NVCC} -arch=native {arguments} {pkg_config('limn-print')} -o app")
        return folder / "app"

    return program


@pytest.fixture
def launch(work, build):
    """Runs one of cuda_kernels.cu, which saves its prints as `run`."""

    def run(kernel, blocks, lanes, /, flags="", status=0, **options):
        settings = [f"{name}={value}" for name, value in options.items()]
        done = work.run(build(f"{flags} {SOURCES}"), kernel, blocks, lanes, *settings)
        assert done.returncode == status, done.stderr[-2000:]
        return done

    return run


def records_and_warnings(work):
    found = records(work, "run")
    return (
        [each for each in found if each["kind"] != "warning"],
        [each["message"] for each in found if each["kind"] == "warning"],
    )


def whole_run(work):
    found, warnings = records_and_warnings(work)
    assert warnings == []
    return found


def test_the_adapter_on_a_mock_of_the_runtime(work):
    program = GCC.build((PROGRAMS / "cuda_adapter.cpp").read_text(), f"-I{PROGRAMS}/mock")
    done = work.run(program)
    assert done.returncode == 0, done.stderr


LIBRARY = """
#include <limn/print_cuda.hpp>
extern "C" __attribute__((visibility("default"))) void launch(int x) {
  LIMN_PRINT(limn_cuda_output(), " x: ", x);
}
"""
LOADER = """
#include <dlfcn.h>
#include <limn/print_cuda.hpp>
void launch(void* library, int x) { reinterpret_cast<void (*)(int)>(dlsym(library, "launch"))(x); }
int main() {
  void* early = dlopen("./early.so", RTLD_NOW);
  {
    limn::CudaPrintBuffers buffers(1);
    void* late = dlopen("./late.so", RTLD_NOW);
    launch(early, 1);
    launch(late, 2);
    dlclose(late);
    if (buffers.wait()) buffers.save("run");
  }
  launch(early, 3);
}
"""


def test_kernels_print_from_libraries_that_share_no_symbol_whenever_they_are_loaded(work):
    work.write({"k.cpp": LIBRARY, "exports": "{ global: launch; local: *; };"})
    work.shell(
        f"g++ -std=c++17 {INCLUDE} -I{PROGRAMS}/mock -D__CUDACC__ -fPIC -fvisibility=hidden k.cpp"
        " -shared -Wl,--version-script=exports,--gc-sections -s -o early.so && cp early.so late.so"
    )
    done = work.run(GCC.build(LOADER, f"-I{PROGRAMS}/mock"))
    assert done.returncode == 0, done.stderr
    assert [each["value"] for each in whole_run(work)] == [1, 2]


@needs_nvcc
def test_a_records_head_is_stored_after_a_fence_that_reaches_the_host(work):
    source = '__global__ void k(int x) { LIMN_PRINT(limn_cuda_output(), " x: ", x); }'
    work.write({"k.cu": f"#include <limn/print_cuda.hpp>\n{source}"})
    work.shell(f"{NVCC} -ptx k.cu")
    stores = re.findall(r"membar\.sys|fence\.\S+\.sys|\bst\.\S+", (work / "k.ptx").read_text())
    before_heads = [first for first, then in zip(stores, stores[1:]) if "volatile" in then]
    assert before_heads and all(each.endswith(".sys") for each in before_heads)


@needs_nvcc
def test_every_print_compiles_without_warnings_and_links_with_pkg_configs_flags(work):
    # Optimising these kernels would take most of the time.
    work.shell(f"{NVCC} -G {SOURCES} {pkg_config('limn-print')} -o app")


@needs_nvcc
def test_cudas_vectors_and_8_bit_floats_print_as_cuda_reads_them(work: Workspace) -> None:
    flags = pkg_config("limn-print")
    work.shell(f"nvcc -Werror all-warnings {PROGRAMS}/cuda_types.cu {flags} -o app && ./app")
    found = whole_run(work)
    assert [each[1:] for each in summary(found) if each[0] != "{} {}"] == [
        ("string", "on the host"),
        ("f32[4]", [0.5, -1, 2, 448]),
        ("i8[3]", [-1, 2, 3]),
        ("f64[2]", [0.1, 1e100]),
        ("u32[3]", [7, 8, 1]),
        ("f16[2]", [1.5, -2]),
        ("bf16[2]", [1.5, -2]),
        ("f8e4m3[4]", [0.5, -1, 2, 448]),
        ("f8e5m2[2]", [1.5, -2]),
        ("f32", [[1, 2, 3], [4, 5, 6]]),
    ]
    pairs = [each for each in found if each["prefix"] == "{} {}"]
    assert Counter(each["types"][0] for each in pairs) == dict(f8e4m3=256, f8e5m2=256, f8e8m0=256)
    assert [each["values"][0] for each in pairs] == [each["values"][1] for each in pairs]


@needs_nvcc
def test_prints_that_are_turned_off_leave_the_same_ptx_as_none(work):
    def ptx(source):
        work.write({"k.cu": source})
        work.shell(f"nvcc {INCLUDE} -DLIMN_DEVICE_{{PRINT,ASSERTS}}=0 -std=c++17 -ptx k.cu")
        return (work / "k.ptx").read_text()

    source = (PROGRAMS / "every_print.c").read_text()
    assert ptx(source) == ptx(re.sub(r"(?m)^  LIMN_.*", "", source))


def test_the_example_prints_the_values_that_it_stores(work, build):
    text = work.shell(str(build(f"{ROOT}/examples/matmul_cuda.cu")))
    work.limn("print", "matmul.limnprint", "--prefix", "c", "--npy", "c.npy")
    printed = numpy.load(work / "c.npy").reshape(2, 2, 4, 4).swapaxes(1, 2).reshape(8, 8)
    assert printed.tobytes() == (work / "c.f32").read_bytes()
    index = numpy.arange(64).reshape(8, 8)
    assert numpy.allclose(printed, (index % 13 / 10) @ (index % 7 - 3), atol=1e-5)
    assert text == work.limn("print", "matmul.limnprint")


@pytest.mark.parametrize("flags", ["", "-G", "-rdc=true --use_fast_math"])
def test_every_print_works_and_knows_its_file_and_line(work, launch, flags):
    launch("every_print", 1, 1, flags)
    found = whole_run(work)
    assert summary(found) == EVERY_PRINT
    source = PROGRAMS / "every_print.c"
    assert found[0]["file"] == str(source)
    assert found[0]["line"] == line_of(source.read_text(), '" n: "')


def test_integers_keep_their_width_and_constant_and_local_memory_is_read(work, launch):
    launch("types", 1, 1)
    assert [each["values"] for each in whole_run(work)] == [
        [True, -128, 2**16 - 2, 2**32 - 2, -(2**63), 2**64 - 2, hex(0x1234567800 * 2)],
        [1 / 3, -2 / 3],
        [-128, 127, 2],
    ]


def test_every_half_and_bfloat16_comes_back_and_the_bad_ones_are_found(work, launch):
    launch("halves", 256, 256, bytes=32768)
    found = whole_run(work)
    bits = numpy.arange(2**16, dtype=numpy.uint32)
    for one, many, expected in [
        ("half", "halves", bits.astype(numpy.uint16).view(numpy.float16)),
        ("bfloat", "bfloats", (bits << 16).view(numpy.float32)),
    ]:
        ids = defaultdict(list)
        for each in found:
            ids[each["prefix"]].append(each["core"] * 256 + each["lane"])
        for name, wanted in [(one, expected[ids[f" {one}: "]]), (many, expected)]:
            work.limn("print", "run", "--prefix", name, "--npy", "out.npy")
            numpy.testing.assert_array_equal(numpy.load(work / "out.npy").flatten(), wanted)
        assert sorted(ids[f" {one}: "]) == bits.tolist()
        assert sorted(ids[f" bad {one}: "]) == bits[~numpy.isfinite(expected)].tolist()


def test_blocks_and_lanes_are_numbered_with_x_changing_fastest(work, launch):
    launch("place", "2,3,4", "5,6,7")
    found = sorted(whole_run(work), key=lambda each: (each["core"], each["lane"]))
    assert [(each["core"], each["lane"]) for each in found] == list(numpy.ndindex(24, 210))
    assert [tuple(each["values"]) for each in found] == list(numpy.ndindex(4, 3, 2, 7, 6, 5))


def check_crowd(found, lanes):
    """Each lane's records are its own, whole, in order and without a gap."""
    rounds = Counter()
    for each in found:
        number = each["core"] * lanes + each["lane"]
        turn = rounds[number]
        row = [number, turn, number + 2, number + 3, number + 4]
        is_tensor = (number + turn) % 2 == 1
        assert each["values"] == row[: 2 + number % 4 if is_tensor else 2]
        assert each["prefix"] == (" row: " if is_tensor else "{} {}")
        rounds[number] += 1


def dropped_in(warnings):
    """How many records the warnings count; they must be about nothing else."""
    counts = [re.match(r"(?:cores? .*?: )?(\d+) records? \w+ dropped", each) for each in warnings]
    assert all(counts), warnings
    return sum(int(each[1]) for each in counts)


def test_half_a_million_lanes_print_at_once_and_tear_no_record(work, launch):
    launch("crowd", 2000, 256, n=1)
    found = whole_run(work)
    check_crowd(found, 256)
    assert len(found) == 2000 * 256


@pytest.mark.parametrize("blocks, lanes", [(2000, 512), (6000, 200)])
def test_what_is_kept_and_what_is_dropped_add_up(work, launch, blocks, lanes):
    launch("crowd", blocks, lanes, n=3, bytes=2048)
    found, warnings = records_and_warnings(work)
    check_crowd(found, lanes)
    assert len(found) + dropped_in(warnings) == blocks * lanes * 3
    assert any("got none of the 4096 buffers" in each for each in warnings) == (blocks > 4096)


def test_the_size_that_a_warning_names_is_enough(work, launch):
    launch("crowd", 8, 1024, n=4)
    [warning] = records_and_warnings(work)[1]
    launch("crowd", 8, 1024, n=4, bytes=re.search(r"(\d+) bytes a core", warning)[1])
    found = whole_run(work)
    check_crowd(found, 1024)
    assert len(found) == 8 * 1024 * 4


def test_lanes_that_race_with_large_tensors_tear_none(work, launch):
    launch("large", 4, 256, n=5000, bytes=2**20)
    found, warnings = records_and_warnings(work)
    assert all(each["values"] == [each["core"] * 256 + each["lane"]] * 5000 for each in found)
    assert len(found) == 4 * (2**20 // (4 * 5000)) == 4 * 256 - dropped_in(warnings)


def test_only_selected_blocks_and_lanes_print(work, launch):
    launch("crowd", 10000, 256, cores="1-2,4097,9999", lanes="0,31-32")
    found = whole_run(work)
    check_crowd(found, 256)
    assert Counter((each["core"], each["lane"]) for each in found) == {
        (core, lane): 2 for core in (1, 2, 4097, 9999) for lane in (0, 31, 32)
    }


@pytest.mark.parametrize("selection", [{}, {"cores": "0"}])
def test_failed_asserts_are_recorded_in_a_full_buffer_or_an_unselected_block(
    work, launch, selection
):
    launch("late_assert", 100, 256, n=8, **selection)
    found, [warning] = records_and_warnings(work)
    failed = [each for each in found if each["kind"] == "assert"]
    assert [
        (each["core"], each["lane"], each["condition"])
        for each in failed
        if each["prefix"] == "one lane"
    ] == [(core, 77, "threadIdx.x != 77") for core in range(100)]
    assert {each["core"] for each in failed if each["prefix"] == "every lane"} == set(range(100))
    dropped = re.search(r"(\d+) records and (\d+) more failed asserts were dropped", warning)
    assert len(found) - len(failed) + int(dropped[1]) == (1 if selection else 100) * 256 * 8
    assert len(failed) + int(dropped[2]) == 100 * 257


def test_one_nan_among_a_million_lanes_is_found_with_default_settings(work, launch):
    launch("one_nan", 8192, 128, n=777_777)
    [found] = whole_run(work)
    assert (found["core"] * 128 + found["lane"], found["value"]) == (777_777, "nan")


@pytest.mark.parametrize("blocks, lanes", [(1, 1), (500, 256)])
def test_prints_survive_an_illegal_access(work, launch, blocks, lanes):
    done = launch("fault", blocks, lanes, status=UNFINISHED)
    found, [warning] = records_and_warnings(work)
    assert sorted(each["value"] for each in found) == list(range(blocks * lanes))
    assert warning.startswith("the kernel did not finish: an illegal memory access")
    assert done.stderr.count("before: ") == blocks * lanes and warning in done.stderr


@pytest.mark.parametrize("blocks, lanes", [(1, 1024), (500, 256)])
def test_a_fault_amid_other_lanes_prints_leaves_whole_records_with_their_text(
    work, launch, blocks, lanes
):
    launch("stampede", blocks, lanes, status=UNFINISHED)
    found, _ = records_and_warnings(work)
    assert {each["prefix"] for each in found} == {" before: "}
    assert all(each["value"] == each["core"] * lanes + each["lane"] for each in found)


@pytest.mark.parametrize("blocks, lanes", [(1, 3), (1, 1024), (500, 256)])
def test_an_assert_that_traps_is_shown(work, launch, blocks, lanes):
    done = launch("trap", blocks, lanes, status=UNFINISHED)
    found, _ = records_and_warnings(work)
    assert {(each["prefix"], each["condition"]) for each in found} == {
        ("too many lanes", "threadIdx.x < n")
    }
    assert all(each["lane"] >= 2 for each in found) and "too many lanes" in done.stderr


@pytest.mark.parametrize("blocks, lanes", [(1, 1), (8, 128)])
def test_a_kernel_that_passes_its_time_limit_is_shown_while_it_runs(work, launch, blocks, lanes):
    done = launch("spin", blocks, lanes, status=UNFINISHED)
    found, [warning] = records_and_warnings(work)
    assert sorted(each["value"] for each in found) == list(range(blocks * lanes))
    assert warning == "the kernel did not finish: it passed its time limit of 50 ms"
    assert done.stderr.count("before: ") == blocks * lanes and warning in done.stderr
    # The kernel outlives its buffers and prints again, and then new buffers work.
    assert done.stdout.endswith("is still running\ncudaSuccess\n")
    assert [each["values"] for each in records(work, "next")] == [[0, 0]]


def test_a_refused_launch_is_a_failure(launch):
    assert (
        "its launch, or a call before, failed" in launch("crowd", 1, 2048, status=UNFINISHED).stderr
    )
