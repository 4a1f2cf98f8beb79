"""CUDA cubins, alone and within programs, and AMD's code objects."""
import json
import re

import pytest

from elf_edit import patch, sections
from programs import CHAIN, bare_metal, build
from schema import VALIDATOR
from workspace import BUILD, chain_of, line_of

CUDA = """\
__device__ __forceinline__ float wave(float x) {
  return __cosf(x) * x;  // in wave
}
__device__ __forceinline__ float ripple(float x) {
  return wave(x - 3.0f) * 5.0f;  // in ripple
}
__device__ __noinline__ float damp(float x) {
  return ripple(x) / 8.0f;  // in damp
}
__device__ float weights[4][8];
extern "C" __global__ void stir(float *cells) {  // stir's start
  cells[threadIdx.x] = ripple(cells[threadIdx.x]);  // in stir
}
namespace pond {
template <int N> __global__ void settle(float *cells) {  // settle's start
  if (cells[0] > N) cells[1] = damp(weights[1][threadIdx.x]);
}
template __global__ void settle<2>(float *);
}
"""
STIR = [
    ("wave(float)", "pond.cu", line_of(CUDA, "in wave")),
    ("ripple(float)", "pond.cu", line_of(CUDA, "in ripple")),
    ("stir", "pond.cu", line_of(CUDA, "in stir")),
]
SETTLE = "void pond::settle<2>(float*)"
SECOND = 'extern "C" __global__ void drain(int *p) {\n  *p = 0;\n}\nint main() {}\n'
TWO_GPUS = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90a,code=sm_90a"
needs_nvcc = pytest.mark.needs("nvcc")
needs_nvdisasm = pytest.mark.needs("nvcc", "nvdisasm")


def nvcc(work, flags):
    work.write({"pond.cu": CUDA, "second.cu": SECOND})
    work.shell(f"nvcc {flags} -o app")


def chains_of_stir(work, *flags):
    queries = [f"stir+{offset:#x}" for offset in range(0, 0x500, 16)]
    output = work.run("limn", "symbolize", "--json", "app", *flags, *queries).stdout
    return [chain_of(answer)[-3:] for answer in map(json.loads, output.splitlines())]


@needs_nvcc
@pytest.mark.parametrize(
    "flags",
    [
        "-cubin -lineinfo -arch=sm_75",
        "-cubin -lineinfo -arch=sm_90",
        "-cubin -G -arch=sm_80",
        "-cubin -G -arch=sm_90",
        "-cubin -lineinfo -rdc=true -arch=sm_90",
        "-lineinfo -arch=sm_90 second.cu",
        "-G -arch=sm_90 -shared -Xcompiler -fPIC",
        "-lineinfo -arch=sm_90 -Xfatbin -compress-all second.cu",
        "-lineinfo -arch=sm_90 -Xfatbin -compress-all --compress-mode=speed -c",
        "-lineinfo -arch=sm_90 -rdc=true second.cu",
        "-lineinfo -arch=sm_90 -rdc=true -c",
    ],
)
@pytest.mark.per_compiler
def test_each_kernel_has_its_own_lines_and_inline_chains(work, flags):
    nvcc(work, f"{flags} pond.cu")
    assert STIR in chains_of_stir(work)
    assert work.chain("app", "stir+0") == [("stir", "pond.cu", line_of(CUDA, "stir's start"))]
    assert work.chain("app", "pond::settle<2>+0") == [
        (SETTLE, "pond.cu", line_of(CUDA, "settle's start"))
    ]
    for tool in ("limn-addr2line -e app", "limn-symbolizer --obj=app"):
        assert f"pond.cu:{line_of(CUDA, 'stir(')}" in work.shell(f"{tool} stir+0x0")


@needs_nvdisasm
def test_every_instruction_has_the_chain_that_nvdisasm_prints(work):
    nvcc(work, "-cubin -lineinfo -arch=sm_90 pond.cu")
    expected = {}
    chain, is_stale = [], False
    for text in work.shell("nvdisasm -c -gi app").splitlines():
        if found := re.match(r"\s+\.section\s+([^,]+)", text):
            section = found[1]
        elif found := re.match(r'\s+//## File ".*?", line (\d+)', text):
            chain, is_stale = [*([] if is_stale else chain), int(found[1])], False
        elif found := re.match(r"\s+/\*(\w+)\*/", text):
            expected[f"{section}+0x{found[1]}"], is_stale = chain, True
    answers = work.answers("app", expected)
    assert [[frame["line"] for frame in answer["frames"]] for answer in answers] == list(
        expected.values()
    )
    assert max(map(len, expected.values())) == 3


@needs_nvcc
def test_a_program_answers_for_each_gpu_unless_one_is_chosen(work):
    nvcc(work, f"-lineinfo -g {TWO_GPUS} pond.cu second.cu")
    assert [
        (answer["gpu_arch"], answer["section"]) for answer in work.answers("app", ["drain+0x10"])
    ] == [("sm_90a", ".text.drain"), ("sm_80", ".text.drain")]
    assert STIR in chains_of_stir(work, "--gpu", "sm_80")
    [stub] = work.answers("app", ["stir"], "--host")
    assert int(stub["address"], 16) == work.symbols("app")["stir"][0]
    assert work.chain("app", "main") == [("main", "second.cu", 4)]
    assert "no code for sm_70, only for sm_90a, sm_80" in work.refusal(
        "limn", "symbolize", "app", "--gpu", "sm_70", "stir"
    )


@needs_nvcc
def test_a_kernel_without_lines_says_which_flag_is_missing(work):
    nvcc(work, "-arch=sm_90 pond.cu second.cu")
    assert "-lineinfo" in work.answers("app", ["stir+0"])[0]["reason"]


