"""What kernels printed, with the values as NumPy's."""
from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray

from limn import answers
from limn._descriptions import place_text
from limn._errors import usage_error
from limn._parameters import (
    Lines,
    Names,
    Numbers,
    StrPath,
    Tiles,
    line_texts,
    name_texts,
    numbers_text,
    path_texts,
    tile_texts,
)
from limn._records import Record, decode, describe, printable
from limn._server import Reply
from limn._session import Opened, Session


@dataclass(kw_only=True, slots=True, repr=False, eq=False)
class Print(answers.PrintHeading):
    """One printed record. `numpy.asarray` gives its values."""

    #: A tensor or a vector has its shape, and a single value has none. A format's values are in a
    #: row, as objects if their types differ. A string is a `str`, or None. An assert has none.
    values: NDArray[Any] = dataclasses.field(default_factory=lambda: numpy.empty(0))

    @property
    def value(self) -> Any:
        """A single value as a NumPy scalar, and otherwise the same as `values`."""
        return self.values[()]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return numpy.array(self.values, dtype) if copy else numpy.asarray(self.values, dtype)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Print) and self._key() == other._key()

    def _key(self) -> tuple[object, ...]:
        heading = [getattr(self, each.name) for each in dataclasses.fields(answers.PrintHeading)]
        bits = [numpy.asarray(each).tobytes() for each in self.values.flat]
        return (*heading, self.values.shape, *bits)

    def __str__(self) -> str:
        core = f"core {self.core}" if self.tile is None else f"tile {self.tile}"
        lane = f", lane {self.lane}" if self.lane else ""
        label = "" if self.kind in ("format", "assert") else self.prefix.strip()
        words = [f"{core}{lane}:", f"{place_text(self.file, self.line)}:", label, self.text]
        return printable(" ".join(filter(None, words)))


@describe.register
def _describe_print(record: Print) -> str:
    return f"<Print {record}>"


@dataclass(kw_only=True, slots=True, repr=False)
class PrintedValue(Record):
    """One value of a record. `index` is its place there, or in what `LIMN_CHECK_FINITE` checked."""

    record: Print
    index: tuple[int, ...]


@dataclass(kw_only=True, slots=True, repr=False)
class PrintDifference(Record):
    """Two records that differ. One is None if only the other run has it."""

    first: Print | None
    second: Print | None
    #: The place of the first value that differs; None if the records cannot be compared.
    index: tuple[int, ...] | None


def _values_of(row: dict[str, Any], elements: NDArray[Any]) -> NDArray[Any]:
    dtypes, offset, shape = row.pop("dtypes"), row.pop("offset"), row.pop("shape", None)
    if shape is None:
        shape = [] if row["kind"] in ("value", "non_finite") else [len(dtypes)]
    strings = {each["index"]: each["text"] for each in row.pop("strings", [])}
    if len(set(dtypes)) == 1 and not strings:
        found = numpy.frombuffer(elements, dtypes[0], math.prod(shape), offset)
        return found.reshape([*shape, *found.shape[1:]]).copy()
    values = numpy.empty(len(dtypes), object)
    for index, dtype in enumerate(dtypes):
        values[index] = strings.get(index, numpy.frombuffer(elements, dtype, 1, offset).copy()[0])
        offset += numpy.dtype(dtype).itemsize
    return values.reshape(shape)


def _prints_in(reply: Reply) -> list[Any]:
    """A row that is null stays None."""
    elements = reply.array(reply.json["values"])
    rows = reply.json["rows"]
    return [row and decode(Print, {"values": _values_of(row, elements), **row}) for row in rows]


def _choice(
    prefix: Names | None,
    line: Lines | None,
    tile: Tiles | None,
    core: Numbers | None,
    lane: Numbers | None,
    nth: Numbers | None = None,
) -> dict[str, Any]:
    return {
        "prefix": name_texts("prefix", prefix),
        "line": line_texts(line),
        "tiles": tile_texts(tile),
        "core": numbers_text("core", core),
        "lane": numbers_text("lane", lane),
        "nth": numbers_text("nth", nth),
    }


class Printed(Opened):
    """The questions about prints. They take the filters of `limn print`.

    The prefix "a" picks " a: ", or else those that contain it. `nth` counts among the records that
    the other filters leave.
    """

    def prints(
        self,
        prefix: Names | None = None,
        *,
        line: Lines | None = None,
        tile: Tiles | None = None,
        core: Numbers | None = None,
        lane: Numbers | None = None,
        nth: Numbers | None = None,
    ) -> list[Print]:
        """Lists the records by core, and each core's in the order in which they were printed."""
        choice = _choice(prefix, line, tile, core, lane, nth)
        return _prints_in(self._session.ask("records", **choice))

    def print_array(
        self,
        prefix: Names | None = None,
        *,
        line: Lines | None = None,
        tile: Tiles | None = None,
        core: Numbers | None = None,
        lane: Numbers | None = None,
        nth: Numbers | None = None,
    ) -> NDArray[Any]:
        """Stacks one or more records of one prefix, type and shape along a new first axis."""
        reply = self._session.ask("record_array", **_choice(prefix, line, tile, core, lane, nth))
        return reply.array(reply.json["values"])

    def first_printed_nan(
        self,
        prefix: Names | None = None,
        *,
        line: Lines | None = None,
        tile: Tiles | None = None,
        core: Numbers | None = None,
        lane: Numbers | None = None,
    ) -> PrintedValue | None:
        """Finds the first NaN or infinity. If records were lost, finding none is an error."""
        reply = self._session.ask("record_nan", **_choice(prefix, line, tile, core, lane))
        if found := _prints_in(reply):
            return PrintedValue(record=found[0], index=tuple(reply.json["index"]))
        return None

    def diff_prints(
        self,
        other: Printed,
        prefix: Names | None = None,
        *,
        tolerance: float = 0,
        relative_tolerance: float = 0,
        line: Lines | None = None,
        tile: Tiles | None = None,
        core: Numbers | None = None,
        lane: Numbers | None = None,
    ) -> PrintDifference | None:
        """Finds the first value that differs. If records were lost, finding none is an error."""
        reply = self._session.ask(
            "record_diff",
            self._session_of(other),
            tolerance=tolerance,
            relative_tolerance=relative_tolerance,
            **_choice(prefix, line, tile, core, lane),
        )
        if found := _prints_in(reply):
            index = tuple(reply.json["index"]) if "index" in reply.json else None
            return PrintDifference(first=found[0], second=found[1], index=index)
        return None


class Dump(Printed):
    """Saved print buffers, or what a launch has printed."""

    def __init__(self, session: Session) -> None:
        self._session = session


def open_dump(*paths: StrPath) -> Dump:
    """Reads saved print buffers or raw dumps of memory, all as one run."""
    if not paths:
        raise usage_error("name at least one dump")
    return Dump(Session("prints", path_texts(paths)))
