"""Reads what the crash handler writes."""
import json
import re

import jsonschema

from toolchains import frames_in
from workspace import ROOT

SCHEMA = json.loads((ROOT / "schemas/crash.schema.json").read_text())


def record_of(text):
    record = json.loads(text)
    jsonschema.validate(record, SCHEMA)
    assert text.count("\n") == 1
    return record


def sections_of(text):
    """The frames under each heading that has some."""
    parts = re.findall(r"(?m)^([a-z].*)\n((?: .*\n)+)", text)
    return {heading: frames_in(lines) for heading, lines in parts if frames_in(lines)}
