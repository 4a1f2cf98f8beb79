"""Triton's language, against NumPy, PyTorch's float formats and published vectors."""
import math

import numpy
import pytest
import torch
import triton
import triton.language as tl
from numpy.testing import assert_allclose, assert_array_equal
from triton.language.extra import libdevice
from triton.tools.tensor_descriptor import TensorDescriptor

import limn


def normal(*shape, dtype="f4"):
    return numpy.random.default_rng(shape).standard_normal(shape).astype(dtype)


@triton.jit
def apply(x, out, F: tl.constexpr, N: tl.constexpr, M: tl.constexpr):
    tl.store(out + tl.arange(0, M), F(tl.load(x + tl.arange(0, N))))


def applied(function, x, dtype=None, size=None):
    out = numpy.zeros(size or x.size, dtype or x.dtype)
    apply[(1,)](x, out, function, x.size, out.size)
    return out


@triton.jit
def unchanged(x):
    return x


@triton.jit
def sort_falling(x):
    return tl.sort(x, descending=True)


@triton.jit
def sum_backwards(x):
    return tl.cumsum(x.reshape(4, 16), 1, reverse=True).ravel()


@triton.jit
def best_of_rows(x):
    return tl.argmax(x.reshape(4, 16).trans(), 0)


@triton.jit
def gather_reversed(x):
    return tl.gather(x, 63 - tl.arange(0, 64), 0)


@triton.jit
def count(x):
    return tl.histogram(x, 8)


@triton.jit
def swap_pairs(x):
    even, odd = x.reshape(32, 2).split()
    return tl.join(odd, even).ravel()


@triton.jit
def divide(x):
    return x // 3 * 100 + x % 3


@triton.jit
def gelu_parts(x):
    return libdevice.tanh(x) + libdevice.erfc(x) + libdevice.pow(tl.abs(x), 0.3) + tl.exp(x)


X = normal(64)
WHOLE = (X * 3).astype("i4")
ERFC = numpy.vectorize(math.erfc)


@pytest.mark.parametrize(
    "function, x, expected",
    [
        (sort_falling, X, numpy.sort(X)[::-1]),
        (sum_backwards, WHOLE, WHOLE.reshape(4, 16)[:, ::-1].cumsum(1)[:, ::-1].ravel()),
        (best_of_rows, X, X.reshape(4, 16).argmax(1)),
        (gather_reversed, X, X[::-1]),
        (count, abs(WHOLE), numpy.bincount(abs(WHOLE), minlength=8)[:8]),
        (swap_pairs, X, X.reshape(32, 2)[:, ::-1].ravel()),
        (divide, WHOLE, numpy.trunc(WHOLE / 3) * 100 + numpy.fmod(WHOLE, 3)),
        (gelu_parts, X, numpy.tanh(X) + ERFC(X) + abs(X) ** 0.3 + numpy.exp(X)),
    ],
)
def test_an_op_on_a_block(function, x, expected):
    assert_allclose(applied(function, x, expected.dtype, expected.size), expected, rtol=2e-6)


@pytest.mark.parametrize(
    "dtype",
    "float16 bfloat16 float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz".split(),
)
def test_narrow_floats_round_as_pytorchs_do(dtype):
    """The numbers are each of the type's own, each tie between two, and those beside the ties."""
    dtype = getattr(torch, dtype)
    bits = torch.arange(256**dtype.itemsize).to(
        torch.int16 if dtype.itemsize == 2 else torch.int8
    )
    own = bits.view(dtype).double().nan_to_num(0, 0, 0).sort().values
    ties = ((own + own.roll(1)) / 2).float()
    x = torch.cat([own.float(), ties, ties.nextafter(2 * ties), ties.nextafter(0 * ties)])
    narrow, wide = torch.zeros(len(x), dtype=dtype), torch.zeros_like(x)
    apply[(1,)](x, narrow, unchanged, len(x), len(x))
    apply[(1,)](narrow, wide, unchanged, len(x), len(x))
    assert torch.equal(narrow.view(bits.dtype), x.to(dtype).view(bits.dtype))
    assert torch.equal(wide, x.to(dtype).float())


@triton.jit
def compose(a1, b1, a2, b2):
    return a1 * a2, b1 * a2 + b2


@triton.jit
def larger_in_size(left, right):
    if tl.abs(left) > tl.abs(right):
        return left
    return right


def test_scans_and_reductions_take_combiners_with_pairs_and_branches():
    @triton.jit
    def kernel(a, b, out):
        i = tl.arange(0, 64)
        _, h = tl.associative_scan((tl.load(a + i), tl.load(b + i)), 0, compose)
        tl.store(out + i, h)
        tl.store(out + 64, tl.reduce(tl.load(b + i), 0, larger_in_size))

    out, expected = numpy.zeros(65, "f4"), X.copy()
    kernel[(1,)](X / 2, X, out)
    for index in range(1, 64):
        expected[index] += X[index] / 2 * expected[index - 1]
    assert_allclose(out, [*expected, max(X, key=abs)], atol=1e-5)


@pytest.mark.parametrize("dtype", ["f2", "f4", "i1"])
def test_a_product_by_block_pointers_pads_its_edges(dtype):
    @triton.jit
    def kernel(a, b, c, M, N, K, T: tl.constexpr):
        m, n = tl.program_id(0) * 32, tl.program_id(1) * 32
        left = tl.make_block_ptr(a, (M, K), (K, 1), (m, 0), (32, 32), (1, 0))
        right = tl.make_block_ptr(b, (K, N), (1, K), (0, n), (32, 32), (0, 1))
        total = tl.zeros((32, 32), T)
        for _ in range(0, K, 32):
            x = tl.load(left, boundary_check=(0, 1), padding_option="zero")
            total += tl.dot(x, tl.load(right, boundary_check=(0, 1), padding_option="zero"))
            left, right = left.advance((0, 32)), right.advance((32, 0))
        out = tl.make_block_ptr(c, (M, N), (N, 1), (m, n), (32, 32), (1, 0))
        tl.store(out, total.to(tl.float32), boundary_check=(0, 1))

    a, b = (normal(50, 70) * 4).astype(dtype), (normal(40, 70) * 4).astype(dtype).T
    c = numpy.zeros((50, 40), "f4")
    kernel[(2, 2)](a, b, c, 50, 40, 70, tl.int32 if dtype == "i1" else tl.float32)
    assert_allclose(c, a.astype("f8") @ b.astype("f8"), atol=1e-3)


