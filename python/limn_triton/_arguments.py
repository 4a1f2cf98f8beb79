"""Turns a launch's arguments into the row of numbers that src/launch/triton_module.cpp reads."""
from __future__ import annotations

import array
import operator
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy

from limn._errors import usage_error
from limn_triton import _memory

_ALL_BITS = (1 << 64) - 1


class Argument(NamedTuple):
    name: str
    type: str  # As in Triton's signatures: `i32`, `fp32` or `*fp16`.
    value: Any


class ArrayAsTensor(numpy.ndarray):  # type: ignore[type-arg]
    """It has what Triton and its autotuner call on a tensor."""

    def data_ptr(self) -> int:
        return self.ctypes.data

    def zero_(self) -> None:
        self[...] = 0

    def clone(self) -> ArrayAsTensor:
        return self.copy()


def as_tensor(value: Any) -> Any:
    """Returns what Triton can take in the place of one of NumPy's arrays or numbers."""
    if type(value) is tuple:
        return tuple(map(as_tensor, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(as_tensor, value))
    if isinstance(value, numpy.generic):
        return value.item()
    if not isinstance(value, numpy.ndarray) or hasattr(value, "data_ptr"):
        return value
    if not value.dtype.isnative or value.dtype.kind in "cOSUMm" or value.dtype.names:
        raise usage_error(f"a kernel cannot take an array of the type {value.dtype}")
    return value.view(ArrayAsTensor)


def _parts_of_descriptor(name: str, descriptor: Any) -> Iterator[Argument]:
    """Triton's pass gives a descriptor these parameters, and its front end adds the last two."""
    shape = [Argument(name, "i64", each) for each in descriptor.shape]
    strides = [Argument(name, "i64", each) for each in descriptor.strides]
    yield from (Argument(name, "*", descriptor.base), *shape, *strides)
    if hasattr(descriptor, "padding"):
        yield Argument(name, "i1", descriptor.padding == "nan")
    yield from (*shape, *strides)


def _parts_of(name: str, kind: Any, value: Any) -> Iterator[Argument]:
    if isinstance(kind, tuple):
        for index, (own_kind, part) in enumerate(zip(kind, value)):
            yield from _parts_of(f"{name}[{index}]", own_kind, part)
    elif kind.startswith("tensordesc"):
        yield from _parts_of_descriptor(name, value)
    elif kind != "constexpr":
        yield Argument(name, kind, value)


def flatten(signature: Mapping[Any, Any], values: Sequence[object]) -> Iterator[Argument]:
    """Gives one argument for each parameter that the kernel's IR has."""
    if len(values) != len(signature):
        raise usage_error(f"the kernel takes {len(signature)} arguments, and has {len(values)}")
    for (name, kind), value in zip(signature.items(), values):
        yield from _parts_of(name if isinstance(name, str) else f"argument {name}", kind, value)


def encode(
    grid: Sequence[int], arguments: Sequence[Argument], follows_addresses: bool
) -> array.array[int]:
    words = [operator.index(each) for each in grid]
    for name, kind, value in arguments:
        if kind.startswith("*"):
            words += _memory.extent_of(name, value).words()
        elif kind.startswith(("f", "bf")):
            words += struct.unpack("Q", struct.pack("d", value))
        else:
            words.append(operator.index(value))
    if follows_addresses:
        for each in _memory.allocations([value for _, _, value in arguments]):
            words += each.words()
    return array.array("Q", [each & _ALL_BITS for each in words])
