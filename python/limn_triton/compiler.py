"""Triton takes its backend from a module of this name."""
from triton.backends.compiler import BaseBackend

from limn_triton import IS_ON, idle_subclass

if IS_ON:
    from limn_triton._backend import Backend  # noqa: F401
else:
    Idle = idle_subclass(BaseBackend)
