"""What Ascend's adapter and triton-shared leave to a device's compiler, and their newer syntax."""
import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from launches import GRID, kernel, launch, load, printed, show

pytestmark = pytest.mark.release_only

T, I = "tensor<2x4xf32>", "tensor<2x4xi32>"  # noqa: E741
X = numpy.float32([[3, 1, 4, 1], [5, -9, 2, 6]])
AT = numpy.int32([[3, 0, 0, 2], [1, 1, 2, 9]])
NUMBERS = "".join(f"%c{n} = arith.constant {n} : i32\n" for n in range(5))
NUMBERS += "%yes = arith.constant true\n%no = arith.constant false\n"


def run(work, body, declarations="", memory=None):
    """Returns what is printed as `r`, and the memory. The body has %x, %at and %memory."""
    parameters = "%in: memref<2x4xf32>, %places: memref<2x4xi32>, %memory: memref<?xf32>"
    start = NUMBERS + load("x", "in", "2x4xf32") + load("at", "places", "2x4xi32")
    memory = numpy.zeros(16, "f4") if memory is None else memory
    source = kernel(parameters, start + body) + declarations
    done = launch(work, source, X, AT, memory, "--save=2=memory.npy")
    return printed(done, "r"), numpy.load(work / "memory.npy")


def call(work, name, operands, result=T, more="", memory=None):
    kinds = {"%x": T, "%at": I, "%low": I, "%memory": "memref<?xf32>", "%yes": "i1", "%no": "i1"}
    kinds["%rows"] = "tensor<2xi32>"
    types = f"({', '.join(kinds.get(each, 'i32') for each in operands.split())}) -> ({result})"
    body = f"{'%r = ' * bool(result)}call @{name}({operands.replace(' ', ', ')}) : {types}\n"
    body = more + body + (show("r", result) if result else "")
    return run(work, body, f"func.func private @{name}{types}", memory)


@pytest.mark.parametrize(
    "name, operands, expected",
    [
        ("triton_cumsum_0", "%x %c1 %no", X.cumsum(1)),
        ("triton_cumsum_12", "%x %c0 %yes", X[::-1].cumsum(0)[::-1]),
        ("triton_cumprod_0", "%x %c1 %yes", X[:, ::-1].cumprod(1)[:, ::-1]),
        ("triton_sort", "%x %c1 %no", numpy.sort(X)),
        ("triton_sort", "%x %c0 %yes", numpy.sort(X, 0)[::-1]),
        ("triton_gather", "%x %low %c1", numpy.take_along_axis(X, AT & 3, 1)),
    ],
)
def test_a_function_of_a_block(work, name, operands, expected):
    low = f"%threes = arith.constant dense<3> : {I}\n%low = arith.andi %at, %threes : {I}\n"
    assert_array_equal(call(work, name, operands, more=low)[0], [expected])


def test_indexed_transfers_leave_out_an_index_beyond_the_boundary(work):
    """The expected values follow the formulas in Triton-Ascend's `mem_ops.py`."""
    rows, columns = numpy.nonzero(AT < 4)
    table = numpy.arange(1, 17, dtype="f4").reshape(4, 4)
    layout = "%c4 %c0 %c4 %c1 %c2 %c4 %c0 %c0"
    got, _ = call(work, "triton__gather_out_to_ub", f"%memory %at {layout}", memory=table)
    assert_array_equal(got[0], numpy.where(AT < 4, numpy.take_along_axis(table, AT % 4, 0), 0))
    expected = numpy.zeros((4, 4))
    expected[AT[rows, columns], columns] = X[rows, columns]
    _, memory = call(work, "triton_scatter_ub_to_out", f"%memory %x %at {layout}", "")
    assert_array_equal(memory, expected.ravel())
    chosen = "%rows = arith.constant dense<[3, 1]> : tensor<2xi32>\n"
    operands = "%memory %rows %x %c0 %c4 %c2 %c4 %c0 %c0 %c4 %c1"
    _, memory = call(work, "triton_index_put", operands, "", chosen)
    assert_array_equal(memory.reshape(4, 4), [[0] * 4, X[1], [0] * 4, X[0]])


def test_a_histogram_leaves_out_what_has_no_bin(work):
    body = f"%r = hfusion.histogram %at, 4 : {I} -> tensor<4xi32>\n" + show("r", "tensor<4xi32>")
    assert_array_equal(run(work, body)[0], [numpy.bincount(AT.ravel())[:4]])


