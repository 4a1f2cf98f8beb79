import torch
import triton
import triton.language as tl


@triton.jit
def row_sums(x, out, columns, BLOCK: tl.constexpr):
    row, i = tl.program_id(0), tl.arange(0, BLOCK)
    values = tl.load(x + row * columns + i, mask=i <= columns, other=0)
    tl.store(out + row, tl.sum(values))


x = torch.rand(8, 100, device="cuda")
row_sums[(8,)](x, torch.empty(8, device="cuda"), 100, BLOCK=128)
