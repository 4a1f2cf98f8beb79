"""Writes limn/answers.py from the protocol's schema. Run it after each change to the schema."""
import hashlib
import json
import keyword
import sys
import textwrap
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
SCHEMA = FOLDER.parent / "schemas/protocol.schema.json"

# These are the answers that the package gives. The types that they refer to come along.
ROOTS = """RunReport PlacedSymbol PrintHeading TraceStep State ProfileRow Origin TileDiff
    TileValueDiff Write MemoryCheck WaitRow CriticalPath
    Callers Callees Uses Offload Loop PortCheck Unused Graph""".split()

OWN_TYPES = {"Hex": "Hex", "Quantity": "float", "TypedNumber": "int | float"}
PLAIN_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}

HEADER = '''"""The types of the answers. generate_answers.py writes this file from the schema."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from limn._records import Hex, Record

# `limn serve` greets with the digest of the schema that it was built with.
_PROTOCOL = "{digest}"
'''

Schema = dict[str, Any]


def wrapped(text: str, start: str, indent: str) -> str:
    return textwrap.fill(text, 97, initial_indent=start, subsequent_indent=indent)


def default_of(annotation: str) -> str:
    """Returns the rest of the line for a member that an answer may leave out."""
    if annotation.startswith(("list[", "dict[")):
        return f"{annotation} = field(default_factory={annotation[:4]})"
    if annotation == "bool":
        return "bool = False"
    may_be_none = annotation == "Any" or annotation.endswith("| None")
    return f"{annotation}{'' if may_be_none else ' | None'} = None"


def member_line(key: str, rest: str) -> str:
    """Only a long list of words can fill a line, and it is broken as Black would break it."""
    line = f"    {key}{'_' if keyword.iskeyword(key) else ''}: {rest}"
    if len(line) <= 100:
        return line
    start, _, words = line.partition("[")
    words, _, end = words.rpartition("]")
    if len(words) > 92:
        words = words.replace(", ", ",\n        ") + ","
    return f"{start}[\n        {words}\n    ]{end}"


class Generator:
    def __init__(self, definitions: dict[str, Schema]) -> None:
        self.definitions = definitions
        self.classes: dict[str, str] = {}
        self.begun: set[str] = set()  # A class may refer to itself.

    def resolve(self, schema: Schema) -> tuple[str, Schema]:
        name = schema["$ref"].rsplit("/", 1)[1]
        return name, self.definitions[name]

    def annotation(self, schema: Schema, name: str) -> str:
        """Returns the Python type for a schema. An object that needs a class gets `name`."""
        if "$ref" in schema:
            name, schema = self.resolve(schema)
            return OWN_TYPES.get(name) or self.annotation(schema, name)
        if "enum" in schema:
            return f"Literal[{', '.join(map(json.dumps, schema['enum']))}]"
        if "anyOf" in schema:
            return " | ".join(self.annotation(each, name) for each in schema["anyOf"])
        if "allOf" in schema or "properties" in schema:
            return self.define(name, schema)
        if "additionalProperties" in schema:
            return f"dict[str, {self.annotation(schema['additionalProperties'], name)}]"
        if "items" in schema:
            item = self.annotation(schema["items"], name.removesuffix("s"))
            count = schema.get("maxItems")
            return f"tuple[{', '.join([item] * count)}]" if count else f"list[{item}]"
        if "type" not in schema:
            return "Any"
        kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        return " | ".join("None" if kind == "null" else PLAIN_TYPES[kind] for kind in kinds)

    def members(self, owner: str, schema: Schema) -> list[str]:
        if "$ref" in schema:
            schema = self.resolve(schema)[1]
        lines = []
        for key, member in schema["properties"].items():
            annotation = self.annotation(member, owner + key.title().replace("_", ""))
            if "description" in member:
                lines.append(wrapped(member["description"], "    #: ", "    #: "))
            rest = annotation if key in schema["required"] else default_of(annotation)
            lines.append(member_line(key, rest))
        return lines

    def define(self, name: str, schema: Schema) -> str:
        """A class inherits from the first of its parts, and has the members of the others."""
        if name not in self.begun:
            self.begun.add(name)
            parts = schema.get("allOf", [schema])
            base = "Record"
            if "$ref" in parts[0]:
                base, parts = self.annotation(parts[0], name), parts[1:]
            lines = ["@dataclass(kw_only=True, slots=True, repr=False)", f"class {name}({base}):"]
            if "description" in schema:
                lines += [wrapped(f'"""{schema["description"]}"""', "    ", "    "), ""]
            for part in parts:
                lines += self.members(name, part)
            self.classes[name] = "\n".join(lines) + "\n"
        return name


def generate() -> str:
    contents = SCHEMA.read_bytes()
    definitions = json.loads(contents)["$defs"]
    generator = Generator(definitions)
    for name in ROOTS:
        generator.define(name, definitions[name])
    header = HEADER.format(digest=hashlib.sha256(contents).hexdigest())
    return "\n\n".join([header, *generator.classes.values()])


if __name__ == "__main__":
    Path(sys.argv[1] if sys.argv[1:] else FOLDER / "limn/answers.py").write_text(generate())
