"""Runs a Triton kernel's IR on the CPU."""
from __future__ import annotations

import os
import tempfile
from typing import Any

import numpy
from numpy.typing import NDArray

from limn._command import output_of
from limn._errors import KernelError, usage_error
from limn._inputs import as_array
from limn._parameters import StrPath, listed, path_text, span_text
from limn._prints import Dump
from limn._session import Session, TemporaryFolder


def _save(argument: object, path: str) -> str:
    """Returns the command's word for an argument."""
    if isinstance(argument, (int, float, numpy.number, numpy.bool_)):
        return str(argument)
    if not isinstance(argument, numpy.ndarray):
        raise usage_error(f"a {type(argument).__name__} is neither a NumPy array nor a number")
    numpy.save(path, as_array("an argument", argument))
    return path


def _copy_back(arguments: tuple[Any, ...], files: dict[int, str]) -> None:
    """The kernel has had a copy of each array, which is right unless it wrote to a shared one."""
    changed = {}
    for index, file in files.items():
        array = arguments[index]
        result = numpy.load(file).view(array.dtype.newbyteorder("=")).reshape(array.shape)
        if result.astype(array.dtype, copy=False).tobytes() == array.tobytes():
            continue
        if not array.flags.writeable:
            raise usage_error(f"the kernel has changed argument {index}, which is read-only")
        if any(other != index and numpy.shares_memory(arguments[other], array) for other in files):
            raise usage_error(
                f"the kernel has changed argument {index}, which shares memory with another; "
                "each argument gets its own copy, so give one a .copy()"
            )
        changed[index] = result
    for index, result in changed.items():
        arguments[index][...] = result


def launch(
    path: StrPath,
    *arguments: NDArray[Any] | int | float,
    grid: int | tuple[int, ...] = 1,
    kernel: str | None = None,
    prints: bool = True,
    split: bool = True,
    time_limit: float = 30,
    print_buffer: int | None = None,
) -> Dump:
    """Runs a kernel's IR, as `limn launch` does, and returns what it printed.

    Its results are copied into the arrays. A kernel that fails raises `KernelError`, and leaves
    them as they were.
    """
    folder = TemporaryFolder()
    dump = os.path.join(folder.path, "prints.limnprint")
    with tempfile.TemporaryDirectory(dir=folder.path) as files:
        words = [
            _save(each, f"{files}/argument{index}.npy") for index, each in enumerate(arguments)
        ]
        results = {
            index: f"{files}/result{index}.npy"
            for index, each in enumerate(arguments)
            if isinstance(each, numpy.ndarray)
        }
        options = {
            "grid": "x".join(map(span_text, listed(grid))),
            "kernel": kernel,
            "print": prints,
            "no_split": not split,
            "time_limit": time_limit,
            "print_buffer": print_buffer,
            "save": [f"{index}={file}" for index, file in results.items()],
            "dump": dump,
        }
        try:
            output_of("launch", [path_text(path), *words], b"", **options)
        except KernelError as error:
            error.prints = Dump(Session("prints", [dump], folder))
            raise
        _copy_back(arguments, results)
    return Dump(Session("prints", [dump], folder))