@needs_nvcc
def test_a_damaged_fat_binary_is_a_warning(work):
    nvcc(work, "-lineinfo -g -arch=sm_90 pond.cu second.cu")
    patch(work / "app", sections(work / "app")[".nv_fatbin"].offset + 8, "Q", 2**60)
    done = work.run("limn", "symbolize", "app", "main")
    assert (
        ".nv_fatbin+0x0: the fat binary is damaged" in done.stderr and "second.cu:4" in done.stdout
    )


def tasks_of(kernel, function):
    return {
        each["task_id"]
        for each in kernel["instructions"]
        if each["source"] and each["source"]["func"] == function
    }


@needs_nvcc
def test_debuginfo_has_the_kernels_of_every_cubin_as_tasks_even_without_nvdisasm(work):
    nvcc(work, f"-lineinfo {TWO_GPUS} pond.cu second.cu")
    done = work.run(
        BUILD / "bin/limn", "debuginfo", "app", "-o", "out.json", env={"PATH": "/nowhere"}
    )
    assert (
        "nvdisasm is not on PATH" in done.stderr
        and "--gpu chooses among sm_90a, sm_80" in done.stderr
    )
    kernel = work.debuginfo("out.json")
    VALIDATOR.validate(kernel)
    ids = {task["name"]: task["id"] for task in kernel["tasks"]}
    assert (kernel["arch"], sorted(ids), sorted(ids.values())) == (
        "sm_90",
        ["drain", "pond::settle<2>", "stir"],
        [0, 1, 2],
    )
    assert all(tasks_of(kernel, name) == {number} for name, number in ids.items())
    assert work.debuginfo("app", "--gpu", "sm_80", "--function", "drain")["arch"] == "sm_80"
    assert work.debuginfo("app", "--host", "--function", "main")["tasks"][0]["name"] == "main"


@needs_nvdisasm
@pytest.mark.parametrize("flags", ["-lineinfo", "-G"])
def test_nvdisasm_gives_text_blocks_and_the_calls_that_decide_tasks(work, flags):
    nvcc(work, f"-cubin {flags} -arch=sm_90 pond.cu")
    kernel = work.debuginfo("app")
    VALIDATOR.validate(kernel)
    [settle] = [task for task in kernel["tasks"] if "settle" in task["name"]]
    assert tasks_of(kernel, "damp") == {settle["id"]}
    own = [
        each for each in kernel["instructions"] if each["code_section"] == settle["code_section"]
    ]
    assert "bb1" in {each["block"] for each in own}
    assert any("CALL" in each["asm"] and each["asm"].endswith("<damp>") for each in own)
    listing = work.limn("listing", "app", "--function", "stir")
    assert "│ │ wave at pond.cu:2  return __cosf(x) * x;" in listing and "MUFU.COS" in work.limn(
        "listing", "app"
    )
    if flags == "-G":
        [weights] = [each for each in kernel["declarations"] if each["name"] == "weights"]
        assert (weights["type"], [each["extent"] for each in weights["dims"]]) == ("sp", [4, 8])


AMD = "amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib"
OPENCL = """\
__attribute__((noinline)) int both(int x) { return x * x; }
__attribute__((noinline)) int one_only(int x) { return both(x) + 1; }
kernel void fill(global int *p) { p[0] = one_only(p[1]); }
kernel void clear(global int *p) { p[0] = both(p[1]); }
"""


def test_an_amdgpu_code_object_has_its_chains(work):
    address = build(work, bare_metal(AMD, link="-shared"))
    assert work.chain("app", f"step+{address - work.symbols('app')['step'][0]:#x}") == CHAIN


@pytest.mark.parametrize("file", ["app", "kernels.o"])
def test_amdgpu_kernels_are_tasks(work, file):
    work.write({"kernels.cl": OPENCL})
    work.shell(bare_metal(AMD, "-shared", "kernels.cl"))
    kernel = work.debuginfo(file)
    VALIDATOR.validate(kernel)
    assert (kernel["arch"], [task["name"] for task in kernel["tasks"]]) == (
        "amdgcn",
        ["fill", "clear"],
    )
    assert [tasks_of(kernel, name) for name in ("fill", "clear", "one_only", "both")] == [
        {0},
        {1},
        {0},
        {None},
    ]
    assert "s_endpgm" in work.limn("listing", file, "--function", "clear")


@needs_nvcc
def test_a_static_kernel_is_found_under_separate_compilation(work):
    work.write(
        {
            "own.cu": "static __global__ void own(int *p) {\n  *p = 1;\n}\n"
            "void launch() { own<<<1, 1>>>(0); }\n"
        }
    )
    nvcc(work, "-g -lineinfo -arch=sm_90 -rdc=true own.cu second.cu")
    [answer] = work.answers("app", ["own+0"])
    assert (answer["gpu_arch"], chain_of(answer)) == ("sm_90", [("own(int*)", "own.cu", 1)])


@needs_nvcc
def test_a_kernel_that_is_only_ptx_is_not_mistaken_for_its_stub(work):
    nvcc(work, "-g -lineinfo -gencode arch=compute_90,code=compute_90 pond.cu second.cu")
    for kernel in ("stir+0x10", "pond::settle<2>+0"):
        assert "only PTX" in work.refusal("limn", "symbolize", "app", kernel)


@needs_nvcc
def test_a_helper_of_cudas_own_gets_no_line_from_the_code_before_it(work):
    work.write({"divide.cu": 'extern "C" __global__ void divide(double *p) { p[0] /= p[1]; }\n'})
    nvcc(work, "-cubin -lineinfo -arch=sm_90 divide.cu")
    [helper] = [name for name in work.symbols("app") if "div_rn_f64" in name]
    assert work.chain("app", helper)[0][2] == 0
