"""A mixed kernel computes the same after the split as before it."""
import numpy
import pytest

from launches import kernel, launch, load, printed, show, store

pytestmark = pytest.mark.release_only

M = "2x2xf32"
T = f"tensor<{M}>"
A = numpy.array([[1, 2], [-1, 1]], "float32")
PARAMETERS = f"%in: memref<{M}>, %out: memref<{M}>"
START = f"""%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c3 = arith.constant 3 : index
%zeros = arith.constant dense<0.0> : {T}
{load("a", "in", M)}"""
SET = "hivm.hir.sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_S>] flag = 0\n"
WAIT = "hivm.hir.sync_block_wait[<VECTOR>, <PIPE_FIX>, <PIPE_S>] flag = 0\n"
READ_BACK = f"{load('back', 'in', M)} %r = arith.negf %back : {T}"


def product(name, a, b, c="zeros"):
    return f"%{name} = linalg.matmul ins(%{a}, %{b} : {T}, {T}) outs(%{c} : {T}) -> {T}\n"


def repeat(step, value, times=3):
    return value if times == 0 else repeat(step, step(value), times - 1)


KERNELS = {
    "a loop goes back and forth": (
        f"""%r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> {T} {{
        {product("p", "x", "a")} %y = arith.addf %p, %x : {T}
        scf.yield %y : {T} }}""",
        repeat(lambda x: x @ A + x, A),
    ),
    "an accumulator is rescaled": (
        f"""%r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> {T} {{
        %y = arith.mulf %x, %a : {T}
        {product("p", "a", "a", "y")} scf.yield %p : {T} }}""",
        repeat(lambda x: x * A + A @ A, A),
    ),
    "the cores take turns at global memory": (
        f"""scf.for %i = %c0 to %c3 step %c1 {{
        {load("x", "in", M)} {product("p", "x", "x")} %y = arith.subf %p, %a : {T}
        {store("y", "in", M)} }}
        {load("r", "in", M)}""",
        repeat(lambda x: x @ x - A, A),
    ),
    "a product decides how long a loop runs": (
        f"""%limit = arith.constant -10.0 : f32
        %r = scf.while (%x = %a) : ({T}) -> {T} {{
          %corner = tensor.extract %x[%c0, %c0] : {T}
          %goes_on = arith.cmpf ogt, %corner, %limit : f32
          scf.condition(%goes_on) %x : {T}
        }} do {{ ^bb0(%x: {T}): {product("p", "x", "a")} scf.yield %p : {T} }}""",
        next(x for x in (numpy.linalg.matrix_power(A, n) for n in range(1, 30)) if x[0, 0] <= -10),
    ),
    "the kernel's own flags order only the first of two writes": (
        f"""{product("p", "a", "a")} {store("p", "out", M)}
        {SET} {WAIT}
        {load("x", "out", M)} %y = arith.addf %x, %a : {T}
        {store("y", "in", M)} {load("z", "in", M)} {product("r", "z", "a")}""",
        (A @ A + A) @ A,
    ),
    "the kernel's own flags order a loop in one direction only": (
        f"""%r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %zeros) -> {T} {{
        {load("x", "in", M)} {product("p", "x", "a")} {store("p", "in", M)}
        {SET} {WAIT}
        {load("y", "in", M)} %more = arith.addf %sum, %y : {T}
        scf.yield %more : {T} }}""",
        sum(numpy.linalg.matrix_power(A, n) for n in (2, 3, 4)),
    ),
    "a wait takes an earlier set": (
        f"""{SET} {product("p", "a", "a")} {store("p", "in", M)} {SET} {WAIT} {READ_BACK}""",
        -A @ A,
    ),
    "the flags never run": (
        f"""{product("p", "a", "a")} {store("p", "in", M)}
        scf.for %i = %c0 to %c0 step %c1 {{ {SET} {WAIT} }} {READ_BACK}""",
        -A @ A,
    ),
    "a loop waits from its second turn on": (
        f"""scf.for %i = %c0 to %c3 step %c1 {{
        %is_later = arith.cmpi ne, %i, %c0 : index
        scf.if %is_later {{ {WAIT} }} {SET} }}
        {product("p", "a", "a")} {store("p", "in", M)} {READ_BACK}""",
        -A @ A,
    ),
    "a switch chooses the buffer": (
        f"""%which = arith.index_cast %size_x : i32 to index
        %target = scf.index_switch %which -> memref<{M}>
        case 0 {{ scf.yield %out : memref<{M}> }} case 1 {{ scf.yield %in : memref<{M}> }}
        default {{ scf.yield %out : memref<{M}> }}
        {product("p", "a", "a")} {store("p", "target", M)} {READ_BACK}""",
        -A @ A,
    ),
    "a branch has a value of either core": (
        f"""%is_first = arith.cmpi eq, %id_x, %id_y : i32
        %x = scf.if %is_first -> {T} {{ {product("p", "a", "a")} scf.yield %p : {T} }}
        else {{ %n = arith.negf %a : {T} scf.yield %n : {T} }}
        {product("r", "x", "a")}""",
        A @ A @ A,
    ),
}


