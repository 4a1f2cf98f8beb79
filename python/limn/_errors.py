"""The package's exceptions, and its warnings."""
from __future__ import annotations

import os
import sys
import warnings
from typing import TYPE_CHECKING, Any

from limn._records import printable

if TYPE_CHECKING:
    from limn._prints import Dump

# The program's hints name commands and options. These take their place where Python has its own.
_HINTS = {
    "cannot_listen": "port= chooses another",
    "file_for_run_directory": "limn.run() makes one from a layout",
    "log_does_not_fit": "give another load_address=, or import it anyway with ignore_mismatch=True",
    "misplaced_cores": "offset= and width= move the cores",
    "needless_arch": "leave out arch=",
    "no_cycles": "leave out cycles=",
    "no_prints": "limn.open_dump() reads a dump of the buffers",
    "no_run_directory": "limn.run(), limn.build() and limn.import_trace() make one",
    "no_such_symbol": "symbols() has the globals, and the statics that the compiler kept",
    "no_such_variable": "symbols() has the globals, and a local one needs a step in its function",
    "no_symbols": "import the log with an ELF file as program=",
    "no_trace": "limn.run(..., trace=True) records one",
    "not_a_run_directory": "limn.run() and limn.build() make one",
    "not_run_yet": "limn.run() runs it",
    "output_in_the_way": "name another file, or remove that one",
    "prints_make_no_array": "choose with prefix=, line=, tile=, core= or nth=",
    "several_archs": "choose one with arch=",
    "several_places": "Symbolizer.find() gives them all",
    "symbol_differs": "choose tiles with tile=",
    "symbol_elsewhere": "symbols() says where it is",
    "too_many_tiles": "choose fewer tiles with tile=",
    "unknown_values": "masked=True gives what it does tell",
    "unordered_tiles": "ask about a step of one tile, with tile=",
}


class Error(Exception):
    """Says why something failed. Programs test `code`, and never the wording."""

    __module__ = "limn"

    def __init__(
        self,
        code: str,
        message: str,
        hint: str | None = None,
        file: str | None = None,
        line: int = 0,
    ) -> None:
        super().__init__(code, message, hint, file, line)
        self.code = code
        self.message = message
        self.hint = hint
        self.file = file
        self.line = line

    def __str__(self) -> str:
        first, *rest = self.message.split("\n")
        return printable("\n".join([f"{first}; {self.hint}" if self.hint else first, *rest]))


class KernelError(Error, RuntimeError):
    """Says that a Triton kernel has failed. On a GPU, that is a `RuntimeError` too.

    In a script, `check` and `program` say which check has failed, and in which program. From
    `launch`, `prints` has what the kernel printed until then.
    """

    __module__ = "limn"
    check: str | None = None
    program: tuple[int, ...] | None = None
    prints: Dump | None = None


class LimnWarning(UserWarning):
    """Says what a command would print as a warning, such as that a run did not finish."""


def error_from(detail: dict[str, Any]) -> Error:
    """Makes the exception for the protocol's `ErrorDetail`."""
    code = detail["code"]
    kind = KernelError if code == "kernel_failed" else Error
    hint = _HINTS.get(code, detail["hint"])
    return kind(code, detail["message"], hint, detail["file"], detail["line"])


def usage_error(message: str) -> Error:
    return Error("wrong_usage", message)


def warn(message: str) -> None:
    """Warns at the line outside this package that has called into it."""
    own_folder = os.path.dirname(__file__)
    frame = sys._getframe()
    level = 1
    while frame.f_back is not None and os.path.dirname(frame.f_code.co_filename) == own_folder:
        frame = frame.f_back
        level += 1
    warnings.warn(printable(message), LimnWarning, stacklevel=level)
