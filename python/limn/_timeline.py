"""A place in a trace that moves as in a debugger."""
from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from limn._descriptions import step_text
from limn._parameters import Lines, Tile, Tiles, address_text, line_texts, rect_text, tile_texts
from limn._records import decode, printable
from limn._session import Session
from limn._trace_answers import State

Place = int | str
Places = Place | Sequence[Place]


def _place_texts(places: Places | None) -> list[str | None]:
    several = [places] if isinstance(places, (int, str)) else places or []
    return [address_text(each) for each in several]


def _direction(backward: bool) -> str:
    return "backward" if backward else "forward"


class Timeline:
    """Is just before `step` of `tile`, and looks at `frame` of its stack. `Run.timeline` makes one.

    Each move takes `backward=True`. A step returns whether it has moved, and it has not if the
    trace has nothing more that way. `met_gap` then tells whether the trace leaves out steps that it
    has passed, or would have gone to.
    """

    def __init__(self, session: Session, tile: Tile | None) -> None:
        self._session = session
        self.met_gap = False
        self._go_to(tile, 0, None)
        self._own_tile = self.tile

    def _go_to(self, tile: Tile | None, step: int | None, time: int | None) -> None:
        state = self._session.ask("state", tile=rect_text(tile), step=step, time=time).json
        self.tile: Tile = (state["tile"][0], state["tile"][1])
        self.step: int = state["step"]
        self.frame: int = state["own_frame"]

    def state(self) -> State:
        """Returns the tile's stack, local variables and registers."""
        reply = self._session.ask("state", tile=rect_text(self.tile), step=self.step, whole=True)
        return decode(State, reply.json)

    def seek(
        self, step: int | None = None, *, time: int | None = None, tile: Tile | None = None
    ) -> None:
        """Goes to a step or a time, or else to the tile's last step."""
        self._go_to(self.tile if tile is None else tile, step, time)
        self._own_tile = self.tile

    def _move(self, stride: str, backward: bool) -> bool:
        here = {"tile": rect_text(self.tile), "step": self.step, "frame": self.frame}
        reply = self._session.ask("move", **here, by=stride, direction=_direction(backward))
        stop, self.met_gap = reply.json["stop"], reply.json["gap"]
        if stop is not None:
            self.step, self.frame = stop["step"], stop["frame"]
        return stop is not None

    def step_instruction(self, *, backward: bool = False) -> bool:
        return self._move("instruction", backward)

    def step_into(self, *, backward: bool = False) -> bool:
        """Goes to the next line that runs, also in a call."""
        return self._move("line", backward)

    def step_over(self, *, backward: bool = False) -> bool:
        """Goes to another line of the frame, or out of it."""
        return self._move("over", backward)

    def step_out(self, *, backward: bool = False) -> bool:
        """Leaves the frame; backwards, to before it was called."""
        return self._move("out", backward)

    def resume(
        self,
        *,
        line: Lines | None = None,
        at: Places | None = None,
        watch: Places | None = None,
        read_watch: Places | None = None,
        tiles: Tiles | None = None,
        backward: bool = False,
    ) -> Literal["breakpoint", "watch", "fault", "end"]:
        """Runs to just before the nearest step that something here applies to, or that faults.

        That is an execution of a `line`, the instruction `at` an address or a function's start, or
        a write to a place in `watch` or a read of one in `read_watch`. The lines, instructions and
        faults of further `tiles` count too. The watched places stay those of the tile that the
        timeline was made for, or has last sought.
        """
        answer = self._session.ask(
            "resume",
            tile=rect_text(self.tile),
            step=self.step,
            direction=_direction(backward),
            tiles=[*(tile_texts(tiles) or []), rect_text(self._own_tile)],
            of=rect_text(self._own_tile),
            line=line_texts(line),
            watch=_place_texts(watch),
            read_watch=_place_texts(read_watch),
            **{"break": _place_texts(at)},
        ).json
        self._go_to((answer["tile"][0], answer["tile"][1]), answer["step"], None)
        reason: Literal["breakpoint", "watch", "fault", "end"] = answer["reason"]
        return reason

    def __repr__(self) -> str:
        return printable(f"<Timeline at {step_text(self.state())}>")
