"""Runs Triton's kernels in Limn's engine, if LIMN_TRITON=1. Limn's manual has this in triton.md.

Triton and PyTorch import this package through their entry points, whether it is wanted or not. So
it is apart from `limn`, and while it is off it imports and changes nothing.
"""
import functools
import os

IS_ON = os.environ.get("LIMN_TRITON", "").strip().lower() in ("1", "true", "on", "yes")


@functools.cache
def adapt_torch() -> None:
    """PyTorch calls this at the end of its import."""
    if IS_ON:
        from limn_triton import _torch_cuda, _torch_devices, _torch_precision

        # `torch.compile` then leaves a function as it is. It would make kernels for a GPU.
        os.environ["TORCHDYNAMO_DISABLE"] = "1"
        for part in (_torch_devices, _torch_cuda, _torch_precision):
            part.install()


def idle_subclass(base: type) -> type:
    """Returns a backend or a driver that Triton accepts, and never chooses."""
    never = staticmethod(lambda *arguments: False)
    idle = type("Idle", (base,), {"is_active": never, "supports_target": never})
    setattr(idle, "__abstractmethods__", frozenset())
    return idle
