"""Calls the engine, which is src/launch/triton_module.cpp in Limn's source."""
from __future__ import annotations

import array
import atexit
import ctypes
import functools
import json
import os
import subprocess
import sys
import warnings
import weakref
from collections.abc import Sequence
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import Any

from limn import _program
from limn._errors import Error, KernelError, LimnWarning, error_from

# Python handles signals between two waits.
_WAIT_MILLISECONDS = 50

_FUNCTIONS = {
    "limn_checks_report": (c_char_p, [c_char_p]),
    "limn_kernel_load": (c_void_p, [c_char_p, c_char_p]),
    "limn_kernel_report": (c_char_p, [c_void_p]),
    "limn_kernel_free": (None, [c_void_p]),
    "limn_launch_start": (c_void_p, [c_void_p, c_void_p, c_size_t, c_char_p, c_int]),
    "limn_launch_wait": (c_char_p, [c_void_p, c_int]),
    "limn_launch_cancel": (None, [c_void_p]),
    "limn_launch_free": (None, [c_void_p]),
    "limn_prints_save": (c_char_p, [c_char_p]),
}

# It is taken from the environment, or each child process would replace the file.
_dump_path = os.environ.pop("LIMN_TRITON_DUMP", "")


@functools.cache
def _library() -> ctypes.CDLL:
    program = _program.find_program()
    answer = subprocess.run([program, "triton", "--engine"], capture_output=True)
    version, _, path = os.fsdecode(answer.stdout).removesuffix("\n").partition(" ")
    if version != _program.VERSION:
        said = os.fsdecode(answer.stderr).strip() or f"it is Limn {version}"
        message = f"{program} has no engine for this package, which is {_program.VERSION}: {said}"
        raise Error("no_program", message, "install both from one source")
    library = ctypes.CDLL(path)
    for name, (result, parameters) in _FUNCTIONS.items():
        getattr(library, name).restype = result
        getattr(library, name).argtypes = parameters
    return library


def _read(text: bytes) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(text)
    if "error" in report:
        raise error_from(report["error"])
    return report


def _chosen_checks() -> bytes:
    return os.environb.get(b"LIMN_CHECKS", b"")


def checks_for_uninitialised() -> bool:
    return bool(_read(_library().limn_checks_report(_chosen_checks()))["uninitialised"])


def _save_prints(path: bytes, process: int) -> None:
    if process == os.getpid():
        try:
            _read(_library().limn_prints_save(path))
        except Error as error:
            print(f"limn: {error}", file=sys.stderr)


if _dump_path:
    atexit.register(_save_prints, os.fsencode(os.path.abspath(_dump_path)), os.getpid())


def _warn(message: str) -> None:
    """Warns at the line that launched the kernel."""
    frame: Any = sys._getframe()
    level = 1
    while frame.f_globals.get("__name__", "").partition(".")[0] in ("limn_triton", "triton"):
        frame = frame.f_back
        level += 1
    warnings.warn(message, LimnWarning, stacklevel=level)


def _show_prints(report: dict[str, Any]) -> None:
    print(report.get("prints", ""), end="", flush="prints" in report)


class Kernel:
    def __init__(self, text: bytes, parameter_names: Sequence[str]) -> None:
        __tracebackhide__ = True
        names = "".join(f"{each}\n" for each in parameter_names)
        self._handle = _library().limn_kernel_load(text, names.encode())
        weakref.finalize(self, _library().limn_kernel_free, self._handle).atexit = False
        report = _read(_library().limn_kernel_report(self._handle))
        self.follows_addresses: bool = report["follows_addresses"]
        for message in report["warnings"]:
            _warn(message)

    def launch(self, words: array.array[int]) -> None:
        __tracebackhide__ = True
        report = _read(self._run(words))
        _show_prints(report)
        if failure := report.get("failure"):
            error = KernelError(
                "kernel_failed", failure["message"], None, failure["file"], failure["line"]
            )
            error.check = failure["check"]
            error.program = tuple(failure["program"])
            raise error
        for warning in report["warnings"]:
            _warn(warning["message"])
        for message in report.get("print_warnings", []):
            _warn(message)

    def _run(self, words: array.array[int]) -> bytes:
        library = _library()
        launch = library.limn_launch_start(
            self._handle, *words.buffer_info(), _chosen_checks(), bool(_dump_path)
        )
        try:
            while (report := library.limn_launch_wait(launch, _WAIT_MILLISECONDS)) is None:
                pass
            return bytes(report)
        except BaseException:
            library.limn_launch_cancel(launch)
            while (report := library.limn_launch_wait(launch, _WAIT_MILLISECONDS)) is None:
                pass
            stopped = json.loads(report)
            _show_prints(stopped)
            if "failure" in stopped:
                print(stopped["failure"]["message"], file=sys.stderr)
            raise
        finally:
            library.limn_launch_free(launch)
