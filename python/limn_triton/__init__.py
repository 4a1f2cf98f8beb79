"""Runs Triton's kernels in Limn's engine, if LIMN_TRITON=1. Limn's manual has this in triton.md.

Triton and PyTorch import this package through their entry points, whether it is wanted or not. So
it is apart from `limn`, and while it is off it imports and changes nothing.
"""
import os

IS_ON = os.environ.get("LIMN_TRITON", "").strip().lower() in ("1", "true", "on", "yes")


def adapt_torch() -> None:
    """PyTorch calls this at the end of its import."""
    if IS_ON:
        from limn_triton import _torch_devices

        _torch_devices.install()


def idle_subclass(base: type) -> type:
    """Returns a backend or a driver that Triton accepts, and never chooses."""
    never = staticmethod(lambda *arguments: False)
    idle = type("Idle", (base,), {"is_active": never, "supports_target": never})
    setattr(idle, "__abstractmethods__", frozenset())
    return idle
