"""The one `limn serve` that answers this process's questions, and the bytes that go to and from it.

Each question in flight has a connection of its own. So threads need no lock, and closing the
connection cancels its question and no other.
"""
from __future__ import annotations

import atexit
import contextlib
import json
import math
import os
import socket
import struct
import subprocess
import threading
import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy
from numpy.typing import NDArray

from limn import _program
from limn._errors import Error, error_from, usage_error, warn
from limn.answers import _PROTOCOL

_SESSION = struct.Struct("<Q")
_REQUEST_HEADER = struct.Struct("<QQQ")
_FRAME_HEADER = struct.Struct("<cQ")
_SECONDS_TO_END = 5


def _dtype_of(described: Any) -> numpy.dtype[Any]:
    if isinstance(described, str):
        return numpy.dtype(described)
    return numpy.dtype([(name, _dtype_of(own), tuple(shape)) for name, own, shape in described])


@dataclass
class Reply:
    json: dict[str, Any] = field(default_factory=dict)
    attachments: list[NDArray[numpy.uint8]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def array(self, described: dict[str, Any]) -> NDArray[Any]:
        """Returns the protocol's `Array`, which is a masked one if it has a mask."""
        shape = described["shape"]
        elements = self.attachments[described["elements"]]
        array = numpy.frombuffer(elements, _dtype_of(described["dtype"]), math.prod(shape))
        array = array.reshape(shape)
        if "mask" not in described:
            return array
        mask = self.attachments[described["mask"]].view(numpy.bool_).reshape(shape)
        return numpy.ma.MaskedArray(array, mask)  # type: ignore[no-untyped-call]


def _encode(session: int, other: int, words: Iterable[str]) -> bytes:
    encoded = [os.fsencode(word) for word in words]
    if any(b"\0" in word for word in encoded):
        raise usage_error("a name or a path has a NUL character")
    body = b"\0".join(encoded) + b"\0"
    return _REQUEST_HEADER.pack(session, other, len(body)) + body


def _receive_into(connection: socket.socket, room: memoryview) -> None:
    while room:
        count = connection.recv_into(room, 0, socket.MSG_WAITALL)
        if count == 0:
            raise ConnectionResetError
        room = room[count:]


def _receive(connection: socket.socket, size: int) -> bytearray:
    received = bytearray(size)
    _receive_into(connection, memoryview(received))
    return received


def _receive_reply(connection: socket.socket) -> Reply:
    reply = Reply()
    while True:
        kind, size = _FRAME_HEADER.unpack(_receive(connection, _FRAME_HEADER.size))
        if kind == b"A":
            reply.attachments.append(numpy.empty(size, numpy.uint8))
            _receive_into(connection, reply.attachments[-1].data)
        elif kind == b"W":
            reply.warnings.append(os.fsdecode(bytes(_receive(connection, size))))
        else:
            reply.json = json.loads(_receive(connection, size))
            return reply


def _close_all(errors: int, control: socket.socket, idle: list[socket.socket]) -> None:
    os.close(errors)
    for each in [control, *idle]:
        each.close()


class Server:
    def __init__(self) -> None:
        self.program = _program.find_program()
        self._idle: list[socket.socket] = []
        self._control, theirs = _program.socket_pair(socket.SOCK_SEQPACKET)
        self._errors = _program.anonymous_file()
        weakref.finalize(self, _close_all, self._errors, self._control, self._idle).atexit = False
        self._process: subprocess.Popen[bytes] | None = None
        try:
            with theirs:
                self._process = _program.start(
                    [self.program, "serve"],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=self._errors,
                )
            self._check_greeting(self._control.recv(256).decode(errors="replace"))
        except BaseException:
            self.stop()
            raise

    def _check_greeting(self, greeting: str) -> None:
        if greeting == f"{_program.VERSION} {_PROTOCOL}":
            return
        if not greeting:
            problem = f"does not serve Python, and {self._describe_end()}"
        elif (version := greeting.split(" ")[0]) != _program.VERSION:
            problem = f"is Limn {version}, but this package is {_program.VERSION}"
        else:
            problem = "was built from another revision of Limn than this package"
        raise Error(
            "wrong_program",
            f"{self.program} {problem}",
            "install both from the same source, or name the right program in LIMN_PROGRAM",
        )

    def _wait(self) -> int:
        if self._process is None:
            return 0
        try:
            return self._process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._process.kill()
            return self._process.wait()

    def _describe_end(self) -> str:
        ending = _program.describe_exit(self._wait())
        said = os.pread(self._errors, 4096, 0).decode(errors="replace")
        return f"{ending}\n{said}".rstrip()

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def stop(self) -> None:
        self._control.close()
        self._wait()

    def _connect(self) -> socket.socket:
        with contextlib.suppress(IndexError):
            return self._idle.pop()
        ours, theirs = _program.socket_pair()
        with theirs:
            rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", theirs.fileno()))
            self._control.sendmsg([_SESSION.pack(0)], [rights], socket.MSG_NOSIGNAL)
        return ours

    def _exchange(self, request: bytes) -> Reply:
        connection = self._connect()
        try:
            connection.sendall(request, socket.MSG_NOSIGNAL)
            reply = _receive_reply(connection)
        except BaseException:
            connection.close()
            raise
        self._idle.append(connection)
        return reply

    def ask(self, session: int, other: int, words: Iterable[str]) -> Reply:
        """`words` are the request's name, and then each parameter's name and text."""
        try:
            reply = self._exchange(_encode(session, other, words))
        except ConnectionError:
            message = f"{self.program} {self._describe_end()}"
            raise Error("program_ended", message, "the next question starts it again") from None
        if "error" in reply.json:
            raise error_from(reply.json["error"])
        for warning in reply.warnings:
            warn(warning)
        return reply

    def close_session(self, session: int) -> None:
        """The garbage collector may call this at any point, so it is a single system call."""
        with contextlib.suppress(OSError):
            self._control.send(_SESSION.pack(session), socket.MSG_NOSIGNAL)


_lock = threading.Lock()
_current: Server | None = None


def current_server() -> Server:
    """Starts one at the first question, in a forked process, and if the last one was killed."""
    global _current
    with _lock:
        if _current is None or not _current.is_running():
            _current = Server()
        return _current


def _stop_current() -> None:
    if _current is not None:
        _current.stop()


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


atexit.register(_stop_current)
os.register_at_fork(after_in_child=_renew_lock)