def test_a_scaled_product_unpacks_4_bit_floats():
    @triton.jit
    def kernel(a, scales, b, c):
        rows, columns = tl.arange(0, 32)[:, None], tl.arange(0, 32)[None, :]
        left = tl.load(a + rows * 32 + columns)
        scale = tl.load(scales + rows * 2 + tl.arange(0, 2)[None, :])
        right = tl.load(b + tl.arange(0, 64)[:, None] * 32 + columns)
        tl.store(c + rows * 32 + columns, tl.dot_scaled(left, scale, "e2m1", right, None, "fp16"))

    random = numpy.random.default_rng(1)
    a, scales = random.integers(0, 256, (32, 32), "u1"), random.integers(125, 130, (32, 2), "u1")
    b, c = random.integers(-4, 4, (64, 32)).astype("f2"), numpy.zeros((32, 32), "f4")
    kernel[(1,)](a, scales, b, c)
    sizes = numpy.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    left = numpy.r_[sizes, -sizes][numpy.stack([a & 15, a >> 4], -1).reshape(32, 64)]
    assert_array_equal(c, left * numpy.repeat(2.0 ** (scales - 127.0), 32, 1) @ b)


def test_descriptors_from_the_host_and_from_the_kernel():
    @triton.jit
    def kernel(source, out, M, N):
        target = tl.make_tensor_descriptor(out, (M, N), (N, 1), (16, 16))
        corner = [tl.program_id(0) * 16, tl.program_id(1) * 16]
        target.store(corner, source.load(corner) * 2)

    x, out = torch.randn(20, 24), torch.zeros(20, 24)
    kernel[(2, 2)](TensorDescriptor.from_tensor(x, [16, 16]), out, 20, 24)
    assert torch.equal(out, 2 * x)


def test_philox_gives_random123s_known_answer():
    @triton.jit
    def kernel(out):
        words = tl.randint4x(0, tl.zeros((1,), tl.int32))
        for index in tl.static_range(4):
            tl.store(out + index + tl.arange(0, 1), words[index])

    out = numpy.zeros(4, "u4")
    kernel[(1,)](out)
    assert out.tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]


def test_programs_wait_for_later_ones():
    @triton.jit
    def kernel(turn, order):
        own = tl.num_programs(0) - 1 - tl.program_id(0)
        while tl.atomic_add(turn, 0) != own:
            pass
        tl.store(order + own + 1, tl.load(order + own) + 1)
        tl.atomic_add(turn, 1)

    order = numpy.zeros(101, "i4")
    kernel[(100,)](numpy.zeros(1, "i4"), order)
    assert order.tolist() == list(range(101))


def test_atomics_on_floats_and_an_early_return():
    @triton.jit
    def kernel(x, out, n):
        if tl.program_id(0) >= n:
            return
        value = tl.load(x + tl.program_id(0))
        tl.atomic_add(out, value)
        tl.atomic_max(out + 1, value)
        tl.atomic_min(out + 2, value)

    out = numpy.zeros(3, "f4")
    kernel[(100,)](X, out, 64)
    assert_allclose(out, [X.sum(), X.max(), X.min()], atol=1e-5)


@pytest.mark.parametrize("make", [numpy.array, torch.tensor])
def test_pointers_are_loaded_from_memory(make):
    @triton.jit
    def kernel(addresses):
        row = tl.load(addresses + tl.program_id(0)).to(tl.pointer_type(tl.int64)) + tl.arange(0, 2)
        tl.store(row, tl.load(row) + 10)

    rows = [make([1, 2]), make([3, 4]), make([5])]
    addresses = make([x.data_ptr() if make is torch.tensor else x.ctypes.data for x in rows])
    kernel[(2,)](addresses)
    assert [each.tolist() for each in rows] == [[11, 12], [13, 14], [5]]
    with pytest.raises(
        limn.KernelError, match=r"program 2, lane \[1\]: reads byte 8 of an allocation"
    ):
        kernel[(3,)](addresses)


def test_tuples_numpys_numbers_and_any_object_with_an_address_are_arguments():
    class Wrapped:
        def __init__(self, array):
            self.array, self.dtype = array, array.dtype

        def data_ptr(self):
            return self.array.ctypes.data

    @triton.jit
    def kernel(pair, nothing, factor, out):
        tl.store(out, tl.load(pair[0] - 1) * pair[1] * factor)

    out = numpy.zeros(1, "f4")
    kernel[(1,)]((X[::-1], 3), None, numpy.float32(0.5), Wrapped(out))
    assert out[0] == X[-2] * 3 * 0.5


def test_autotuning_launches_once_with_the_first_configuration_that_compiles():
    @triton.autotune([triton.Config({"B": size}) for size in (2, 8, 16)], key=[])
    @triton.jit
    def kernel(out, B: tl.constexpr):
        tl.static_assert(B > 4)
        tl.atomic_add(out, B)

    out = numpy.zeros(1, "i4")
    kernel[(1,)](out)
    assert out[0] == 8 and kernel.best_config.kwargs == {"B": 8}
