"""What Triton's runtime asks of a device."""
from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from limn_triton import _arguments, _engine, _gpu, _runtime, adapt_torch


def retire_other_backends() -> None:
    """Triton wants exactly one active driver, and one backend for its target."""
    os.environ.pop("TRITON_INTERPRET", None)
    for point in entry_points(group="triton.backends"):
        if point.value == __package__:
            continue
        for part, question in (("compiler", "supports_target"), ("driver", "is_active")):
            module = importlib.import_module(f"{point.value}.{part}")
            for each in vars(module).values():
                if isinstance(each, type) and question in vars(each):
                    if each.__module__ == module.__name__:
                        setattr(each, question, staticmethod(lambda *arguments: False))


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._signature = source.signature
        self._kernel: _engine.Kernel | None = None

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        stream: object,
        text: bytes,
        packed_metadata: object,
        launch_metadata: object,
        on_entry: Callable[[object], object] | None,
        on_exit: Callable[[object], object] | None,
        *given: object,
    ) -> None:
        __tracebackhide__ = True
        arguments = list(_arguments.flatten(self._signature, given))
        if self._kernel is None:
            self._kernel = _engine.Kernel(text, [each.name for each in arguments])
        if on_entry is not None:
            on_entry(launch_metadata)
        words = _arguments.encode((x, y, z), arguments, self._kernel.follows_addresses)
        self._kernel.launch(words)
        if on_exit is not None:
            on_exit(launch_metadata)


class Utilities:
    def get_device_properties(self, device: object) -> dict[str, int]:
        return dict(_gpu.TRITON_PROPERTIES)

    def load_binary(
        self, name: str, text: bytes, shared: int, device: object
    ) -> tuple[bytes, bytes, int, int, int]:
        """Returns the module, the function, its registers, its spills and its most threads."""
        return text, text, _gpu.REGISTERS_OF_A_THREAD, 0, _gpu.MAX_THREADS

    set_printf_fifo_size = _gpu.do_nothing


class Driver(DriverBase):  # type: ignore[misc]
    launcher_cls = Launcher
    utils = Utilities()
    set_current_device = clear_cache = get_empty_cache_for_benchmark = _gpu.do_nothing

    def __init__(self) -> None:
        super().__init__()
        if "torch" in sys.modules:
            adapt_torch()
        else:
            _runtime.spare_import_of_torch()

    @classmethod
    def is_active(cls) -> bool:
        return True

    def get_current_target(self) -> Any:
        major, minor = _gpu.CAPABILITY
        return GPUTarget("cuda", major * 10 + minor, _gpu.WARP_SIZE)

    def get_device_capability(self, device: object = None) -> tuple[int, int]:
        return _gpu.CAPABILITY

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        return importlib.import_module("torch").device("cuda", 0)

    def get_device_interface(self) -> Any:
        return _gpu

    def get_benchmarker(self) -> Any:
        return importlib.import_module("triton.testing").do_bench

    def map_python_to_cpp_type(self, name: str) -> str:
        return str(importlib.import_module("triton.backends.nvidia.driver").ty_to_cpp(name))


_runtime.adapt_once_imported()
