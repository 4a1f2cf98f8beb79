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

from limn_triton import _engine, _gpu, _memory, _torch_precision

Function = Callable[..., Any]

_FACTORIES = """
    arange as_tensor asarray bartlett_window blackman_window empty empty_like empty_permuted
    empty_strided eye full full_like hamming_window hann_window kaiser_window linspace logspace
    normal ones ones_like rand rand_like randint randint_like randn randn_like randperm range
    scalar_tensor tensor tril_indices triu_indices zeros zeros_like from_numpy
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

_CPU = torch.device("cpu")
_GPU = torch.device("cuda", 0)
_real = torch._C.TensorBase

# A tensor that an op has computed has no mark. It counts as the GPU's once a script has used that.
_has_used_gpu = False


def _is_called_by_torch() -> bool:
    """It asks about the caller of its caller."""
    return str(sys._getframe(2).f_globals.get("__name__")).partition(".")[0] == "torch"


def _is_gpu(device: object) -> bool:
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
    return mark if mark is not None else _has_used_gpu and _real.is_cpu.__get__(tensor)


def _moved(source: Any, result: Any, to_gpu: bool) -> Any:
    """A move between devices makes a copy, on which scripts rely."""
    is_there = _mark_of(source) == to_gpu or not (to_gpu or _has_used_gpu)
    if not is_there and _storage_of(source) is _storage_of(result):
        result = result.clone()
    return _marked(result, to_gpu)


def _poison(tensor: Any) -> None:
    storage = _storage_of(tensor)
    if storage is None or tensor.dtype not in _POISONS or storage.nbytes() > _MOST_POISONED_BYTES:
        return
    if _engine.checks_for_uninitialised():
        kind, bits = _POISONS[tensor.dtype]
        torch._C._VariableFunctions.empty(0, dtype=kind, device=_CPU).set_(storage).fill_(bits)
        storage.limn_has_poison = True


def _factory(real: Function, name: str) -> Function:
    @functools.wraps(real)
    def make(*arguments: Any, **options: Any) -> Any:
        source = arguments[0] if arguments and isinstance(arguments[0], _real) else None
        device = options.get("device")
        if _is_gpu(device):
            options["device"] = _CPU
        if options.get("pin_memory"):
            options["pin_memory"] = False
        result = real(*arguments, **options)
        if "empty" in name and "out" not in options and not _is_called_by_torch():
            _poison(result)
        if device is None and source is not None:
            return _marked(result, _mark_of(source))
        if device is None:
            return _marked(result, _is_gpu_the_default() and name != "from_numpy")
        if name in ("as_tensor", "asarray") and source is None and _is_gpu(device):
            result = result.clone()  # It may have an array's memory.
        if _is_gpu(device) or not _is_called_by_torch():
            return _moved(source, result, _is_gpu(device))
        return result

    return make


def _to(self: Any, *arguments: Any, **options: Any) -> Any:
    device = options.get("device", arguments[0] if arguments else None)
    if isinstance(device, _real):
        return _marked(_real.to(self, *arguments, **options), _mark_of(self))
    if not _is_gpu(device):
        result = _real.to(self, *arguments, **options)
        is_move = isinstance(device, (str, torch.device)) and not _is_called_by_torch()
        return _moved(self, result, False) if is_move else _marked(result, _mark_of(self))
    if "device" in options:
        options["device"] = _CPU
    else:
        arguments = (_CPU, *arguments[1:])
    return _moved(self, _real.to(self, *arguments, **options), True)


def _cuda(self: Any, device: object = None, non_blocking: bool = False, **options: Any) -> Any:
    return _to(self, _GPU, **options)


def _cpu(self: Any, **options: Any) -> Any:
    result = _real.cpu(self, **options)
    return result if _is_called_by_torch() else _moved(self, result, False)


def _data_ptr(self: Any) -> int:
    if (storage := _storage_of(self)) is not None:
        _memory.exposed_storages[id(storage)] = storage
    return int(_real.data_ptr(self))


def _tensor_question(real: Function, answer_on_gpu: object) -> Function:
    def ask(self: Any) -> Any:
        return answer_on_gpu if not _is_called_by_torch() and _seems_on_gpu(self) else real(self)

    return ask


def _adapt_tensors() -> None:
    for name in _FACTORIES:
        factory = _factory(getattr(torch, name), name)
        setattr(torch, name, factory)
        torch.jit._builtins._register_builtin(factory, f"aten::{name}")
    members: dict[str, Any] = {name: _factory(getattr(_real, name), name) for name in _METHODS}
    members.update(to=_to, cuda=_cuda, cpu=_cpu, data_ptr=_data_ptr)
    members.update(pin_memory=lambda self, *rest: self, record_stream=_gpu.do_nothing)
    members["get_device"] = _tensor_question(_real.get_device, 0)
    for name, answer in (("device", _GPU), ("is_cuda", True), ("is_cpu", False)):
        members[name] = property(_tensor_question(getattr(_real, name).__get__, answer))
    for name, member in members.items():
        setattr(torch.Tensor, name, member)


def _adapt_default_device() -> None:
    """`set_default_device` and `with torch.device(...)` both enter a `DeviceContext`."""
    context = torch.utils._device.DeviceContext
    real_start = context.__init__

    def start(self: Any, device: Any) -> None:
        self.limn_is_for_gpu = _is_gpu(device)
        real_start(self, _CPU if self.limn_is_for_gpu else device)

    context.__init__ = start
    # The context knows the factories by identity, and is given the real ones.
    torch.utils._device._device_constructors()


def _adapt_other_device_takers() -> None:
    real_generator = torch.Generator
    real_autocast = torch.autocast.__init__
    real_load = torch.load

    class GeneratorType(type):
        def __call__(cls, device: object = "cpu") -> Any:
            return real_generator(_CPU if _is_gpu(device) else device)

        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, real_generator)

    def autocast(self: Any, device_type: str, dtype: Any = None, *rest: Any, **named: Any) -> None:
        if _is_gpu(device_type):
            device_type, dtype = "cpu", dtype or torch.float16
        real_autocast(self, device_type, dtype, *rest, **named)

    @functools.wraps(real_load)
    def load(f: Any, map_location: Any = None, *rest: Any, **named: Any) -> Any:
        is_for_gpu = map_location is None or _is_gpu(map_location)
        return real_load(f, _CPU if is_for_gpu else map_location, *rest, **named)

    torch.Generator = GeneratorType("Generator", (), {})
    torch.autocast.__init__ = autocast
    torch.load = load


def _cuda_function(real: Function, own: Function) -> Function:
    @functools.wraps(real, updated=())
    def call(*arguments: Any, **options: Any) -> Any:
        return (real if _is_called_by_torch() else own)(*arguments, **options)

    return call


def _adapt_cuda_module() -> None:
    answers = {
        "is_available": True,
        "is_bf16_supported": True,
        "is_current_stream_capturing": False,
        "device_count": 1,
        "current_device": 0,
        "get_device_capability": _gpu.CAPABILITY,
        "get_device_name": _gpu.NAME,
        "get_device_properties": _gpu.TORCH_PROPERTIES,
        "mem_get_info": (_gpu.MEMORY_BYTES, _gpu.MEMORY_BYTES),
        "current_stream": _gpu.Stream(),
        "default_stream": _gpu.Stream(),
    }
    for name in "init set_device set_stream synchronize reset_peak_memory_stats".split():
        answers[name] = None
    for name in "memory_allocated max_memory_allocated memory_reserved max_memory_reserved".split():
        answers[name] = 0
    functions: dict[str, Function] = {
        name: functools.partial(lambda answer, *rest, **named: answer, answer)
        for name, answer in answers.items()
    }
    functions.update(manual_seed=torch.manual_seed, manual_seed_all=torch.manual_seed)
    functions.update(stream=_gpu.change_nothing)
    for name, function in functions.items():
        setattr(torch.cuda, name, _cuda_function(getattr(torch.cuda, name), function))
    torch.cuda.Event, torch.cuda.Stream = _gpu.Event, _gpu.Stream
    torch.cuda.device.__enter__ = torch.cuda.device.__exit__ = _gpu.do_nothing
    torch.cuda.device.__init__ = torch.cuda.device_of.__init__ = _gpu.do_nothing
    torch.cuda.nvtx.range_push = torch.cuda.nvtx.range_pop = _gpu.do_nothing


@functools.cache
def install() -> None:
    _adapt_default_device()
    _adapt_tensors()
    _adapt_other_device_takers()
    _adapt_cuda_module()
    _torch_precision.install()
