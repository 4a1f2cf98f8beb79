"""Answers for the GPU in `torch.cuda`, and in the other parts of PyTorch that take a device."""
from __future__ import annotations

import functools
from typing import Any

import torch

from limn_triton import _gpu
from limn_triton._torch_devices import CPU, Function, is_called_by_torch, is_gpu


def _adapt_other_device_takers() -> None:
    real_generator = torch.Generator
    real_load = torch.load

    class GeneratorType(type):
        def __call__(cls, device: object = "cpu") -> Any:
            return real_generator(CPU if is_gpu(device) else device)

        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, real_generator)

    @functools.wraps(real_load)
    def load(f: Any, map_location: Any = None, *rest: Any, **named: Any) -> Any:
        is_for_gpu = map_location is None or is_gpu(map_location)
        return real_load(f, CPU if is_for_gpu else map_location, *rest, **named)

    torch.Generator = GeneratorType("Generator", (), {})
    torch.load = load


def _cuda_function(real: Function, own: Function) -> Function:
    @functools.wraps(real, updated=())
    def call(*arguments: Any, **options: Any) -> Any:
        return (real if is_called_by_torch() else own)(*arguments, **options)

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
    answers.update(reset_max_memory_allocated=None, empty_cache=None)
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
    torch.accelerator.synchronize = _gpu.do_nothing
    torch.cuda.nvtx.range_push = torch.cuda.nvtx.range_pop = _gpu.do_nothing


def _on_the_cpu(real: Function) -> Function:
    @functools.wraps(real)
    def ask(device_type: str = "cuda") -> Any:
        return real("cpu" if is_gpu(device_type) else device_type)

    return ask


def _decorating_for_the_cpu(real: Function) -> Function:
    @functools.wraps(real)
    def decorate(*arguments: Any, device_type: str, **options: Any) -> Any:
        return real(
            *arguments, device_type="cpu" if is_gpu(device_type) else device_type, **options
        )

    return decorate


def _adapt_autocast() -> None:
    real_start = torch.autocast.__init__

    def start(self: Any, device_type: str, dtype: Any = None, *rest: Any, **named: Any) -> None:
        if is_gpu(device_type):
            device_type, dtype = "cpu", dtype or torch.float16
        real_start(self, device_type, dtype, *rest, **named)

    torch.autocast.__init__ = start
    for name in ("is_autocast_enabled", "get_autocast_dtype"):
        setattr(torch, name, _on_the_cpu(getattr(torch, name)))
        torch.jit._builtins._register_builtin(getattr(torch, name), f"aten::{name}")
    torch.get_autocast_gpu_dtype = torch.get_autocast_dtype
    for name in ("custom_fwd", "custom_bwd"):
        setattr(torch.amp, name, _decorating_for_the_cpu(getattr(torch.amp, name)))


def _share_random_state() -> None:
    torch.cuda.default_generators = (torch.default_generator,)
    torch.cuda.initial_seed = torch.initial_seed
    torch.cuda.get_rng_state = lambda device="cuda": torch.get_rng_state()
    torch.cuda.set_rng_state = lambda new_state, device="cuda": torch.set_rng_state(new_state)


def install() -> None:
    _adapt_other_device_takers()
    _adapt_cuda_module()
    _adapt_autocast()
    _share_random_state()
