"""The answers about a trace that have more than the protocol's members."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from limn import answers
from limn._descriptions import block_text, place_text, step_text
from limn._records import Record, describe


class State(answers.State):
    """A tile just before one of its steps."""

    __slots__ = ()

    @property
    def locals(self) -> dict[str, Any]:
        """The variables of the innermost frame of the user's own code. An unknown one is None."""
        return {local.name: local.value for local in self.stack[self.own_frame].locals}


@dataclass(kw_only=True, slots=True, repr=False)
class Profile(Record):
    """How many instructions ran where. Each list has the hottest first."""

    total: int
    tiles: list[answers.ProfileRow]
    functions: list[answers.ProfileRow]
    lines: list[answers.ProfileRow]
    inlined: list[answers.ProfileRow]


@dataclass(kw_only=True, slots=True, repr=False)
class Diff(Record):
    """How two traces compare, tile by tile."""

    tiles: list[answers.TileDiff]

    @property
    def differences(self) -> list[answers.TileDiff]:
        """The tiles on which the traces part, are cut, or were not compared."""
        return [each for each in self.tiles if each.difference != "none"]

    @property
    def same(self) -> bool:
        return not self.differences


@dataclass(kw_only=True, slots=True, repr=False)
class ValueDiff(Record):
    """How the values of two builds compare, tile by tile."""

    tiles: list[answers.TileValueDiff]

    @property
    def differences(self) -> list[answers.TileValueDiff]:
        """The tiles on which a value differs, or a trace lacks steps or values."""
        return [each for each in self.tiles if each.difference != "none"]

    @property
    def same(self) -> bool:
        return not self.differences


@dataclass(kw_only=True, slots=True, repr=False)
class WaitProfile(Record):
    """How long tiles stood still. The longest wait comes first."""

    total: int
    rows: list[answers.WaitRow]


@describe.register
def _describe_profile(profile: Profile) -> str:
    lines = [
        f"{row.own_count / profile.total:6.1%}  {place_text(row.file, row.line)}"
        f" in {row.function or '??'}"
        for row in profile.lines[:10]
    ]
    return block_text(f"Profile of {profile.total:,} instructions; the hottest lines:", lines)


@describe.register
def _describe_diff(diff: Diff) -> str:
    lines = []
    for each in diff.differences:
        step = next(filter(None, each.steps), None)
        what = f" of {each.what}" if each.what else ""
        place = step_text(step) if step else f"tile {each.tile}"
        lines.append(f"{each.difference or 'not compared'}{what}: {place}")
    agreeing = len(diff.tiles) - len(lines)
    return block_text(f"Diff: the traces agree on {agreeing} of {len(diff.tiles)} tiles", lines)


@describe.register
def _describe_value_diff(diff: ValueDiff) -> str:
    lines = []
    for each in diff.differences:
        step = next(filter(None, each.steps), None)
        place = step_text(step) if step else f"tile {each.tile}"
        values = " and ".join("?" if value is None else repr(value) for value in each.values)
        lines.append(
            f"{each.what} is {values}: {place}" if each.what else f"{each.difference}: {place}"
        )
    agreeing = len(diff.tiles) - len(lines)
    return block_text(
        f"ValueDiff: the values agree on {agreeing} of {len(diff.tiles)} tiles", lines
    )


@describe.register
def _describe_waits(waits: WaitProfile) -> str:
    lines = [
        f"{row.time:,}: tile {row.tile}, {row.kind}{f' with {row.peer}' if row.peer else ''}"
        f" at {place_text(row.file, row.line)}"
        for row in waits.rows[:10]
    ]
    return block_text(f"WaitProfile of {waits.total:,} in all; the longest:", lines)
