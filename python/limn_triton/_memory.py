"""Finds the bytes that a kernel may reach through a tensor, an array or an address."""
from __future__ import annotations

import gc
import sys
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from limn._errors import usage_error

# A kernel can have the address of one of PyTorch's storages only if someone has asked for it.
exposed_storages: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


class Extent(NamedTuple):
    start: int
    allocation: range
    element_size: int
    shape: Sequence[int]
    strides: Sequence[int]  # In bytes.
    is_read_only: bool = False
    may_have_poison: bool = False

    def words(self) -> list[int]:
        words = [self.start, self.allocation.start, self.allocation.stop, self.element_size]
        words += [self.is_read_only, self.may_have_poison, len(self.shape)]
        return words + [number for axis in zip(self.shape, self.strides) for number in axis]

    def bytes_from(self, start: int) -> Extent:
        """Returns the rest of its allocation."""
        size = self.allocation.stop - start
        return self._replace(start=start, element_size=1, shape=[size], strides=[1])


def _bytes_of(array: NDArray[Any]) -> range:
    spans = [(length - 1) * stride for length, stride in zip(array.shape, array.strides)]
    lowest = array.ctypes.data + sum(each for each in spans if each < 0)
    highest = array.ctypes.data + sum(each for each in spans if each > 0)
    return range(lowest, highest + array.itemsize if array.size else lowest)


def _extent_of_array(array: NDArray[Any]) -> Extent:
    owner = array
    while isinstance(owner.base, numpy.ndarray):
        owner = owner.base
    start = array.ctypes.data
    is_read_only = not array.flags.writeable
    return Extent(start, _bytes_of(owner), array.itemsize, array.shape, array.strides, is_read_only)


def _extent_of_storage(storage: Any) -> Extent:
    start, size = storage.data_ptr(), storage.nbytes()
    has_poison = hasattr(storage, "limn_has_poison")
    return Extent(start, range(start, start + size), 1, [size], [1], may_have_poison=has_poison)


def _extent_of_tensor(name: str, tensor: Any) -> Extent:
    storage = tensor.untyped_storage()
    if storage.device.type != "cpu":
        raise usage_error(f"{name} is on the device {storage.device}, which Limn cannot reach")
    size = tensor.element_size()
    strides = [each * size for each in tensor.stride()]
    return _extent_of_storage(storage)._replace(
        start=tensor.data_ptr(), element_size=size, shape=tensor.shape, strides=strides
    )


def _known_extent(name: str, value: Any) -> Extent | None:
    if isinstance(value, numpy.ndarray):
        return _extent_of_array(value)
    torch = sys.modules.get("torch")
    return _extent_of_tensor(name, value) if torch and isinstance(value, torch.Tensor) else None


def extent_of(name: str, value: Any) -> Extent:
    """Any object with `data_ptr` is a tensor to Triton. Most wrap a real one."""
    if extent := _known_extent(name, value):
        return extent
    start = value.data_ptr() if hasattr(value, "data_ptr") else int(value or 0)
    for member in getattr(value, "__dict__", {}).values():
        if (extent := _known_extent(name, member)) and extent.start == start:
            return extent
    for extent in allocations([numpy.empty(0)]):
        if start in extent.allocation:
            return extent.bytes_from(start)
    return Extent(start, range(start, start), 1, [0], [1])


def _living_arrays() -> Iterator[NDArray[Any]]:
    """The collector lists no array, and no dict or tuple that has only such things."""
    found = gc.get_referents(*gc.get_objects())
    frame: Any = sys._getframe(1)
    while frame is not None:
        found += frame.f_locals.values()
        frame = frame.f_back
    while found:
        yield from (each for each in found if issubclass(type(each), numpy.ndarray))
        unlisted = (each for each in found if type(each) in (dict, tuple))
        found = gc.get_referents(*(each for each in unlisted if not gc.is_tracked(each)))


def allocations(arguments: Sequence[object]) -> list[Extent]:
    """Returns the allocations that an address may lead to. No two overlap."""
    found = [_extent_of_storage(each) for each in list(exposed_storages.values())]
    is_numpy_used = any(isinstance(each, numpy.ndarray) for each in arguments)
    if is_numpy_used or "torch" not in sys.modules:
        found += map(_extent_of_array, _living_arrays())
    found.sort(key=lambda each: (each.allocation.start, -each.allocation.stop, each.is_read_only))
    apart: list[Extent] = []
    for each in found:
        if each.allocation and (not apart or each.allocation.start >= apart[-1].allocation.stop):
            apart.append(each.bytes_from(each.allocation.start))
    return apart
