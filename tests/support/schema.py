import json

import jsonschema

from workspace import ROOT

SCHEMA = json.loads((ROOT / "schemas" / "debuginfo.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
