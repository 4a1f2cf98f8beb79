"""The GPU that scripts are told of. They size their grids and choose their kernels by it."""
from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

NAME = "Limn on the CPU"

# This is the newest that has fp8 and no instructions of its own for descriptors.
CAPABILITY = (8, 9)
WARP_SIZE = 32
MULTIPROCESSORS = 8
MEMORY_BYTES = 16 << 30
SHARED_BYTES = 101_376
REGISTERS = 65_536
MAX_THREADS = 1024

# Scripts divide by these two to find how many programs fit.
SHARED_BYTES_OF_A_KERNEL = 1024
REGISTERS_OF_A_THREAD = 32

TRITON_PROPERTIES = {
    "max_shared_mem": SHARED_BYTES,
    "max_num_regs": REGISTERS,
    "multiprocessor_count": MULTIPROCESSORS,
    "warpSize": WARP_SIZE,
    "sm_clock_rate": 1_000_000,
    "mem_clock_rate": 1_000_000,
    "mem_bus_width": 128,
}

TORCH_PROPERTIES = SimpleNamespace(
    name=NAME,
    major=CAPABILITY[0],
    minor=CAPABILITY[1],
    total_memory=MEMORY_BYTES,
    multi_processor_count=MULTIPROCESSORS,
    max_threads_per_multi_processor=1536,
    regs_per_multiprocessor=REGISTERS,
    shared_memory_per_block=49_152,
    shared_memory_per_block_optin=SHARED_BYTES,
    shared_memory_per_multiprocessor=102_400,
    warp_size=WARP_SIZE,
    L2_cache_size=1 << 20,
)


def do_nothing(*arguments: Any, **options: Any) -> None:
    """A launch has ended when it returns, so there is never anything to wait for."""


@contextlib.contextmanager
def change_nothing(*arguments: Any, **options: Any) -> Iterator[None]:
    yield


class Event:
    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._seconds = 0.0

    def record(self, stream: object = None) -> None:
        self._seconds = time.perf_counter()

    def elapsed_time(self, end: Event) -> float:
        return (end._seconds - self._seconds) * 1000

    def query(self) -> bool:
        return True

    synchronize = wait = do_nothing


class Stream(contextlib.nullcontext[None]):
    cuda_stream = 0
    device = "cuda:0"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__()

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event

    def query(self) -> bool:
        return True

    synchronize = wait_event = wait_stream = do_nothing


synchronize = do_nothing
