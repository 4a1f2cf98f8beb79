"""The ops and spellings that Triton's adapters write."""
import numpy
import pytest

from launches import kernel, launch, load, printed, show, store

pytestmark = pytest.mark.release_only

M = "2x3xf32"
T = f"tensor<{M}>"
A = numpy.array([[1, 2, 4], [-1, 0.5, 3]], "float32")


def layer_norm():
    mean = """%{0}_sum = linalg.reduce ins(%{1} : {T}) outs(%zeros : tensor<2xf32>) dimensions = [1]
        (%x: f32, %sum: f32) {{ %more = arith.addf %x, %sum : f32 linalg.yield %more : f32 }}
    %{0}_rows = arith.divf %{0}_sum, %count : tensor<2xf32>
    %{0} = linalg.broadcast ins(%{0}_rows : tensor<2xf32>) outs(%a : {T}) dimensions = [1]\n"""
    return f"""%zeros = arith.constant dense<0.0> : tensor<2xf32>
    %count = arith.constant dense<3.0> : tensor<2xf32>
    {mean.format("mean", "a", T=T)} %off = arith.subf %a, %mean : {T}
    %squares = arith.mulf %off, %off : {T}
    {mean.format("variance", "squares", T=T)} %scale = math.rsqrt %variance : {T}
    %r = arith.mulf %off, %scale : {T}"""


BODIES = {
    "layer norm": (layer_norm(), (A - A.mean(1, keepdims=True)) / A.std(1, keepdims=True)),
    "softmax": (
        f"%e = tensor.empty() : {T}\n"
        f"%r = linalg.softmax dimension(1) ins(%a : {T}) outs(%e : {T}) -> {T}",
        numpy.exp(A) / numpy.exp(A).sum(1, keepdims=True),
    ),
    "integer powers": (
        f"""%whole = arith.fptosi %a : {T} to tensor<2x3xi32>
        %three = arith.constant dense<3> : tensor<2x3xi32>
        %cubes = math.ipowi %whole, %three : tensor<2x3xi32>
        %r = arith.sitofp %cubes : tensor<2x3xi32> to {T}""",
        numpy.trunc(A) ** 3,
    ),
    "a loop of branches": (
        f"""%c0 = arith.constant 0 : i32
        %c1 = arith.constant 1 : i32
        %c2 = arith.constant 2 : i32
        cf.br ^test(%c0, %a : i32, {T})
        ^test(%i: i32, %x: {T}):
        %goes_on = arith.cmpi slt, %i, %c2 : i32
        cf.cond_br %goes_on, ^step, ^end(%x : {T})
        ^step:
        %next = arith.addi %i, %c1 : i32
        %y = arith.mulf %x, %a : {T}
        cf.br ^test(%next, %y : i32, {T})
        ^end(%r: {T}):""",
        A**3,
    ),
    "a copy by linalg": (
        f"""%own = memref.alloc() : memref<{M}>
        linalg.copy ins(%in : memref<{M}>) outs(%own : memref<{M}>)
        %r = bufferization.to_tensor %own restrict writable : memref<{M}>""",
        A,
    ),
    "hints, in either spelling": (
        f"""%is_so = arith.cmpi sge, %id_x, %id_y : i32
        "llvm.intr.assume"(%is_so) : (i1) -> ()
        llvm.intr.assume %is_so : i1
        %r = arith.negf %a : {T}""",
        -A,
    ),
    **{
        f"{op} as later versions spell it": (
            f"""%m = bufferization.{op} %a : {T} to memref<{M}>
            {load("r", "m", M)}""",
            A,
        )
        for op in ("to_memref", "to_buffer")
    },
}


@pytest.mark.parametrize("mode", ["aiv", "mix"])
@pytest.mark.parametrize("name", BODIES)
def test_values(work, name, mode):
    body, expected = BODIES[name]
    body = f"{load('a', 'in', M)}{body}\n{show('r', T)}{store('r', 'out', M)}"
    source = kernel(f"%in: memref<{M}>, %out: memref<{M}>", body, mode)
    done = launch(work, source, A, "zeros:2x3", "--save=1=out.npy")
    numpy.testing.assert_allclose(printed(done, "r"), [expected], rtol=1e-5)
    numpy.testing.assert_allclose(numpy.load(work / "out.npy"), expected, rtol=1e-5)


def test_a_prefix_that_looks_like_a_newer_op_stays_as_it_is(work):
    prefix = "bufferization.to_buffer %a"
    source = kernel("", f'hfusion.print "{prefix}" {{hex = false}} %id_x : i32')
    assert launch(work, source).records[0]["prefix"] == prefix


@pytest.mark.parametrize(
    "kind, element, combine",
    [
        ("add", "f32", lambda old, new: old + 2 * new),
        ("add", "i32", lambda old, new: old + 2 * new),
        ("max", "f32", numpy.maximum),
        ("min", "i32", numpy.minimum),
        ("umax", "i32", lambda old, new: numpy.maximum(old.view("u4"), new.view("u4")).view("i4")),
        ("and", "i32", numpy.bitwise_and),
        ("or", "i32", numpy.bitwise_or),
        ("xor", "i32", lambda old, new: old),
    ],
)
def test_two_programs_store_atomically(work, kind, element, combine):
    new, old = numpy.array([[-3, 5, 6], [1, 9, -2]], element[0] + "4")
    shape = f"3x{element}"
    body = f"""{load("a", "in", shape)}
    hivm.hir.store ins(%a : tensor<{shape}>) outs(%out : memref<{shape}>) atomic = <{kind}>"""
    source = kernel(f"%in: memref<{shape}>, %out: memref<{shape}>", body)
    launch(work, source, new, old, "--grid=2", "--save=1=out.npy")
    assert numpy.load(work / "out.npy").tolist() == combine(old, new).tolist()


@pytest.mark.parametrize(
    "update",
    [
        "%old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32",
        """%old = memref.load %count[] : memref<i32>
        %new = memref.generic_atomic_rmw %count[] : memref<i32> { ^bb0(%x: i32):
        %y = arith.addi %x, %one : i32 memref.atomic_yield %y : i32 }""",
    ],
)
def test_a_scalars_atomic_update_counts_the_programs(work, update):
    body = f"%one = arith.constant 1 : i32\n{update}\n"
    source = kernel("%count: memref<i32>", body + show("old", "i32"), "mix")
    done = launch(work, source, numpy.array(5, "int32"), "--grid=3")
    assert printed(done, "old").tolist() == [5, 6, 7]


@pytest.mark.parametrize("op", ["divsi", "remui", "ceildivsi"])
def test_a_scalars_division_by_zero_has_its_line(work, op):
    body = f"""%q = arith.{op} %size_x, %id_x : i32 loc("k.py":7:3)
    {load("a", "in", M)} {show("a", T)} {show("q", "i32")}"""
    done = launch(work, kernel(f"%in: memref<{M}>", body), A, succeeds=False)
    assert "k.py:7: k, program 0: an integer division by zero" in done.stderr
    assert [each["kind"] for each in done.records] == ["tensor", "error"]


def test_a_failed_assert_that_the_filters_hide_is_named(work):
    body = f"""{show("id_x", "i32")} hfusion.assert "needs an id" %id_x : i32 loc("k.py":3:1)"""
    done = launch(work, kernel("", body), "--prefix=id_x", succeeds=False)
    assert "1 failed assert; the first is at k.py:3: needs an id" in done.stderr
