"""An adapter's IR has the checks of Triton's own."""
import numpy
import pytest

from launches import kernel, launch, load, printed, show, store

pytestmark = pytest.mark.release_only

PART = "memref<4xf32, strided<[1], offset: ?>>"
ROOM = "memref<?xf32, strided<[1]>>"


def block_at(offset):
    return (
        f"%at = arith.index_cast {offset} to index\n"
        "%part = memref.reinterpret_cast %x to offset: [%at], sizes: [4], strides: [1]"
        f" : memref<?xf32> to {PART}\n"
    )


FILL = """%number = arith.sitofp %id_x : i32 to f32
linalg.fill ins(%number : f32) outs(%part : {}) loc("k.py":5:1)"""


@pytest.mark.parametrize("offset", [-1, -1000, 12, 2**40])
def test_a_store_outside_its_array_is_named_at_any_distance(work, offset):
    source = kernel("%x: memref<?xf32>, %n: i64", block_at("%n : i64") + FILL.format(PART))
    done = launch(work, source, "zeros:12", offset, succeeds=False)
    assert f"k.py:5: k, program 0: writes element {offset} of argument 0" in done.stderr


def test_overlapping_blocks_race(work):
    source = kernel("%x: memref<?xf32>", block_at("%id_x : i32") + FILL.format(PART))
    done = launch(work, source, numpy.full(8, 7, "f4"), "--grid=2", succeeds=False)
    assert "k.py:5: k, program 1: writes element 1 of argument 0 in a race\n" in done.stderr
    assert "k.py:5: program 0 writes it here" in done.stderr
    work.limn("launch", "k.mlir", "zeros:8", "--grid=2", env={"LIMN_CHECKS": "-races"})


MASKED = f"""%count = arith.index_cast %n : i32 to index
%own = memref.alloc() : memref<4xf32> loc("k.py":3:1)
%from = memref.reinterpret_cast %x to offset: [0], sizes: [%count], strides: [1]
    : memref<8xf32> to {ROOM}
%to = memref.subview %own[0] [%count] [1] : memref<4xf32> to {ROOM} loc("k.py":3:1)
memref.copy %from, %to : {ROOM} to {ROOM}
%t = bufferization.to_tensor %own restrict writable : memref<4xf32>
%root = math.sqrt %t : tensor<4xf32> loc("k.py":4:1)
%twice = arith.addf %root, %root : tensor<4xf32>
{store("twice", "out", "4xf32")}"""


@pytest.mark.parametrize(
    "last, count, first_line, second_line",
    [
        (4, 4, "", ""),
        (4, 3, "lane [3]: stores an undefined value", "k.py:3: it comes from a masked-off lane"),
        (-4, 4, "lane [3]: stores a NaN in element 3", "k.py:4: this line made it"),
        (numpy.nan, 4, "", ""),
        (4, 5, "k.py:3: k, program 0: reaches index 4 on axis 0 of a local tensor", ""),
    ],
)
def test_lanes_are_followed_from_a_load_to_a_store(work, last, count, first_line, second_line):
    source = kernel("%x: memref<8xf32>, %out: memref<4xf32>, %n: i32", MASKED)
    x = numpy.float32([1, 1, 1, last] * 2)
    done = launch(work, source, x, "zeros:4", count, succeeds=count < 5)
    assert first_line in done.stderr and second_line in done.stderr
    assert len(done.records) == (1 if first_line else 0)


@pytest.mark.parametrize("op, fails", [("%q, %q", True), ("%d, %q", False)])
def test_a_lanes_division_by_zero_counts_if_it_is_stored(work, op, fails):
    body = f"""{load("d", "x", "2xi32")} %zeros = arith.constant dense<0> : tensor<2xi32>
    %q = arith.divsi %d, %d : tensor<2xi32> loc("k.py":4:1)
    %is_zero = arith.cmpi eq, %d, %zeros : tensor<2xi32>
    %r = arith.select %is_zero, {op} : tensor<2xi1>, tensor<2xi32>
    {store("r", "x", "2xi32")}"""
    done = launch(work, kernel("%x: memref<2xi32>", body), numpy.int32([3, 0]), succeeds=not fails)
    assert ("k.py:4: k, program 0, lane [1]: an integer division by zero" in done.stderr) == fails


def test_a_true_guard_hides_a_division_by_zero(work):
    body = f"""%zero = arith.constant 0 : i32
    %rest = arith.remsi %size_x, %id_x : i32
    %guard = arith.cmpi eq, %id_x, %zero : i32
    %divides = arith.cmpi eq, %rest, %zero : i32
    %r = arith.ori %guard, %divides : i1
    {show("r", "i1")}"""
    assert printed(launch(work, kernel("", body), "--grid=3"), "r").tolist() == [True, True, False]


def test_a_barrier_orders_all_programs(work):
    body = f"""%own = arith.index_cast %id_x : i32 to index
    %last = arith.constant 2 : index
    %other = arith.subi %last, %own : index
    memref.store %id_x, %x[%own] : memref<3xi32>
    hivm.hir.sync_block[<ALL_VECTOR>, 1 : index] tvector_pipe = <PIPE_ALL>
    %seen = memref.load %x[%other] : memref<3xi32>
    {show("seen", "i32")}"""
    done = launch(work, kernel("%x: memref<3xi32>", body, "mix"), "zeros:3", "--grid=3")
    assert printed(done, "seen").tolist() == [2, 1, 0]


def test_a_program_spins_until_a_later_one_has_run(work):
    body = f"""%zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %left = arith.subi %size_x, %id_x : i32
    scf.while : () -> () {{
      %turn = memref.atomic_rmw addi %zero, %x[] : (i32, memref<i32>) -> i32
      %waits = arith.cmpi ne, %turn, %left : i32
      scf.condition(%waits)
    }} do {{ scf.yield }}
    %old = memref.atomic_rmw addi %one, %x[] : (i32, memref<i32>) -> i32
    {show("old", "i32")}"""
    done = launch(work, kernel("%x: memref<i32>", body), numpy.array(1, "i4"), "--grid=3")
    assert printed(done, "old").tolist() == [3, 2, 1]
