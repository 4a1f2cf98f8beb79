"""Turns Python's values into the texts that requests and commands take."""
from __future__ import annotations

import operator
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias, TypeVar

import numpy

from limn._errors import usage_error

StrPath: TypeAlias = "str | os.PathLike[str]"
Tile: TypeAlias = tuple[int, int]
#: A tile as (x, y), a rectangle as two ranges, or either as the commands spell it: "0-3,1".
Rect: TypeAlias = tuple[int | range, int | range] | str
Tiles: TypeAlias = Rect | Sequence[Rect]
#: A number, several, or a text such as "0-3,17".
Numbers: TypeAlias = int | Iterable[int] | str
#: A line's number, a range of them, or a text such as "heat.c:40-44".
Lines: TypeAlias = int | range | str | Sequence[int | range | str]
Names: TypeAlias = str | Sequence[str]

T = TypeVar("T")


def listed(values: Any) -> list[Any]:
    """Lets a parameter that takes several things take one too."""
    if values is None:
        return []
    is_one = isinstance(values, (str, bytes, range)) or not isinstance(values, Iterable)
    return [values] if is_one else list(values)


def _chosen(name: str, values: Any) -> list[Any]:
    """No words would choose all, which is not what an empty list asks for."""
    chosen = listed(values)
    if values is not None and not chosen:
        raise usage_error(f"{name}: the list is empty; None chooses all")
    return chosen


def path_text(path: StrPath) -> str:
    """The path stays right in another process, and if the working folder changes."""
    text = os.fsdecode(path) if isinstance(path, (str, bytes, os.PathLike)) else ""
    if not text or re.match(r"\w+://", text):
        raise usage_error(f"{path!r} is not a path on this machine")
    text = re.sub("^/proc/self/", f"/proc/{os.getpid()}/", text)
    return text if os.path.isabs(text) else os.path.join(os.getcwd(), text.removeprefix("./"))


def path_texts(paths: StrPath | Iterable[StrPath] | None) -> list[str]:
    return [path_text(each) for each in listed(paths)]


def span_text(span: Any) -> str:
    if isinstance(span, range) and span and (span.step == 1 or len(span) == 1):
        return f"{span[0]}-{span[-1]}"
    if isinstance(span, SupportsIndex):
        return str(operator.index(span))
    raise usage_error(f"{span!r} is neither a whole number nor a range of them without gaps")


def _is_pair(value: Any) -> bool:
    is_sequence = isinstance(value, (tuple, list, numpy.ndarray))
    return is_sequence and all(isinstance(each, (int, numpy.integer, range)) for each in value)


def rect_text(rect: Any) -> str | None:
    if rect is None or isinstance(rect, str):
        return rect
    if not _is_pair(rect) or len(rect) != 2:
        raise usage_error(f"tile: {rect!r} is not (x, y), such as (2, 3) or (range(4), 0)")
    return ",".join(map(span_text, rect))


def is_rectangle_of_one(rect: Rect | None) -> bool:
    """The program takes such a rectangle for a tile, and leaves out the axes y and x."""
    if rect is None or isinstance(rect, str):
        return False
    lengths = [len(each) for each in rect if isinstance(each, range)]
    return set(lengths) == {1}


def tile_texts(tiles: Tiles | None) -> list[str | None]:
    return [rect_text(each) for each in ([tiles] if _is_pair(tiles) else _chosen("tile", tiles))]


def numbers_text(name: str, numbers: Numbers | None) -> str | None:
    if numbers is None or isinstance(numbers, str):
        return numbers
    if isinstance(numbers, range) and numbers.step != 1:
        numbers = list(numbers)
    return ",".join(map(span_text, _chosen(name, numbers)))


def line_texts(lines: Lines | None) -> list[str]:
    return [each if isinstance(each, str) else span_text(each) for each in _chosen("line", lines)]


def name_texts(name: str, names: Names | None) -> list[str]:
    return [str(each) for each in _chosen(name, names)]


def address_text(address: int | str | None) -> str | None:
    if address is None or isinstance(address, str):
        return address
    if not isinstance(address, SupportsIndex):
        raise usage_error(f"{address!r} is neither an address nor a name")
    return hex(address)


def items_of(name: str, mapping: Mapping[str, T] | None) -> list[tuple[str, T]]:
    if mapping is not None and not isinstance(mapping, Mapping):
        raise usage_error(f"{name} takes a dictionary, not a {type(mapping).__name__}")
    return list((mapping or {}).items())


def _texts(parameters: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A parameter that is None or False is left out, and a list is repeated."""
    for name, value in parameters.items():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, (bool, numpy.bool_)):
                if each:
                    yield name, True
            elif each is not None:
                yield name, str(int(each) if isinstance(each, int) else each)


def request_words(name: str, parameters: Mapping[str, Any]) -> list[str]:
    words = [name]
    for key, text in _texts(parameters):
        words += [key, "true" if text is True else text]
    return words


def command_words(name: str, arguments: Iterable[str], options: Mapping[str, Any]) -> list[str]:
    """No value can be taken for an option, whatever it starts with."""
    words = name.split()
    for key, text in _texts(options):
        option = "--" + key.replace("_", "-")
        if text == "":
            raise usage_error(f"{key}: the text is empty")
        words.append(option if text is True else f"{option}={text}")
    words += ["--", *arguments]
    if any("\0" in word for word in words):
        raise usage_error("a name or a path has a NUL character")
    return words
