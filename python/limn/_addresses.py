"""From addresses to functions, files and lines."""
from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, SupportsIndex, overload

import numpy

from limn._descriptions import frame_text
from limn._errors import usage_error
from limn._parameters import StrPath, path_text, path_texts
from limn._records import Hex, abridged, printable
from limn._server import Reply
from limn._session import Opened, Session
from limn.answers import Frame

_PLACES_DECODED_AT_ONCE = 1024

Query = SupportsIndex | str


class _Details(NamedTuple):
    candidates: Sequence[Frame] = ()
    reason: str | None = None
    section: str | None = None
    gpu_arch: str | None = None
    module: str | None = None
    module_offset: int = 0


_NO_DETAILS = _Details()


class Location(list[Frame]):
    """The frames at one address, the innermost first. It is empty if nothing is known there."""

    # Most addresses have no details, and a dictionary for each would double the time to make them.
    __slots__ = ("_address", "_details")
    _address: int
    _details: _Details

    @property
    def address(self) -> Hex:
        return Hex(self._address)

    @property
    def reason(self) -> str | None:
        """Why there is no source line."""
        return self._details.reason

    @property
    def candidates(self) -> list[Frame]:
        """The other functions that the linker has folded into this one."""
        return list(self._details.candidates)

    @property
    def section(self) -> str | None:
        """In an object file or a GPU's code, the section that `address` is within."""
        return self._details.section

    @property
    def gpu_arch(self) -> str | None:
        return self._details.gpu_arch

    @property
    def module(self) -> str | None:
        """In a process, the file that is mapped at the address."""
        return self._details.module

    @property
    def module_offset(self) -> Hex | None:
        return Hex(self._details.module_offset) if self._details.module_offset else None

    def __repr__(self) -> str:
        frames = ", ".join(map(frame_text, self)) or "??"
        reason = f" ({self.reason})" if self.reason else ""
        return printable(f"<Location {self.address!r}: {frames}{reason}>")


class Locations(Sequence[Location]):
    """One `Location` for each query. It holds tables, and makes the objects as they are read."""

    def __init__(self, reply: Reply) -> None:
        self._places = reply.array(reply.json["places"])
        self._frames = reply.array(reply.json["frames"])
        self._texts: list[str | None] = [None, *reply.json["texts"][1:]]

    def _decode(self, start: int, stop: int) -> Iterator[Location]:
        places, texts = self._places[start:stop].tolist(), self._texts
        base, end = places[0][1], sum(places[-1][1:4])
        frames = [
            Frame(
                function=texts[name], file=texts[file], line=line, column=column, inlined=mark > 0
            )
            for name, file, line, column, mark in self._frames[base:end].tolist()
        ]
        for address, first, count, others, reason, section, gpu_arch, module, offset in places:
            first -= base
            location = Location(frames[first : first + count])
            location._address = address
            location._details = _NO_DETAILS
            if others or reason or section or gpu_arch or module:
                candidates = frames[first + count : first + count + others]
                names = texts[reason], texts[section], texts[gpu_arch], texts[module]
                location._details = _Details(candidates, *names, offset)
            yield location

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Location]:
        for start in range(0, len(self), _PLACES_DECODED_AT_ONCE):
            yield from self._decode(start, start + _PLACES_DECODED_AT_ONCE)

    @overload
    def __getitem__(self, index: int) -> Location:
        ...

    @overload
    def __getitem__(self, index: slice) -> list[Location]:
        ...

    def __getitem__(self, index: int | slice) -> Location | list[Location]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        start = range(len(self))[index]
        return next(self._decode(start, start + 1))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, Locations)) and list(self) == list(other)

    def __repr__(self) -> str:
        return abridged(self)


def _query_text(query: Any) -> str:
    if not isinstance(query, str):
        try:
            return hex(query)
        except TypeError:
            raise usage_error(f"{query!r} is neither an address nor a name") from None
    if not query.strip() or "\n" in query.strip():
        raise usage_error(f"{query!r} is not one address or name")
    return query.strip()


def _queries_text(queries: Iterable[Query]) -> str:
    if isinstance(queries, (str, bytes)) or not isinstance(queries, Iterable):
        raise usage_error(f"give a list of addresses, such as [{queries!r}]")
    listed = queries.tolist() if isinstance(queries, numpy.ndarray) else list(queries)
    try:
        return "\n".join(map(hex, listed))
    except TypeError:
        return "\n".join(map(_query_text, listed))


class Symbolizer(Opened):
    """Keeps a binary open, or a process's saved `maps`, for many small questions.

    The options are those of `limn symbolize`.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        maps: StrPath | None = None,
        sysroot: StrPath | None = None,
        load_address: int | None = None,
        debug_dir: StrPath | Iterable[StrPath] = (),
        dwp: StrPath | None = None,
        arch: str | None = None,
        gpu: str | None = None,
        host: bool = False,
        demangle: bool = True,
    ) -> None:
        if (path is None) == (maps is None):
            raise usage_error("give either a binary's path or maps=")
        if maps is None and sysroot is not None:
            raise usage_error("sysroot goes with maps")
        if maps is not None and (load_address is not None or gpu is not None):
            raise usage_error("maps goes with neither load_address nor gpu")
        self._is_mangled = not demangle
        self._session = Session(
            "binary" if maps is None else "process",
            path_texts(path if maps is None else maps),
            sysroot=None if sysroot is None else path_text(sysroot),
            load_address=load_address,
            debug_dir=path_texts(debug_dir),
            dwp=None if dwp is None else path_text(dwp),
            arch=arch,
            gpu=gpu,
            host=host,
        )

    def symbolize(self, addresses: Iterable[Query]) -> Locations:
        """Takes numbers, and texts such as "0x1139" or "main+0x20"."""
        queries = _queries_text(addresses)
        return Locations(self._session.ask("symbolize", queries=queries, mangled=self._is_mangled))

    def find(self, name: str) -> Locations:
        """Returns all places that "NAME" or "NAME+OFFSET" can mean."""
        choice = {"queries": _query_text(name), "mangled": self._is_mangled, "all": True}
        return Locations(self._session.ask("symbolize", **choice))


def symbolize(path: StrPath | None, addresses: Iterable[Query], **options: Any) -> Locations:
    """Returns the frames at each address of a binary. The options are those of `Symbolizer`."""
    with Symbolizer(path, **options) as symbolizer:
        return symbolizer.symbolize(addresses)
