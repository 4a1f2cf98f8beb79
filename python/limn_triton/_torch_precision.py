"""Has PyTorch sum 16-bit floats in 32 bits, as it does on a GPU.

Scripts compare their kernels with these ops. On the CPU the gradient of a norm is summed in 16
bits, and a product is a hundred times as slow as one of 32 bits.
"""
from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch


def _in_32_bits(real: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(real)
    def compute(*arguments: Any, **options: Any) -> Any:
        kinds = {each.dtype for each in arguments if isinstance(each, torch.Tensor)}
        is_narrow = kinds in ({torch.float16}, {torch.bfloat16})
        if not is_narrow or options or torch.is_autocast_enabled("cpu"):
            return real(*arguments, **options)
        wide = [each.float() if isinstance(each, torch.Tensor) else each for each in arguments]
        result = real(*wide)
        return result if result is NotImplemented else result.to(kinds.pop())

    return compute


def install() -> None:
    functions = [(torch, name) for name in "bmm group_norm layer_norm matmul mm".split()]
    for module, name in [*functions, (torch.nn.functional, "linear")]:
        function = _in_32_bits(getattr(module, name))
        setattr(module, name, function)
        torch.jit._builtins._register_builtin(function, f"aten::{name}")
    for name in ("__matmul__", "bmm", "matmul", "mm"):
        setattr(torch.Tensor, name, _in_32_bits(getattr(torch.Tensor, name)))
