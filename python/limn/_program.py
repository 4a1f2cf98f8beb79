"""Finds and starts the `limn` program, and keeps its sockets out of forked processes."""
from __future__ import annotations

import fcntl
import os
import shutil
import socket
import subprocess
import sysconfig
import tempfile
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from limn._errors import Error

VERSION = "0.2.0"

_SEND_BUFFER_SIZE = 1 << 20

Stream = int | IO[bytes]

# A child ends when its socket is closed, so no forked process may keep a copy. Forking waits for
# this lock, which is held from the making of a socket until it is listed.
_fork_lock = threading.RLock()
_sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()
_processes: weakref.WeakSet[subprocess.Popen[bytes]] = weakref.WeakSet()


def _forget_parents_children() -> None:
    global _fork_lock
    _fork_lock = threading.RLock()
    for each in list(_sockets):
        each.close()
    for process in list(_processes):
        process.poll()  # It finds that this is not its parent, and counts as ended.


os.register_at_fork(
    before=lambda: _fork_lock.acquire(),
    after_in_parent=lambda: _fork_lock.release(),
    after_in_child=_forget_parents_children,
)


def _above_standard_streams(given: socket.socket) -> socket.socket:
    """A daemon has closed those, and in a child their numbers are taken."""
    if given.fileno() > 2:
        return given
    with given:
        return socket.socket(fileno=fcntl.fcntl(given, fcntl.F_DUPFD_CLOEXEC, 3))


def socket_pair(kind: int = socket.SOCK_STREAM) -> tuple[socket.socket, socket.socket]:
    with _fork_lock:
        first, second = socket.socketpair(socket.AF_UNIX, kind)
        pair = _above_standard_streams(first), _above_standard_streams(second)
        _sockets.update(pair)
    for each in pair:
        each.setblocking(True)
        each.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_SIZE)
    return pair


def anonymous_file() -> int:
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def find_program() -> str:
    """Takes LIMN_PROGRAM, or else the program that was installed with this package, or PATH's."""
    if named := os.environ.get("LIMN_PROGRAM"):
        if found := shutil.which(named):
            return os.path.abspath(found)
        raise Error("no_program", f"LIMN_PROGRAM is {named}, which is no program", "correct it")
    folders = [*os.get_exec_path(), sysconfig.get_path("scripts")]
    packages = Path(__file__).resolve().parent.parent
    if packages.match("lib/python3/dist-packages"):
        folders.insert(0, str(packages.parents[2] / "bin"))
    if found := shutil.which("limn", path=os.pathsep.join(folders)):
        return os.path.abspath(found)
    raise Error(
        "no_program",
        "the program `limn` is not on PATH",
        "install Limn with its .deb or `cmake --install`, and put its bin folder on PATH, "
        "or name the program in LIMN_PROGRAM",
    )


def start(
    words: Sequence[str],
    *,
    stdin: Stream,
    stdout: Stream,
    stderr: Stream,
    descriptors: Sequence[int] = (),
) -> subprocess.Popen[bytes]:
    """A session of its own keeps the terminal's and Jupyter's Ctrl-C from the child."""
    try:
        with _fork_lock:
            process = subprocess.Popen(
                words,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=descriptors,
                env={**os.environ, "LIMN_CLIENT": "python"},
                start_new_session=True,
            )
            _processes.add(process)
    except OSError as error:
        raise Error("no_program", f"{words[0]} cannot be started: {error.strerror}") from None
    return process


def describe_exit(status: int) -> str:
    return f"was ended by signal {-status}" if status < 0 else f"ended with exit code {status}"
