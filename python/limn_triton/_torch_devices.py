"""Lets a script put its tensors on "cuda". They are in the host's memory all the same.

The script is told that they are on the GPU, and PyTorch's own code that they are not, so that it
takes its paths for the CPU. A `TorchFunctionMode` would be neater than replacing functions, but it
is off in other threads, and within `backward`.
"""
from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import torch
import torch.utils._device

from limn_triton import _engine, _gpu, _memory

Function = Callable[..., Any]

_FACTORIES = """
    arange as_tensor asarray bartlett_window blackman_window empty empty_like empty_permuted
    empty_strided eye full full_like hamming_window hann_window kaiser_window linspace logspace
    normal ones ones_like rand rand_like randint randint_like randn randn_like randperm range
    scalar_tensor sparse_coo_tensor tensor tril_indices triu_indices zeros zeros_like from_numpy
""".split()

# A script prepares data on the host with these. Their results have the mark that all operands have.
_COMMON_OPS = """
    __add__ __mul__ __neg__ __pow__ __radd__ __rmul__ __rsub__ __sub__ __truediv__ abs add bfloat16
    clamp clone contiguous cumsum div double exp float half int long mul repeat reshape sub
""".split()
_METHODS = "new_empty new_empty_strided new_full new_ones new_tensor new_zeros".split()

# These are the patterns of `poison_for`, in src/launch/engine/marks.h.
_POISONS = {
    torch.float16: (torch.int16, 0x7FE5),
    torch.bfloat16: (torch.int16, 0x7FE5),
    torch.float32: (torch.int32, 0x7FE57FE5),
    torch.int32: (torch.int32, 0x7FE57FE5),
    torch.float64: (torch.int64, 0x7FFD7FE57FE57FE5),
    torch.int64: (torch.int64, 0x7FFD7FE57FE57FE5),
}

# Filling more than this could take memory that the script would never have touched.
_MOST_POISONED_BYTES = 1 << 30

CPU = torch.device("cpu")
_GPU = torch.device("cuda", 0)
_real = torch._C.TensorBase

# A tensor without a mark counts as the GPU's once the script has used that.
_has_used_gpu = False


def is_called_by_torch() -> bool:
    """It asks about the caller of its caller."""
    return str(sys._getframe(2).f_globals.get("__name__")).partition(".")[0] == "torch"


def _is_asked_by_script() -> bool:
    """A module moves its parameters on the script's behalf."""
    name = str(sys._getframe(2).f_globals.get("__name__"))
    return name == "torch.nn.modules.module" or name.partition(".")[0] != "torch"


def is_gpu(device: object) -> bool:
    if isinstance(device, torch.device):
        return bool(device.type == "cuda")
    return type(device) is int or (isinstance(device, str) and device.startswith("cuda"))


def _is_gpu_the_default() -> bool:
    modes = torch.overrides._get_current_function_mode_stack()
    choices = [each.limn_is_for_gpu for each in modes if hasattr(each, "limn_is_for_gpu")]
    return bool(choices and choices[-1])


def _storage_of(tensor: Any) -> Any:
    is_plain = isinstance(tensor, _real) and _real.is_cpu.__get__(tensor)
    return tensor.untyped_storage() if is_plain and torch._C._has_storage(tensor) else None


def _mark_of(tensor: Any) -> bool | None:
    """Returns whether the script has put it on the GPU, if that is known."""
    return getattr(_storage_of(tensor), "limn_is_on_gpu", None)


def _marked(tensor: Any, is_on_gpu: bool | None) -> Any:
    global _has_used_gpu
    _has_used_gpu = _has_used_gpu or bool(is_on_gpu)
    if is_on_gpu is not None and (storage := _storage_of(tensor)) is not None:
        storage.limn_is_on_gpu = is_on_gpu
    return tensor


def _seems_on_gpu(tensor: Any) -> bool:
    mark = _mark_of(tensor)
    if mark is None:
        return _has_used_gpu and isinstance(tensor, _real) and _real.is_cpu.__get__(tensor)
    return mark


def _moved(source: Any, result: Any, to_gpu: bool) -> Any:
    """A move between devices makes a copy, on which scripts rely."""
    if _seems_on_gpu(source) != to_gpu and _storage_of(source) is _storage_of(result):
        result = result.clone()
    return _marked(result, to_gpu)


def _poison(tensor: Any) -> None:
    storage = _storage_of(tensor)
    if storage is None or tensor.dtype not in _POISONS or storage.nbytes() > _MOST_POISONED_BYTES:
        return
    if _engine.checks_for_uninitialised():
        kind, bits = _POISONS[tensor.dtype]
        torch._C._VariableFunctions.empty(0, dtype=kind, device=CPU).set_(storage).fill_(bits)
        storage.limn_has_poison = True


