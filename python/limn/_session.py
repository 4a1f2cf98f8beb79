"""What the server has open for one of the package's objects."""
from __future__ import annotations

import itertools
import multiprocessing
import os
import shutil
import tempfile
import weakref
from multiprocessing.util import Finalize
from typing import Any, TypeVar

from limn._errors import Error, usage_error
from limn._parameters import request_words
from limn._server import Reply, current_server

_numbers = itertools.count(1)


def _remove_if_own(path: str, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(path, ignore_errors=True)


class TemporaryFolder:
    """A folder that is removed once the process that owns it no longer refers to it."""

    def __init__(self, path: str | None = None) -> None:
        self.path = path or tempfile.mkdtemp(prefix="limn-")
        weakref.finalize(self, _remove_if_own, self.path, os.getpid())
        if multiprocessing.parent_process() is not None:
            # A worker ends without calling what `weakref.finalize` has left.
            Finalize(self, _remove_if_own, (self.path, os.getpid()), exitpriority=0)

    def link_copy(self) -> str:
        """Returns a twin for another owner. Limn never writes to a file that it has finished."""
        twin = tempfile.mkdtemp(prefix="limn-", dir=os.path.dirname(self.path))
        return str(shutil.copytree(self.path, twin, copy_function=os.link, dirs_exist_ok=True))


class _Opening:
    """One opening of a session's files. The server closes it when this object goes."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.server = current_server()
        self.number = next(_numbers)
        weakref.finalize(self, self.server.close_session, self.number)
        self.answer = self.server.ask(self.number, 0, request_words("open", parameters)).json


class Session:
    """Shows some files as they were when it was made.

    Another process, or a new server, opens them again, and refuses them if they have changed.
    """

    def __init__(
        self, kind: str, paths: list[str], folder: TemporaryFolder | None = None, **options: Any
    ) -> None:
        self.paths = paths
        self.folder = folder
        self._options = {"kind": kind, **options}
        self._is_closed = False
        self._opening: _Opening | None = self._open()
        self.opened = self._opening.answer

    def _open(self) -> _Opening:
        return _Opening({"path": self.paths, **self._options})

    def _open_again(self) -> _Opening:
        if self._is_closed:
            raise Error("closed", f"{self.paths[0]}: this object has been closed", "open it again")
        opening = self._open()
        if opening.answer["identity"] != self.opened["identity"]:
            raise Error(
                "files_changed",
                f"{self.paths[0]}: has changed since this object was made",
                "open it again, or give each run its own output=",
                self.paths[0],
            )
        return opening

    def _current_opening(self) -> _Opening:
        opening = self._opening
        if opening is None or not opening.server.is_running():
            opening = self._opening = self._open_again()
        return opening

    def current_path(self) -> str:
        """Returns the path for a command, which must find there what this session shows."""
        self._open_again()
        return self.paths[0]

    def ask(self, request: str, other: Session | None = None, /, **parameters: Any) -> Reply:
        own = self._current_opening()
        second = other._current_opening() if other else None
        words = request_words(request, parameters)
        return own.server.ask(own.number, second.number if second else 0, words)

    def close(self) -> None:
        self._is_closed = True
        self._opening = self.folder = None

    def __getstate__(self) -> dict[str, Any]:
        """A temporary folder may go before the copy is used, so that gets its own."""
        state: dict[str, Any] = {**vars(self), "_opening": None}
        if self.folder is not None:
            state["folder"] = twin = self.folder.link_copy()
            state["paths"] = [twin + path.removeprefix(self.folder.path) for path in self.paths]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.folder = TemporaryFolder(state["folder"]) if state["folder"] else None


Self = TypeVar("Self", bound="Opened")


class Opened:
    """The base of the objects that have a session. Closing one is optional."""

    _session: Session

    @property
    def path(self) -> str:
        return self._session.paths[0]

    def _session_of(self, other: object) -> Session:
        if not isinstance(other, Opened):
            raise usage_error(f"{other!r} cannot be compared with; open it first")
        return other._session

    def close(self) -> None:
        """Frees what is held for this object, as the garbage collector otherwise does."""
        self._session.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path!r}>"
