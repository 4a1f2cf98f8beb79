"""Takes a kernel as far as Triton's IR, which is what the engine runs."""
from __future__ import annotations

import dataclasses
import hashlib
from pathlib import Path
from typing import Any

from triton._C.libtriton import ir, passes
from triton.backends.nvidia.compiler import CUDABackend

from limn_triton import _gpu

_FP8_TYPES = ("fp8e4b15", "fp8e4b8", "fp8e4nv", "fp8e5", "fp8e5b16")


def _simplify(module: Any, metadata: dict[str, Any]) -> Any:
    """NVIDIA's other passes on this IR merge and move ops, and with them the user's lines."""
    manager = ir.pass_manager(module.context)
    passes.common.add_inliner(manager)
    passes.ttir.add_rewrite_tensor_pointer(manager)
    passes.ttir.add_rewrite_tensor_descriptor_to_pointer(manager)
    passes.common.add_canonicalizer(manager)
    passes.common.add_cse(manager)
    passes.common.add_symbol_dce(manager)
    # From Triton 3.6 on, a run has a name.
    manager.run(module, *["limn"] * manager.run.__doc__.count(": str"))
    return module


def _as_text(module: Any, metadata: dict[str, Any]) -> bytes:
    metadata.update(name=module.get_entry_func_name(), shared=_gpu.SHARED_BYTES_OF_A_KERNEL)
    return str(module).encode()


class Backend(CUDABackend):  # type: ignore[misc]
    """It has NVIDIA's options and rules, so a kernel that Triton refuses there is refused here."""

    def __init__(self, target: Any) -> None:
        super().__init__(target)
        self.binary_ext = "limn"

    @staticmethod
    def supports_target(target: Any) -> bool:
        return bool(target.backend == "cuda")

    def hash(self) -> str:
        return "limn-" + hashlib.sha256(Path(__file__).read_bytes()).hexdigest()

    def parse_options(self, given: dict[str, Any]) -> Any:
        """Only `debug` keeps a kernel's asserts. Overflows stay unchecked unless it was asked."""
        options = super().parse_options({**given, "extern_libs": None})
        return dataclasses.replace(
            options,
            debug=True,
            sanitize_overflow=options.debug and options.sanitize_overflow,
            supported_fp8_dtypes=_FP8_TYPES,
        )

    def pack_metadata(self, metadata: Any) -> None:
        return None

    def add_stages(self, stages: dict[str, Any], options: Any, language: Any) -> None:
        if language.name != "TRITON":
            raise NotImplementedError(f"Limn runs Triton's language, and not {language.name}")
        stages.update(ttir=_simplify, limn=_as_text)