@pytest.mark.parametrize("options", [[], ["--no-split"]])
@pytest.mark.parametrize("name", KERNELS)
def test_values(work, name, options):
    body, expected = KERNELS[name]
    source = kernel(PARAMETERS, f"{START}{body}\n{show('r', T)}{store('r', 'out', M)}", "mix")
    done = launch(work, source, A, "zeros:2x2", "--save=1=out.npy", *options)
    assert printed(done, "r").tolist() == [expected.tolist()]
    assert numpy.load(work / "out.npy").tolist() == expected.tolist()


def test_the_three_dimensional_inputs_of_a_product_print(work):
    kind, a = "2x2x2xf16", numpy.arange(8, dtype="float16").reshape(2, 2, 2)
    body = f"""{load("a", "in", kind)} %zeros = arith.constant dense<0.0> : tensor<2x2x2xf32>
    %p = linalg.batch_matmul ins(%a, %a : tensor<{kind}>, tensor<{kind}>)
         outs(%zeros : tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
    {show("a", f"tensor<{kind}>")} {show("p", "tensor<2x2x2xf32>")}"""
    done = launch(work, kernel(f"%in: memref<{kind}>", body, "mix"), a)
    assert [each["values"] for each in done.records] == [a.tolist(), (a @ a).tolist()]
    assert {each["core_type"] for each in done.records} == {"cube"}


def with_flags(set_flag, wait_flag):
    body = f"""{START} %yes = arith.constant true
    %c2 = arith.constant 2 : index
    %p = hivm.hir.mmadL1 ins(%a, %a, %yes, %c2, %c1, %c2 : {T}, {T}, i1, index, index, index)
         outs(%a : {T}) -> {T}
    hivm.hir.fixpipe {{enable_nz2nd}} ins(%p : {T}) outs(%out : memref<{M}>)
    hivm.hir.sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_S>] flag = {set_flag}
    hivm.hir.sync_block_wait[<VECTOR>, <PIPE_FIX>, <PIPE_S>] flag = {wait_flag} loc("k.py":9:1)
    {load("back", "out", M)} {show("back", T)}"""
    return kernel(PARAMETERS, body, "mix")


def test_a_kernels_own_flags_order_its_halves_also_when_limn_opt_has_split_it(work):
    first_column = [(A[:, :1] @ A[:1]).tolist()]
    assert printed(launch(work, with_flags(2, 2), A, "zeros:2x2"), "back").tolist() == first_column
    halves = work.shell("limn-opt k.mlir --convert-hfusion-to-hivm --hivm-split-mix-kernel")
    assert printed(launch(work, halves, A, "zeros:2x2"), "back").tolist() == first_column


def test_a_wait_that_nothing_answers_is_named(work):
    done = launch(work, with_flags(2, 3), A, "zeros:2x2", succeeds=False)
    expected = "k.py:9: k, program 0: the vector core waits for flag 3, which nothing can set now"
    assert expected in done.stderr


@pytest.mark.parametrize(
    "opening, closing",
    [("affine.for %i = 0 to 1 {", "}"), ("scf.execute_region {", "scf.yield }")],
)
def test_a_product_within_another_kind_of_region_is_the_cube_cores(work, opening, closing):
    body = f"{START} {opening} {product('p', 'a', 'a')} {show('p', T)} {closing}"
    [record] = launch(work, kernel(PARAMETERS, body, "mix"), A, "zeros:2x2").records
    assert (record["core_type"], record["values"]) == ("cube", (A @ A).tolist())


def test_a_wait_that_stands_before_its_set_is_left_to_order_the_cores(work):
    body = f"""{START} hivm.hir.sync_block_wait[<VECTOR>, <PIPE_FIX>, <PIPE_S>] flag = 1
    {load("back", "out", M)} %r = arith.negf %back : {T} {show("r", T)}
    {product("p", "a", "a")} {store("p", "out", M)}
    hivm.hir.sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_S>] flag = 1"""
    done = launch(work, kernel(PARAMETERS, body, "mix"), A, "zeros:2x2")
    assert printed(done, "r").tolist() == [(-A @ A).tolist()]


def test_a_value_that_cannot_cross_a_wait_is_refused(work):
    body = f"{START} {WAIT} {product('p', 'a', 'a')} %r = arith.negf %p : {T} {show('r', T)} {SET}"
    done = launch(work, kernel(PARAMETERS, body, "mix"), A, "zeros:2x2", succeeds=False)
    assert "while one waits for a flag that the other sets further on" in done.stderr
