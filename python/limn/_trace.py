"""The questions about a run's trace."""
from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from limn import answers
from limn._errors import usage_error
from limn._parameters import (
    Lines,
    Names,
    Tile,
    Tiles,
    address_text,
    line_texts,
    listed,
    name_texts,
    rect_text,
    tile_texts,
)
from limn._records import decode
from limn._session import Opened
from limn._timeline import Timeline
from limn._trace_answers import Diff, Profile, State, ValueDiff, WaitProfile


class Traced(Opened):
    """A question about one tile needs no `tile` if the trace has no other.

    Its moment is just before `step`, or before the first step at `time` or later, or else before
    the tile's last step.
    """

    def traced_tiles(self, tile: Tiles | None = None) -> list[Tile]:
        """Lists the tiles that the trace has steps of, row by row."""
        reply = self._session.ask("traced_tiles", tiles=tile_texts(tile))
        return [(x, y) for x, y in reply.json["tiles"]]

    def steps(
        self,
        tile: Tiles | None = None,
        *,
        start: int = 0,
        stop: int | None = None,
        last: int | None = None,
        function: Names | None = None,
        line: Lines | None = None,
        traps: bool = False,
    ) -> Iterator[answers.TraceStep]:
        """Yields each tile's steps from `start` up to `stop`, or of its `last` so many.

        A function or a line includes what is inlined there. `traps` keeps only the steps that trap
        or fault. `last` counts among the steps that these choose.
        """
        choice = {
            "end": stop,
            "last": last,
            "function": name_texts("function", function),
            "line": line_texts(line),
            "traps": traps,
        }
        return self._steps(self.traced_tiles(tile), start or 0, choice)

    def _steps(
        self, tiles: list[Tile], start: int, choice: dict[str, Any]
    ) -> Iterator[answers.TraceStep]:
        for tile in tiles:
            first: int | None = start
            while first is not None:
                page = self._session.ask("find_steps", tile=rect_text(tile), first=first, **choice)
                yield from (decode(answers.TraceStep, row) for row in page.json["rows"])
                first = page.json["next"]

    def state(
        self, tile: Tile | None = None, *, step: int | None = None, time: int | None = None
    ) -> State:
        """Returns a tile's stack, local variables and registers."""
        reply = self._session.ask("state", tile=rect_text(tile), step=step, time=time, whole=True)
        return decode(State, reply.json)

    def timeline(self, tile: Tile | None = None) -> Timeline:
        """Returns a place at the first step of `tile`, which steps and runs in both directions."""
        return Timeline(self._session, tile)

    def read_bytes(
        self,
        address: int | str,
        size: int,
        *,
        tile: Tile | None = None,
        step: int | None = None,
        time: int | None = None,
    ) -> list[int | None]:
        """Returns the bytes at an address or a source expression. An unknown one is None."""
        place = {"tile": rect_text(tile), "address": address_text(address)}
        reply = self._session.ask("bytes", **place, size=size, step=step, time=time)
        return list(reply.json["bytes"])

    def profile(self, tile: Tiles | None = None, *, top: int | None = None) -> Profile:
        """Counts the instructions by tile, function, line and inlined call. `top` limits each."""
        answer = self._session.ask("profile", tiles=tile_texts(tile), top=top).json
        rows = [decode(answers.ProfileRow, row) for row in answer["rows"]]
        return Profile(
            total=answer["total"],
            tiles=[row for row in rows if row.by == "tile"],
            functions=[row for row in rows if row.by == "function"],
            lines=[row for row in rows if row.by == "line"],
            inlined=[row for row in rows if row.by == "inlined"],
        )

    def waits(self, tile: Tiles | None = None, *, top: int | None = None) -> WaitProfile:
        """Adds up how long the tiles stood still, by line and by the tile that they waited for."""
        answer = self._session.ask("wait_profile", tiles=tile_texts(tile), top=top).json
        rows = [decode(answers.WaitRow, row) for row in answer["rows"]]
        return WaitProfile(total=answer["total"], rows=rows)

    def critical_path(self) -> answers.CriticalPath:
        """Returns the chain of work and messages that decides the run's length."""
        return decode(answers.CriticalPath, self._session.ask("critical_path").json)

    def writes(
        self,
        place: int | str,
        *,
        tile: Tiles | None = None,
        step: int | None = None,
        time: int | None = None,
        top: int | None = None,
    ) -> list[answers.Write]:
        """Lists the writes to an address or a source expression, or the first `top` of them.

        The moment is the one at which the expression's local variables and pointers are read.
        """
        choice = {"tiles": tile_texts(tile), "step": step, "time": time, "top": top}
        reply = self._session.ask("writes", place=address_text(place), **choice)
        return [decode(answers.Write, row) for row in reply.json["rows"]]

    def origin(
        self,
        symbol: str | None = None,
        index: int | Sequence[int] | None = None,
        *,
        first_nan: bool = False,
        register: str | None = None,
        address: int | str | None = None,
        print: answers.PrintHeading | int | None = None,
        tile: Tiles | None = None,
        step: int | None = None,
        time: int | None = None,
        nth: int | None = None,
        depth: int | None = None,
        terms: int | None = None,
    ) -> answers.Origin:
        """Follows a value back to the instruction that made it, which is the last hop.

        The value is one of these: a `symbol`'s element at `index` within one tile; the first NaN on
        some tiles, or else the first infinity; a `register`'s; the number at an `address`, which
        may be a source expression; or that of a `print` at the flat `index`. `nth` goes on to a
        later NaN or infinity, counting from 0.

        With a `depth`, the answer's `tree` has what went into the value, and shows so many `terms`
        of a loop's sum.
        """
        others = [symbol, register, address, print]
        if bool(first_nan) + sum(each is not None for each in others) != 1:
            raise usage_error("give one of symbol, first_nan, register, address and print")
        if index is not None and symbol is None and print is None:
            raise usage_error("index goes with a symbol or a print")
        if not first_nan:
            _refuse_given("nth goes with first_nan", nth)
        if depth is None:
            _refuse_given("terms goes with a depth", terms)
        choice: dict[str, Any] = {"step": step, "time": time}
        if first_nan:
            _refuse_given("first_nan finds its own step", step, time)
            choice = {"nan": "first", "tiles": tile_texts(tile), "nth": nth}
        elif print is not None:
            _refuse_given("a print has its own tile and step", tile, step, time)
            number = print.print if isinstance(print, answers.PrintHeading) else print
            choice = {"print": number, "value": index}
        else:
            choice.update(tile=rect_text(tile), register=register, address=address_text(address))
        if symbol is not None:
            choice.update(symbol=symbol, index=listed(index))
        reply = self._session.ask("origin", whole=True, depth=depth, terms=terms, **choice)
        return decode(answers.Origin, reply.json)

    def diff(
        self,
        other: Traced,
        *,
        tile: Tiles | None = None,
        ignore_counters: bool = False,
        start: int | str | None = None,
    ) -> Diff:
        """Finds where this trace and another of the same program first part, on each tile.

        `start` is an address or a function, from which on they are compared.
        """
        reply = self._session.ask(
            "diff",
            self._session_of(other),
            tiles=tile_texts(tile),
            ignore_counters=ignore_counters,
            start=address_text(start),
        )
        return decode(Diff, reply.json)

    def diff_values(
        self,
        other: Traced,
        *,
        tile: Tiles | None = None,
        tolerance: float | None = None,
        relative_tolerance: float | None = None,
    ) -> ValueDiff:
        """Finds the first sent word or value of a global that differs in another build's trace."""
        reply = self._session.ask(
            "value_diff",
            self._session_of(other),
            tiles=tile_texts(tile),
            tolerance=tolerance,
            relative_tolerance=relative_tolerance,
        )
        return decode(ValueDiff, reply.json)


def _refuse_given(problem: str, *values: object) -> None:
    if any(value is not None for value in values):
        raise usage_error(problem)
