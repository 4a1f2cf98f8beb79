"""Checks JSON against schemas/protocol.schema.json, with no key allowed that it does not name."""
import functools
import json

import jsonschema

from workspace import ROOT

SCHEMA = json.loads((ROOT / "schemas/protocol.schema.json").read_text())
REQUESTS = {name: entry["properties"] for name, entry in SCHEMA["properties"].items()}


def closed(schema):
    """The schema without references, in which each object has only the keys that it lists."""
    if "$ref" in schema:
        return closed(SCHEMA["$defs"][schema["$ref"].rsplit("/", 1)[1]])
    if schema is SCHEMA["$defs"]["ValueNode"]["properties"]["inputs"]:
        return schema  # A node refers to its own type, which `validator_of` supplies.
    if "allOf" in schema:
        parts = [closed(part) for part in schema["allOf"]]
        return {
            **parts[0],
            "properties": {key: value for p in parts for key, value in p["properties"].items()},
            "required": [key for part in parts for key in part.get("required", [])],
        }
    copy = dict(schema)
    for key in copy.keys() & {"items", "additionalProperties"}:
        copy[key] = closed(copy[key])
    if "anyOf" in copy:
        copy["anyOf"] = [closed(choice) for choice in copy["anyOf"]]
    if "properties" in copy:
        copy["properties"] = {key: closed(value) for key, value in copy["properties"].items()}
        copy["additionalProperties"] = False
    return copy


@functools.cache
def validator_of(name):
    """`name` is a request's or a type's."""
    schema = REQUESTS[name]["answer"] if name in REQUESTS else SCHEMA["$defs"][name]
    recursive = {"ValueNode": closed(SCHEMA["$defs"]["ValueNode"])}
    return jsonschema.Draft202012Validator({**closed(schema), "$defs": recursive})


def check(name, answer):
    validator_of("Refusal" if "error" in answer else name).validate(answer)
    return answer
