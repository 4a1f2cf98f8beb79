"""Usage: triton_cases.py CALLS. Times common kernels, checks their results, and writes JSON."""
import json
import sys
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
import triton
import triton.language as tl


@triton.jit
def vector_sum(
    left: tl.tensor, right: tl.tensor, out: tl.tensor, size: tl.tensor, BLOCK: tl.constexpr
) -> None:
    at = BLOCK * tl.program_id(0) + tl.arange(0, BLOCK)
    is_on = at < size
    tl.store(out + at, tl.load(left + at, is_on) + tl.load(right + at, is_on), is_on)


@triton.jit
def softmax(rows: tl.tensor, out: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    column = tl.arange(0, BLOCK)
    start = width * tl.program_id(0)
    row = tl.load(rows + start + column, column < width, float("-inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + start + column, powers / tl.sum(powers), column < width)


@triton.jit
def norm(
    rows: tl.tensor,
    gain: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    width: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    column = tl.arange(0, BLOCK)
    start = width * tl.program_id(0)
    is_on = column < width
    row = tl.load(rows + start + column, is_on, 0)
    centred = tl.where(is_on, row - tl.sum(row) / width, 0)
    scaled = centred * tl.rsqrt(tl.sum(centred * centred) / width + 1e-5)
    result = scaled * tl.load(gain + column, is_on) + tl.load(bias + column, is_on)
    tl.store(out + start + column, result, is_on)


@triton.jit
def product(left: tl.tensor, right: tl.tensor, out: tl.tensor, side: tl.tensor) -> None:
    row = (64 * tl.program_id(0) + tl.arange(0, 64))[:, None]
    column = (64 * tl.program_id(1) + tl.arange(0, 64))[None, :]
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, side, 32):
        depth = start + tl.arange(0, 32)
        across, down = depth[None, :], depth[:, None]
        a = tl.load(left + row * side + across, (row < side) & (across < side), 0)
        b = tl.load(right + down * side + column, (down < side) & (column < side), 0)
        total = tl.dot(a, b, total)
    tl.store(out + row * side + column, total, (row < side) & (column < side))


@triton.jit
def attention(
    queries: tl.tensor, keys: tl.tensor, values: tl.tensor, out: tl.tensor, length: tl.tensor
) -> None:
    lane = tl.arange(0, 64)
    head = tl.program_id(1) * length * 64 + lane[None, :]
    own = 64 * tl.program_id(0) + lane
    query = tl.load(queries + head + 64 * own[:, None])
    peak = tl.full((64,), float("-inf"), tl.float32)
    weight = tl.zeros((64,), tl.float32)
    mixed = tl.zeros((64, 64), tl.float32)
    for block in range(tl.program_id(0) + 1):
        other = 64 * block + lane
        scores = tl.dot(query, tl.load(keys + head + 64 * other[:, None]).trans()) / 8
        scores = tl.where(other[None, :] <= own[:, None], scores, float("-inf"))
        higher = tl.maximum(peak, tl.max(scores, 1))
        powers, decay = tl.exp(scores - higher[:, None]), tl.exp(peak - higher)
        weight, peak = weight * decay + tl.sum(powers, 1), higher
        value = tl.load(values + head + 64 * other[:, None])
        mixed = tl.dot(powers.to(tl.float16), value, mixed * decay[:, None])
    tl.store(out + head + 64 * own[:, None], mixed / weight[:, None])


@triton.jit
def then(
    gain: tl.tensor, bias: tl.tensor, next_gain: tl.tensor, next_bias: tl.tensor
) -> tuple[tl.tensor, tl.tensor]:
    return gain * next_gain, bias * next_gain + next_bias


@triton.jit
def recurrence(gains: tl.tensor, biases: tl.tensor, out: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = BLOCK * tl.program_id(0) + tl.arange(0, BLOCK)
    tl.store(out + at, tl.associative_scan((tl.load(gains + at), tl.load(biases + at)), 0, then)[1])


class Case(NamedTuple):
    name: str
    launch: Any
    inputs: list[Any]
    numbers: list[int]  # They follow the output.
    expected: Any


def cases() -> Iterator[Case]:
    functional = torch.nn.functional
    x, y = torch.randn(2, 1 << 24)
    yield Case("Sum of 16M", vector_sum[(1 << 14,)], [x, y], [1 << 24, 1024], x + y)
    x, (gain, bias) = torch.randn(4096, 1000), torch.randn(2, 1000)
    yield Case("Softmax, 4096×1000", softmax[(4096,)], [x], [1000, 1024], x.softmax(1))
    expected = functional.layer_norm(x, (1000,), gain, bias)
    yield Case("Layer norm, 4096×1000", norm[(4096,)], [x, gain, bias], [1000, 1024], expected)
    for name, dtype in (("f32", torch.float32), ("f16", torch.float16)):
        x, y = torch.randn(2, 1024, 1024, dtype=dtype)
        expected = x.float() @ y.float()
        yield Case(f"Product, 1024³, {name}", product[(16, 16)], [x, y], [1024], expected)
    heads = torch.randn(3, 8, 1024, 64, dtype=torch.float16)
    expected = functional.scaled_dot_product_attention(*heads.float(), is_causal=True).half()
    yield Case("Attention, 8×1024×64", attention[(16, 8)], list(heads), [1024], expected)
    x, y = torch.randn(2, 64, 1024) / 2
    expected = y.clone()
    for index in range(1, 1024):
        expected[:, index] += x[:, index] * expected[:, index - 1]
    yield Case("Scan, 64×1024", recurrence[(64,)], [x, y], [1024], expected)


def main() -> None:
    torch.manual_seed(0)
    times: dict[str, list[int]] = {}
    for case in cases():
        out = torch.zeros_like(case.expected)
        for _ in range(int(sys.argv[1])):
            start = time.perf_counter_ns()
            case.launch(*case.inputs, out, *case.numbers)
            times.setdefault(case.name, []).append(time.perf_counter_ns() - start)
        tolerance = 3e-3 if out.dtype == torch.float16 else 1e-3
        torch.testing.assert_close(out, case.expected, atol=tolerance, rtol=tolerance)
    print(json.dumps(times))


if __name__ == "__main__":
    main()
