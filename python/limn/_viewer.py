"""The viewer of a run, which is a `limn view` of its own."""
from __future__ import annotations

import atexit
import subprocess
import weakref
from html import escape

from limn._command import Command
from limn._session import Session

# A viewer goes on when the program drops it, since its user is then in the browser.
_running: dict[str, Viewer] = {}


class Viewer:
    """A running viewer. `url` holds its secret, and works only on this machine."""

    def __init__(self, session: Session, port: int | None, open_browser: bool) -> None:
        self._path = session.current_path()
        self._owner = weakref.ref(session)
        self._folder = session.folder
        options = {"port": port, "no_open": not open_browser}
        self._command = Command("view", [self._path], options, stdout=subprocess.PIPE)
        try:
            assert self._command.process.stdout is not None
            with self._command.process.stdout as output:
                self.url = output.readline().decode().strip()
            if not self.url:
                self._command.finish()
        except BaseException:
            self._command.stop()
            raise

    def wait(self) -> None:
        """Keeps a script from ending, and so the viewer, until Ctrl-C."""
        try:
            self._command.finish()
        finally:
            self.close()

    def close(self) -> None:
        if _running.get(self._path) is self:
            del _running[self._path]
        self._command.stop()
        self._folder = None

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer {self.url}>"

    def _repr_html_(self) -> str:
        return f'<a href="{escape(self.url)}" target="_blank" rel="noreferrer">Open the viewer</a>'


def viewer_of(session: Session, port: int | None, open_browser: bool) -> Viewer:
    """A directory has one viewer, so a notebook's cell that runs again leaves none behind."""
    if earlier := _running.get(session.paths[0]):
        earlier.close()
    viewer = _running[session.paths[0]] = Viewer(session, port, open_browser)
    return viewer


def close_viewer(session: Session) -> None:
    """Leaves alone the viewer that another object has started."""
    viewer = _running.get(session.paths[0])
    if viewer is not None and viewer._owner() is session:
        viewer.close()


@atexit.register
def _close_all() -> None:
    for viewer in list(_running.values()):
        viewer.close()
