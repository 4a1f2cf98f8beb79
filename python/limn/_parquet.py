"""Writes a trace's tables as Parquet, a part at a time, through pyarrow."""
from __future__ import annotations

import contextlib
import importlib
import io
import os
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

from limn._errors import Error
from limn._parameters import rect_text
from limn._server import Reply
from limn._session import Session

_STEP_TABLES = ("steps", "accesses", "messages")
_TABLES = (*_STEP_TABLES, "sites")
_PART_NAME = re.compile(r"part-\d{5,}\.parquet")
_ROW_GROUPS_IN_A_PART = 64
_MARK = {"limn_tables": "1"}

_NULLABLE_COLUMNS = {"time", "task", "handler", "addr", "value", "as_float"}

# Readers pass over groups of rows by the least and the greatest values of these columns.
_SEARCHED_COLUMNS = ["x", "y", "step", "time", "addr"]

# These columns rise evenly or repeat. A dictionary would be slower, and no smaller.
_DIFFERENCE_COLUMNS = {"x", "y", "step", "time", "site", "addr", "size", "sequence"}


def _import(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        hint = "install it, as with `pip install pyarrow`"
        raise Error("no_pyarrow", f"writing Parquet needs pyarrow: {error}", hint) from None


class _TableWriter:
    """Writes one table's parts. Each table that it is given becomes a group of rows."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._output: IO[bytes] = io.BytesIO()
        self._file: Any = None
        self._count = 0

    def write(self, table: Any) -> None:
        part, place = divmod(self._count, _ROW_GROUPS_IN_A_PART)
        self._count += 1
        if place == 0:
            self.close()
            differences = _DIFFERENCE_COLUMNS.intersection(table.column_names)
            self._output = (self._folder / f"part-{part:05}.parquet").open("wb")
            self._file = _import("pyarrow.parquet").ParquetWriter(
                self._output,
                table.schema.with_metadata(_MARK),
                compression="zstd",
                use_dictionary=False,
                write_statistics=_SEARCHED_COLUMNS,
                column_encoding=dict.fromkeys(differences, "DELTA_BINARY_PACKED"),
            )
        if table.num_rows:
            self._file.write_table(table)

    def close(self) -> None:
        with self._output:
            if self._file is not None:
                self._file.close()


def _parts_of(session: Session, tiles: list[str | None]) -> Iterator[Reply]:
    reply = session.ask("columns", tiles=tiles)
    yield reply
    while start := reply.json["next"]:
        tile = rect_text(start["tile"])
        reply = session.ask("columns", tiles=tiles, tile=tile, step=start["step"])
        yield reply


def _write_part(writer: _TableWriter, reply: Reply, name: str) -> None:
    arrow = _import("pyarrow")
    rows = reply.json[name]["step"]["shape"][0]
    fields, columns = [], []
    for key, described in reply.json[name].items():
        column = arrow.array(reply.array(described))
        fields.append(arrow.field(key, column.type, nullable=key in _NULLABLE_COLUMNS))
        columns.append(column if len(column) == rows else arrow.nulls(rows, column.type))
    writer.write(arrow.table(columns, schema=arrow.schema(fields)))


def _write_steps(session: Session, tiles: list[str | None], folder: Path) -> None:
    """The server reads the next part while threads here compress the last."""
    with contextlib.ExitStack() as stack:
        writers = {
            name: stack.enter_context(contextlib.closing(_TableWriter(folder / name)))
            for name in _STEP_TABLES
        }
        threads = stack.enter_context(ThreadPoolExecutor(len(writers)))
        writing: list[Future[None]] = []
        for reply in _parts_of(session, tiles):
            for each in writing:
                each.result()
            writing = [threads.submit(_write_part, writers[name], reply, name) for name in writers]
        for each in writing:
            each.result()


def _site_schema() -> Any:
    arrow = _import("pyarrow")
    text, number, truth = arrow.string(), arrow.int32(), arrow.bool_()
    frame = {"function": text, "file": text, "line": number, "column": number, "inlined": truth}
    own = {"site": number, "addr": arrow.uint64(), "asm": text, **frame, "line_text": text}
    own.update(frames=arrow.list_(arrow.struct(frame.items())), trap=truth, fault=truth)
    return arrow.schema(own.items())


def _write_sites(session: Session, folder: Path) -> None:
    """A site has its innermost frame in columns of their own, which most queries want."""
    schema = _site_schema()
    with contextlib.closing(_TableWriter(folder / "sites")) as writer:
        page, has_more = 0, True
        while has_more:
            answer = session.ask("sites", page=page).json
            rows = [
                {**row, **next(iter(row["frames"]), {}), "addr": int(row["addr"], 16)}
                for row in answer["rows"]
            ]
            writer.write(_import("pyarrow").Table.from_pylist(rows, schema))
            page, has_more = page + 1, answer["has_more"]


def _is_own_part(path: Path) -> bool:
    if not _PART_NAME.fullmatch(path.name):
        return False
    try:
        with path.open("rb") as file:
            marks = _import("pyarrow.parquet").read_schema(file).metadata or {}
    except (OSError, ValueError):
        return False
    return b"limn_tables" in marks


def _check_is_replaceable(table: Path) -> None:
    if not os.path.lexists(table):
        return
    if table.is_symlink() or not table.is_dir() or not all(map(_is_own_part, table.iterdir())):
        message = f"{table}: Limn did not write all of this, and would have to replace it"
        raise Error("bad_input", message, "move it away, or name another folder", str(table))


def _move_in(staging: Path, folder: Path) -> None:
    """All old tables leave before a new one comes, so that two exports are never mixed."""
    for name in _TABLES:
        _check_is_replaceable(folder / name)
    for name in _TABLES:
        with contextlib.suppress(FileNotFoundError):
            (folder / name).rename(staging / f"old-{name}")
    for name in _TABLES:
        (staging / name).rename(folder / name)


def export(session: Session, path: str, tiles: list[str | None]) -> None:
    session.ask("traced_tiles", tiles=tiles)
    _import("pyarrow.parquet")
    folder = Path(path)
    try:
        for name in _TABLES:
            _check_is_replaceable(folder / name)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".limn-", dir=folder) as staging:
            _write_steps(session, tiles, Path(staging))
            _write_sites(session, Path(staging))
            _move_in(Path(staging), folder)
    except OSError as error:
        message = f"{path}: cannot be written: {error.strerror or error}"
        raise Error("bad_input", message, file=path) from None
