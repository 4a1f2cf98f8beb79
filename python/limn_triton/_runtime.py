"""Changes to Triton's runtime, for which a backend has no hook."""
from __future__ import annotations

import functools
import hashlib
import inspect
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from limn_triton._arguments import as_tensor


def _taking_arrays(run: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(run)
    def run_with_arrays(self: Any, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        named = {name: as_tensor(value) for name, value in options.items()}
        return run(self, *map(as_tensor, arguments), **named)

    return run_with_arrays


def _choose_without_timing(tuner: Any) -> None:
    """The first configuration that compiles is taken. Times on a CPU would tell nothing."""
    from triton.compiler.errors import CompileTimeAssertionFailure
    from triton.runtime import OutOfResources

    def bench(self: Any, *arguments: Any, config: Any, **options: Any) -> list[float]:
        if self.chosen_for is not self.nargs:
            current = {**options, **config.all_kwargs()}
            if config.pre_hook is not None:
                config.pre_hook({**self.nargs, **current})
            try:
                self.fn.run(*arguments, **{**current, "warmup": True})._init_handles()
                self.chosen_for = self.nargs
                return [0.0] * 3
            except (CompileTimeAssertionFailure, OutOfResources):
                pass
        return [float("inf")] * 3

    # Each call has a new `nargs`.
    tuner.chosen_for = None
    tuner._bench = bench


def _cache_by_file(source: Any) -> None:
    """Triton's key lacks a kernel's file and its decorators, on which its lines depend."""
    own_hash = source.hash

    def hash_with_file(self: Any) -> str:
        function = self.fn.fn
        parts = (own_hash(self), function.__code__.co_filename, inspect.getsourcelines(function))
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    source.hash = hash_with_file


@functools.cache
def _key_of_triton() -> str:
    """Triton's own key is a hash of its library, which takes a second in each process."""
    folder = Path(sys.modules["triton"].__path__[0])
    patterns = ("_C/libtriton.*", "compiler/*.py", "language/**/*.py")
    files = sorted(path for each in patterns for path in folder.glob(each))
    return str([(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in files])


def _adapt() -> None:
    from triton.compiler import ASTSource
    from triton.runtime import Autotuner, JITFunction

    for kind in (Autotuner, JITFunction):
        kind.run = _taking_arrays(kind.run)
    _choose_without_timing(Autotuner)
    _cache_by_file(ASTSource)
    for name in ("triton.compiler.compiler", "triton.runtime.cache"):
        if hasattr(sys.modules[name], "triton_key"):
            setattr(sys.modules[name], "triton_key", _key_of_triton)


def spare_import_of_torch() -> None:
    """To tell its first argument's type, Triton imports PyTorch, which takes seconds. If it cannot,
    it takes that library's tensors as it takes any others."""
    from triton.runtime.jit import mangle_type

    if threading.active_count() > 1:
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        mangle_type(0)
    finally:
        del sys.modules["torch"]


class _LastImport:
    """Sees Triton import its last part, and finds no module itself."""

    is_done = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        if name == "triton.testing" and not self.is_done:
            self.is_done = True
            _adapt()


def adapt_once_imported() -> None:
    """Triton loads its backends before it has defined its runtime."""
    sys.meta_path.insert(0, _LastImport())
