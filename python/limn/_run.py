"""A run directory: its outcome, its memory, and its exports."""
from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike, NDArray

from limn import _notebook, _parquet
from limn._command import Command, output_of
from limn._errors import Error
from limn._inputs import Feed, as_array
from limn._parameters import (
    Rect,
    StrPath,
    Tiles,
    is_rectangle_of_one,
    path_text,
    rect_text,
    tile_texts,
)
from limn._prints import Printed
from limn._records import decode, printable
from limn._session import Session, TemporaryFolder
from limn._trace import Traced
from limn._viewer import Viewer, close_viewer, viewer_of
from limn.answers import MemoryCheck, PlacedSymbol, RunReport


def make_session(
    directory: str,
    folder: TemporaryFolder | None,
    name: str,
    arguments: list[str],
    options: dict[str, Any],
    feeds: Sequence[Feed] = (),
) -> Session:
    """Runs a command, and opens its directory before any other command can change that."""
    with Command(name, arguments, options, feeds=feeds) as command:
        command.wait_until_ready()
        session = Session("run", [directory], folder)
        command.finish()
    return session


class Run(Printed, Traced):
    """A run directory as it was when this object was made. Later runs there do not change it.

    `limn.run`, `limn.build`, `limn.import_trace` and `limn.open` make one. Any number of threads
    may ask it questions. A tile is (x, y), and an array's axes are y, x and then the variable's.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._report: RunReport | None = None

    def __fspath__(self) -> str:
        return self.path

    @property
    def width(self) -> int:
        return int(self._session.opened["run"]["width"])

    @property
    def height(self) -> int:
        return int(self._session.opened["run"]["height"])

    @property
    def has_trace(self) -> bool:
        return bool(self._session.opened["run"]["has_trace"])

    @property
    def has_report(self) -> bool:
        """It is false for a build that has not run, and for an imported trace."""
        return bool(self._session.opened["run"]["has_report"])

    @property
    def report(self) -> RunReport:
        """How the run ended, with the stacks of the tiles that did not finish."""
        if self._report is None:
            self._report = decode(RunReport, self._session.ask("report").json)
        return self._report

    @property
    def ok(self) -> bool:
        """Whether it has run, and all tiles have finished without a fault."""
        return self.has_report and self.report.ending == "finished"

    def check(self) -> Run:
        """Returns this run if it is `ok`, and otherwise raises an error with its report."""
        if self.report.ending != "finished":
            raise Error("run_failed", repr(self.report))
        return self

    def symbols(self, part: str | None = None, *, tile: Rect | None = None) -> list[PlacedSymbol]:
        """Lists the global and static variables whose names contain `part`."""
        reply = self._session.ask("find_symbols", part=part, tiles=rect_text(tile))
        return [decode(PlacedSymbol, row) for row in reply.json["rows"]]

    def memory(
        self,
        symbol: str,
        *,
        tile: Rect | None = None,
        order: str | None = None,
        step: int | None = None,
        time: int | None = None,
        initial: bool = False,
        masked: bool = False,
    ) -> NDArray[Any]:
        """Returns a variable on all tiles as one array, as the run left it.

        One `tile` has no axes y and x, and a rectangle keeps them.
        `order` arranges the axes: "y*n0,x*n1" lays the tiles'
        blocks side by side. `step` and `time` choose the moment just before them in the trace, and
        `initial` the start. Values that the trace does not tell are an error unless `masked`.
        """
        reply = self._session.ask(
            "array",
            symbol=symbol,
            tiles=rect_text(tile),
            order=order,
            step=step,
            time=time,
            initial=initial,
            masked=masked,
        )
        array = reply.array(reply.json["values"])
        return array[None, None] if order is None and is_rectangle_of_one(tile) else array

    def check_memory(
        self,
        symbol: str,
        reference: ArrayLike,
        *,
        tolerance: float | None = None,
        relative_tolerance: float | None = None,
        tile: Rect | None = None,
        order: str | None = None,
        step: int | None = None,
        time: int | None = None,
        top: int | None = None,
    ) -> MemoryCheck:
        """Compares a variable with a reference, and lists the first `top` wrong elements.

        The reference has the shape that `memory` gives, or is one matrix of the tiles' blocks.
        """
        with tempfile.NamedTemporaryFile(prefix="limn-", suffix=".npy") as file:
            numpy.save(file, as_array(symbol, reference))
            file.flush()
            reply = self._session.ask(
                "check",
                symbol=symbol,
                file=file.name,
                tolerance=tolerance,
                relative_tolerance=relative_tolerance,
                tiles=rect_text(tile),
                order=order,
                step=step,
                time=time,
                top=top,
            )
        return decode(MemoryCheck, reply.json)

    def set_memory(
        self, symbol: str, values: ArrayLike, *, tile: Rect | None = None, order: str | None = None
    ) -> None:
        """Gives a variable the values that the next `limn.run` of this directory starts from."""
        path = self._session.current_path()
        options = {"tile": rect_text(tile), "order": order}
        with contextlib.closing(Feed(symbol, values)) as feed:
            arguments = [path, symbol, feed.path]
            folder = self._session.folder
            self._session = make_session(path, folder, "mem set", arguments, options, [feed])

    def to_parquet(self, folder: StrPath, *, tile: Tiles | None = None) -> None:
        """Writes the trace as the tables steps, accesses, messages and sites. It needs pyarrow.

        Each table is a folder of numbered parts. An earlier export there is replaced.
        """
        _parquet.export(self._session, path_text(folder), tile_texts(tile))

    def to_timeline(self, path: StrPath, *, tile: Tiles | None = None) -> None:
        """Writes a timeline of calls and tasks that Perfetto opens."""
        directory = self._session.current_path()
        output_of("trace export", [directory], output=path_text(path), tile=tile_texts(tile))

    def to_html(self, path: StrPath, *, size_limit: float | None = None) -> None:
        """Writes the viewer as one page that works offline. `size_limit` is in megabytes."""
        directory = self._session.current_path()
        output_of("view", [directory], export=path_text(path), size_limit=size_limit)

    def view(self, *, port: int | None = None, open_browser: bool = True) -> Viewer:
        """Starts the viewer, which runs until it or this run is closed, or Python ends."""
        return viewer_of(self._session, port, open_browser)

    def close(self) -> None:
        close_viewer(self._session)
        super().close()

    def _outcome(self) -> str:
        if self.has_report:
            try:
                return repr(self.report)
            except Error as error:
                return str(error)
        is_imported = self._session.opened["run"]["is_imported"]
        return "an imported trace" if is_imported else "built, and without results"

    def __repr__(self) -> str:
        return printable(f"<Run {self.path}: {self._outcome()}>")

    def _repr_html_(self) -> str:
        return _notebook.run_html(self)
