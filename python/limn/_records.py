"""Makes typed records from the protocol's JSON, by the annotations of their classes."""
from __future__ import annotations

import dataclasses
import functools
import re
import textwrap
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

_MOST_ITEMS_SHOWN = 6
_LINE_WIDTH = 120
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Converter = Callable[[Any], Any]


class Hex(int):
    """An address or a value's bits. It is an `int` that shows itself in hex."""

    __slots__ = ()

    def __repr__(self) -> str:
        return hex(self)


@dataclasses.dataclass(slots=True, repr=False)
class Record:
    """The base of all answers. `dataclasses.asdict` and `replace` work on them."""

    def __repr__(self) -> str:
        return printable(describe(self))


R = TypeVar("R", bound=Record)


def printable(text: str) -> str:
    """Spells out the control characters in a user's text, which a terminal would obey."""
    return _CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text)


def abridged(items: Sequence[object]) -> str:
    shown = [repr(each) for each in items[:_MOST_ITEMS_SHOWN]]
    if len(items) > len(shown):
        shown.append(f"... {len(items) - len(shown)} more")
    return f"[{', '.join(shown)}]"


@functools.singledispatch
def describe(record: Record) -> str:
    """Shows the members that say something. _descriptions.py has better ways for some types."""
    shown = []
    for member in dataclasses.fields(record):
        value = getattr(record, member.name)
        if value not in (None, [], {}):
            text = abridged(value) if isinstance(value, list) else repr(value)
            shown.append(f"{member.name}={text}")
    name = type(record).__name__
    if sum(map(len, shown)) <= _LINE_WIDTH:
        return f"{name}({', '.join(shown)})"
    return name + "(\n" + textwrap.indent(",\n".join(shown), "  ") + ")"


def _convert_value(value: Any) -> Any:
    """Converts a variable's value. JSON has pointers, NaN and the infinities as strings."""
    if isinstance(value, list):
        return [_convert_value(each) for each in value]
    if isinstance(value, dict):
        return {name: _convert_value(each) for name, each in value.items()}
    if value in ("nan", "inf", "-inf"):
        return float(value)
    return Hex(value, 16) if isinstance(value, str) and value.startswith("0x") else value


def _union_converter(choices: tuple[Any, ...]) -> Converter:
    """The schema's unions are of null with numbers, or with one kind of list and one other type."""
    present = [each for each in choices if each not in (None, types.NoneType)]
    lists = [each for each in present if typing.get_origin(each) is list]
    if present == [int, float]:
        return _convert_value
    for_one, for_list = _converter(present[0]), _converter((lists or present)[0])

    def convert(value: Any) -> Any:
        if value is None:
            return None
        return for_list(value) if isinstance(value, list) else for_one(value)

    return convert


def _member_converters(kind: type[Record]) -> dict[str, tuple[str, Converter]]:
    annotations = typing.get_type_hints(kind)
    return {
        each.name.removesuffix("_"): (each.name, _converter(annotations[each.name]))
        for each in dataclasses.fields(kind)
    }


def _record_converter(kind: type[Record]) -> Converter:
    """The members' converters are made at the first use, since a class may refer to itself."""
    members: dict[str, tuple[str, Converter]] = {}

    def convert(given: dict[str, Any]) -> Record:
        if not members:
            members.update(_member_converters(kind))
        values = {}
        for key, value in given.items():
            name, convert_member = members[key]
            values[name] = convert_member(value)
        return kind(**values)

    return convert


@functools.cache
def _converter(annotation: Any) -> Converter:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (types.UnionType, typing.Union):
        return _union_converter(arguments)
    if origin is list:
        convert = _converter(arguments[0])
        return lambda items: [convert(item) for item in items]
    if origin is dict:
        convert = _converter(arguments[1])
        return lambda items: {key: convert(item) for key, item in items.items()}
    if origin is tuple:
        return tuple
    if annotation is Hex:
        return lambda digits: Hex(digits, 16)
    if annotation is float:
        return float
    if annotation is Any:
        return _convert_value
    if dataclasses.is_dataclass(annotation):
        return _record_converter(annotation)
    return lambda value: value


def decode(kind: type[R], given: dict[str, Any]) -> R:
    annotation: Any = kind
    record: R = _converter(annotation)(given)
    return record
