"""Runs the commands that compile, run or write files. Each needs a process of its own.

A command's standard error is a socket. It sends its messages there as lines of JSON, and takes the
socket's closing for an interruption, so it never outlives Python.
"""
from __future__ import annotations

import contextlib
import json
import logging
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from typing import Any

from limn import _program
from limn._errors import Error, error_from, warn
from limn._inputs import Feed
from limn._parameters import command_words
from limn._server import current_server

# An interrupted run has this long to save what it has.
_SECONDS_TO_STOP = 30

_log = logging.getLogger("limn")


class Command:
    """A running command. Leaving its `with` block interrupts it if it has not ended."""

    def __init__(
        self,
        name: str,
        arguments: Iterable[str],
        options: dict[str, Any],
        *,
        feeds: Sequence[Feed] = (),
        stdin: _program.Stream = subprocess.DEVNULL,
        stdout: _program.Stream = subprocess.DEVNULL,
    ) -> None:
        words = [current_server().program, *command_words(name, arguments, options)]
        self._name = name
        self._unread = b""
        self._errors: list[dict[str, Any]] = []
        self._warnings: list[str] = []
        self._output = ""  # What a compiler has said.
        self._socket, theirs = _program.socket_pair()
        with theirs:
            descriptors = [feed.theirs.fileno() for feed in feeds]
            self.process = _program.start(
                words, stdin=stdin, stdout=stdout, stderr=theirs.fileno(), descriptors=descriptors
            )
        for feed in feeds:
            feed.start()

    def _read_message(self) -> dict[str, Any] | None:
        while b"\n" not in self._unread:
            try:
                received = self._socket.recv(1 << 16)
            except ConnectionResetError:
                received = b""
            if not received:
                return None
            self._unread += received
        line, self._unread = self._unread.split(b"\n", 1)
        if line.startswith(b'{"kind":'):
            return dict(json.loads(line))
        return {"kind": "text", "message": line.decode(errors="replace") + "\n"}

    def _read_until_ready(self) -> bool:
        while message := self._read_message():
            if message["kind"] == "ready":
                return True
            if message["kind"] == "error":
                self._errors.append(message)
            elif message["kind"] == "warning":
                self._warnings.append(message["message"])
            elif message["kind"] == "text":
                self._output += message["message"]
            else:
                _log.info("%s", message["message"])
        return False

    def _failure(self) -> Error:
        if self._errors:
            first = self._errors[0]
            lines = [each["message"] for each in self._errors]
        else:
            first = {"code": "program_ended", "hint": None, "file": None, "line": 0}
            lines = [f"`limn {self._name}` {_program.describe_exit(self.process.returncode)}"]
        return error_from({**first, "message": "\n".join([*lines, self._output]).rstrip()})

    def wait_until_ready(self) -> None:
        """Returns once the command has saved a run directory, which it holds until `finish`."""
        if not self._read_until_ready() or self._errors:
            self.finish()
            raise self._failure()

    def finish(self) -> None:
        """Waits for the command's end, and raises its error or passes on its warnings."""
        with contextlib.suppress(OSError):
            self._socket.send(b".", socket.MSG_NOSIGNAL)
        while self._read_until_ready():
            pass
        if self.process.wait() != 0 or self._errors:
            raise self._failure()
        for text in filter(None, [self._output.rstrip(), *self._warnings]):
            warn(text)

    def stop(self) -> None:
        self._socket.close()
        try:
            self.process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            _log.warning("`limn %s` does not stop, and is killed", self._name)
        finally:
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGKILL)
                self.process.wait()

    def __enter__(self) -> Command:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


def output_of(name: str, arguments: Iterable[str], given: bytes = b"", /, **options: Any) -> str:
    """Runs a command with `given` as its standard input, and returns its standard output."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(given)
        stdin.seek(0)
        with Command(name, arguments, options, stdin=stdin, stdout=stdout) as command:
            command.finish()
        stdout.seek(0)
        return os.fsdecode(stdout.read())
