"""Triton takes its driver from a module of this name."""
from triton.backends.driver import DriverBase

from limn_triton import IS_ON, idle_subclass

if IS_ON:
    from limn_triton._driver import Driver, retire_other_backends  # noqa: F401

    retire_other_backends()
else:
    Idle = idle_subclass(DriverBase)
