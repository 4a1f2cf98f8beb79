"""The questions about a whole program's summary."""
from __future__ import annotations

import json
from typing import Any, Literal

from limn import answers
from limn._command import output_of
from limn._descriptions import place_text
from limn._errors import Error, usage_error
from limn._parameters import StrPath, path_text
from limn._records import R, decode
from limn._session import Opened, Session


def _subject(name: str | answers.Entity | None) -> dict[str, Any]:
    return {"id": name.id} if isinstance(name, answers.Entity) else {"name": name}


def _list_meanings(found: list[dict[str, Any]]) -> str:
    lines = []
    for number, answer in enumerate(found):
        if entity := answer.get("function") or answer["variable"]:
            meaning = f"{entity['id']} at {place_text(entity['file'], entity['line'])}"
        else:
            meaning = answer["member"]["name"]
        lines.append(f"  {number}: {meaning}")
    return "\n".join(lines)


class Summary(Opened):
    """What calls what, and what touches which data, in a program.

    A name may have any of its scopes. If it means several things, the error lists them, and `which`
    picks one by its number. Except in `offload`, a function or a variable from another answer can
    stand for a name. An answer's `complete` says whether it can be relied on, and `incomplete` why
    not.
    """

    def __init__(self, path: StrPath) -> None:
        if isinstance(path, Opened):
            self._session = Session("summary", [path._session.current_path()], path._session.folder)
        else:
            self._session = Session("summary", [path_text(path)])

    def _ask_one(self, kind: type[R], request: str, which: int | None, **parameters: Any) -> R:
        found = self._session.ask(request, **parameters).json["answers"]
        if which is None and len(found) == 1:
            return decode(kind, found[0])
        if which is not None and -len(found) <= which < len(found):
            return decode(kind, found[which])
        name = parameters.get("name") or parameters["id"]
        if which is not None:
            raise usage_error(f"which={which} is no meaning of '{name}'\n{_list_meanings(found)}")
        message = f"'{name}' has {len(found)} meanings\n{_list_meanings(found)}"
        raise Error("several_meanings", message, "which= picks one")

    def callers(
        self, function: str | answers.Entity, *, transitive: bool = False, which: int | None = None
    ) -> answers.Callers:
        choice = {**_subject(function), "transitive": transitive}
        return self._ask_one(answers.Callers, "callers", which, **choice)

    def callees(
        self, function: str | answers.Entity, *, transitive: bool = False, which: int | None = None
    ) -> answers.Callees:
        choice = {**_subject(function), "transitive": transitive}
        return self._ask_one(answers.Callees, "callees", which, **choice)

    def uses(self, variable: str | answers.Entity, *, which: int | None = None) -> answers.Uses:
        """Lists where a variable is read and written, or a member such as "s%dst" or "Grid::n"."""
        return self._ask_one(answers.Uses, "uses", which, **_subject(variable))

    def offload(
        self,
        code: str,
        *,
        directive: Literal["openacc", "openmp"] | None = None,
        which: int | None = None,
    ) -> answers.Offload:
        """Says what a function, or the loop at "FILE:LINE", needs on a device.

        For a loop it also says whether that is parallel, and can write its directive.
        """
        if not isinstance(code, str):
            raise usage_error(f"offload takes a function's name or FILE:LINE, not {code!r}")
        return self._ask_one(answers.Offload, "offload", which, name=code, directive=directive)

    def loops(self, source: str | None = None) -> list[answers.Loop]:
        """Says of each loop, or of each in one source, whether it is parallel."""
        reply = self._session.ask("loops", source=source)
        return [decode(answers.Loop, each) for each in reply.json["loops"]]

    def check(self) -> answers.PortCheck:
        """Finds faults in the program's OpenACC and OpenMP directives."""
        return decode(answers.PortCheck, self._session.ask("port_check").json)

    def unused(self, *, transitive: bool = False) -> answers.Unused:
        """Lists the functions that are never called; if `transitive`, also those only they call."""
        return decode(answers.Unused, self._session.ask("unused", transitive=transitive).json)

    def graph(
        self, function: str | answers.Entity | None = None, *, libraries: bool = False
    ) -> answers.Graph:
        """Returns the call graph of the program, or of what a function reaches."""
        reply = self._session.ask("graph", **_subject(function), libraries=libraries)
        return decode(answers.Graph, reply.json)

    def to_json(self, path: StrPath) -> None:
        """Saves the whole summary, as `limn summary extract` does."""
        output_of("summary extract", [self._session.current_path()], output=path_text(path))


def summary(path: StrPath) -> Summary:
    """Opens the summary of a binary or a run directory, or one that was saved as JSON."""
    return Summary(path)


def summary_flags(
    kind: Literal["gcc", "clang"], *, compiler: str | None = None, system_headers: bool = False
) -> list[str]:
    """Returns the flags that make a compiler put a summary into what it compiles."""
    options = {"compiler": compiler, "system_headers": system_headers, "json": True}
    return list(json.loads(output_of("summary flags", [kind], **options))["flags"])
