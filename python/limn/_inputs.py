"""Arrays on their way into a command, which reads each from a socket as a `.npy` file."""
from __future__ import annotations

import contextlib
import io
import socket
import threading
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

from limn._errors import usage_error
from limn._parameters import Rect, rect_text
from limn._program import socket_pair


@dataclass(frozen=True)
class Input:
    """A symbol's values for only some tiles, or with the axes in another order."""

    values: ArrayLike
    _: KW_ONLY
    order: str | None = None
    tile: Rect | None = None

    def _target(self, symbol: str) -> str:
        order = f"[{self.order}]" if self.order else ""
        return symbol + order + ("" if self.tile is None else f"@{rect_text(self.tile)}")


def as_array(name: str, values: ArrayLike) -> NDArray[Any]:
    if isinstance(values, numpy.ma.MaskedArray) and b"\1" in values.mask.tobytes():
        raise usage_error(f"{name}: some of the values are masked; give .filled(0), or the like")
    try:
        array = numpy.asarray(values, order="C")
    except ValueError as error:
        raise usage_error(f"{name}: {error}") from None
    if array.dtype.hasobject or array.dtype.kind not in "biufcV":
        raise usage_error(f"{name}: the values are of type {array.dtype}, and not numbers")
    return array


def _pieces_of(array: NDArray[Any]) -> list[bytes | memoryview]:
    """The elements of a plain array are sent from where they lie."""
    start = io.BytesIO()
    if array.dtype.kind == "V":
        numpy.save(start, array)
        return [start.getvalue()]
    header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    npy.write_array_header_1_0(start, header)  # type: ignore[no-untyped-call]
    return [start.getvalue(), array.reshape(-1).view(numpy.uint8).data]


class Feed:
    """Sends one array from a thread, so that a command can read several side by side."""

    def __init__(self, name: str, values: ArrayLike) -> None:
        self._pieces = _pieces_of(as_array(name, values))
        self._ours, self.theirs = socket_pair()
        self.path = f"/dev/fd/{self.theirs.fileno()}"
        self._thread = threading.Thread(target=self._send, daemon=True)

    def _send(self) -> None:
        """A command that stops reading says why itself."""
        with contextlib.suppress(OSError):
            for piece in self._pieces:
                self._ours.sendall(piece, socket.MSG_NOSIGNAL)
            self._ours.shutdown(socket.SHUT_WR)

    def start(self) -> None:
        self.theirs.close()
        self._thread.start()

    def close(self) -> None:
        self._ours.shutdown(socket.SHUT_RDWR)
        if self._thread.is_alive():
            self._thread.join()
        self._ours.close()
        self.theirs.close()