def _factory(real: Function, name: str) -> Function:
    @functools.wraps(real)
    def make(*arguments: Any, **options: Any) -> Any:
        first = options.get("out", arguments[0] if arguments else options.get("input"))
        source = first if isinstance(first, _real) else None
        device = options.get("device")
        if is_gpu(device):
            options["device"] = CPU
        if options.get("pin_memory"):
            options["pin_memory"] = False
        result = real(*arguments, **options)
        if "empty" in name and "out" not in options and not is_called_by_torch():
            _poison(result)
        if device is None and source is not None:
            return _marked(result, _mark_of(source))
        if device is None:
            return _marked(result, _is_gpu_the_default() and name != "from_numpy")
        if name in ("as_tensor", "asarray") and source is None and is_gpu(device):
            result = result.clone()  # It may have an array's memory.
        if is_gpu(device) or not is_called_by_torch():
            return _moved(source, result, is_gpu(device))
        return result

    make.__qualname__ = name  # Pickle finds it by this.
    return make


def _keeping_mark(real: Function) -> Function:
    @functools.wraps(real)
    def compute(*arguments: Any, **options: Any) -> Any:
        marks = {_mark_of(each) for each in arguments if isinstance(each, _real)}
        return _marked(real(*arguments, **options), marks.pop() if len(marks) == 1 else None)

    return compute


def _to(self: Any, *arguments: Any, **options: Any) -> Any:
    device = options.get("device", arguments[0] if arguments else None)
    if isinstance(device, _real):
        return _moved(self, _real.to(self, *arguments, **options), _seems_on_gpu(device))
    if not is_gpu(device):
        result = _real.to(self, *arguments, **options)
        is_move = isinstance(device, (str, torch.device)) and _is_asked_by_script()
        return _moved(self, result, False) if is_move else _marked(result, _mark_of(self))
    if "device" in options:
        options["device"] = CPU
    else:
        arguments = (CPU, *arguments[1:])
    return _moved(self, _real.to(self, *arguments, **options), True)


def _cuda(self: Any, device: object = None, non_blocking: bool = False, **options: Any) -> Any:
    return _to(self, _GPU, **options)


def _cpu(self: Any, **options: Any) -> Any:
    result = _real.cpu(self, **options)
    return _moved(self, result, False) if _is_asked_by_script() else result


def _data_ptr(self: Any) -> int:
    if (storage := _storage_of(self)) is not None:
        storage.data_ptr()
    return int(_real.data_ptr(self))


def _data_ptr_of_storage(self: Any) -> int:
    if self.device.type == "cpu":
        _memory.exposed_storages[id(self)] = self
    return int(torch._C.StorageBase.data_ptr(self))


def _tensor_question(real: Function, answer_on_gpu: object) -> Function:
    def ask(self: Any) -> Any:
        return answer_on_gpu if not is_called_by_torch() and _seems_on_gpu(self) else real(self)

    return ask


def _adapt_tensors() -> None:
    for name in _FACTORIES:
        factory = _factory(getattr(torch, name), name)
        setattr(torch, name, factory)
        torch.jit._builtins._register_builtin(factory, f"aten::{name}")
    members: dict[str, Any] = {name: _factory(getattr(_real, name), name) for name in _METHODS}
    members.update({name: _keeping_mark(getattr(torch.Tensor, name)) for name in _COMMON_OPS})
    members.update(type_as=_to, to=_to, cuda=_cuda, cpu=_cpu, data_ptr=_data_ptr)
    members.update(pin_memory=lambda self, *rest: self, record_stream=_gpu.do_nothing)
    members["get_device"] = _tensor_question(_real.get_device, 0)
    for name, answer in (("device", _GPU), ("is_cuda", True), ("is_cpu", False)):
        members[name] = property(_tensor_question(getattr(_real, name).__get__, answer))
    for name, member in members.items():
        setattr(torch.Tensor, name, member)
    torch.UntypedStorage.data_ptr = _data_ptr_of_storage


def _adapt_default_device() -> None:
    """`set_default_device` and `with torch.device(...)` both enter a `DeviceContext`."""
    context = torch.utils._device.DeviceContext
    real_start = context.__init__

    def start(self: Any, device: Any) -> None:
        self.limn_is_for_gpu = is_gpu(device)
        real_start(self, CPU if self.limn_is_for_gpu else device)

    context.__init__ = start
    # The context knows the factories by identity, and is given the real ones.
    torch.utils._device._device_constructors()


def install() -> None:
    _adapt_default_device()
    _adapt_tensors()