def test_libdevice_and_8_bit_floats(work):
    body = f"""%tanh = linalg.map {{ func.call {{callee = @__hmf_tanhf}} }}
        ins(%x : {T}) outs(%x : {T})
    %narrow = arith.truncf %x : {T} to tensor<2x4xf8E5M2>
    %wide = arith.extf %narrow : tensor<2x4xf8E5M2> to {T}
    %r = arith.addf %tanh, %wide : {T}
    {show("r", T)}"""
    got, _ = run(work, body, "func.func private @__hmf_tanhf(f32) -> f32")
    assert_allclose(got[0], numpy.tanh(X) + numpy.where(X == -9, -8, X), rtol=1e-6)


def test_an_address_becomes_a_pointer_again(work):
    body = f"""%base = memref.extract_aligned_pointer_as_index %in : memref<2x4xf32> -> index
    %twenty = arith.constant 20 : index
    %first = arith.constant 0 : index
    %sum = arith.addi %base, %twenty : index
    %address = arith.index_cast %sum : index to i64
    %pointer = hivm.hir.pointer_cast(%address) [%twenty] : memref<?xf32>
    %r = memref.load %pointer[%first] : memref<?xf32>
    {show("r", "f32")}"""
    assert run(work, body)[0] == [X.ravel()[5]]


@pytest.mark.parametrize(
    "op, clause, expected",
    [
        ("atomic_rmw", "atomic_kind = <or>", [[1, 8], [3, 10]]),
        ("atomic_xchg", "", [[1, 8], [3, 2]]),
    ],
)
def test_an_atomics_old_values_are_no_race(work, op, clause, expected):
    kind = "memref<2xi32>"
    body = f"""{load("r", "x", "2xi32")} hfusion.{op} ins(%new : {kind}) outs(%x : {kind}) {clause}
    {show("r", "tensor<2xi32>")}"""
    source = kernel(f"%x: {kind}, %new: {kind}", body)
    done = launch(work, source, numpy.int32([1, 8]), numpy.int32([3, 2]), "--grid=2")
    assert printed(done, "r").tolist() == expected


def test_triton_shareds_kernel_has_pointers_without_a_rank_and_a_grid(work):
    part = "memref<4xf32, strided<[1], offset: ?>>"
    source = f"""func.func @k(%x: memref<*xf32>, {GRID}) {{
    %four = arith.constant 4 : i32
    %first = arith.muli %id_x, %four : i32
    %at = arith.index_cast %first : i32 to index
    %row = memref.reinterpret_cast %x to offset: [%at], sizes: [4], strides: [1]
        : memref<*xf32> to {part}
    %own = memref.alloc() : memref<4xf32>
    memref.copy %row, %own : {part} to memref<4xf32>
    %t = bufferization.to_tensor %own restrict writable : memref<4xf32> to tensor<4xf32>
    %e = tensor.empty() : tensor<4xf32>
    %s = ttx.cumsum {{axis = 0 : ui32}} ins(%t : tensor<4xf32>) outs(%e : tensor<4xf32>) -> !row
    bufferization.materialize_in_destination %s in writable %row : (tensor<4xf32>, {part}) -> ()
    return
    }}"""
    launch(work, "!row = tensor<4xf32>\n" + source, X, "--grid=2", "--save=0=out.npy")
    assert_array_equal(numpy.load(work / "out.npy"), X.cumsum(1))


@pytest.mark.parametrize(
    "line, unknown",
    [
        ("%r = arith.trunci %c3 overflow<nsw, nuw> : i32 to i8", ""),
        ('%r = "arith.trunci"(%c3) <{overflowFlags = #arith.overflow<none>}> : (i32) -> i8', ""),
        ("%r = arith.trunci %c3 : i32 to i8\nllvm.intr.assume %yes : i1", ""),
        ("%r = arith.trunci %c3 sooner : i32 to i8", "sooner"),
        ("%r = arith.trunci %c3 {a.b = #hivm.later<x>, c = #new.thing<[1]>} : i32 to i8", "a.b"),
    ],
)
def test_the_syntax_of_a_later_mlir_is_read(work, line, unknown):
    done = launch(work, kernel("", f"{NUMBERS}{line}\n{show('r', 'i8')}"))
    assert printed(done, "r") == [3] and ("warning" in done.stderr) == bool(unknown)
    assert unknown in done.stderr


@pytest.mark.parametrize(
    "line, problem",
    [
        ('%r = llvm.inline_asm "nop", "=l" : () -> i64', "inline assembly cannot run on the CPU"),
        ("%r = later.op %id_x : i32", "Limn cannot run the op 'later.op'"),
        ("%r = arith.addi %id_x, %none : i32", "use of undeclared SSA value"),
    ],
)
def test_what_cannot_run_is_refused_at_its_line(work, line, problem):
    work.write({"k.mlir": kernel("", line + "\n" + show("r", line[-3:]))})
    refusal = work.refusal("limn", "launch", "k.mlir", "--print")
    assert "k.mlir:2:" in refusal and problem in refusal
