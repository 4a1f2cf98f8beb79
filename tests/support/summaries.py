"""Compiles with the plugins, and reads what they say."""
import functools
import json
import os
import subprocess

import jsonschema

from workspace import BUILD, ROOT

VALIDATOR = jsonschema.Draft202012Validator(
    json.loads((ROOT / "schemas" / "summary.schema.json").read_text())
)
C_COMPILERS = ["gcc", "clang-19"]
CXX_COMPILERS = ["g++", "clang++-19"]


@functools.cache
def with_plugin(compiler, *options):
    kind = "clang" if "clang" in compiler else "gcc"
    words = ["limn", "summary", "flags", kind, "--compiler", compiler, *options]
    # A plugin that has to be built stays out of the user's own cache.
    environment = {**os.environ, "XDG_CACHE_HOME": str(BUILD / "cache")}
    return f"{compiler} {subprocess.check_output(words, text=True, env=environment).strip()}"


@functools.cache
def version_of(compiler):
    return int(subprocess.check_output([compiler, "-dumpversion"], text=True).split(".")[0])


class Summary:
    def __init__(self, work, *files, is_checked=True):
        self.json = json.loads(work.limn("summary", "extract", *files))
        if is_checked:
            VALIDATOR.validate(self.json)
        self.files = list(self.json["files"].values())
        self.functions = [
            function
            for file in self.files
            for group in (file["functions"], *file["modules"].values())
            for function in group.values()
        ]

    def __getitem__(self, name):
        everything = [*self.functions, *self.json["external functions"].values()]
        [function] = [each for each in everything if each["uname"] == name]
        return function

    def variable(self, name):
        groups = [self.json["external variables"]]
        for file in self.files:
            groups += [file["variables"], *file["module variables"].values()]
            groups += file["common blocks"].values()
        [variable] = [group[name] for group in groups if name in group]
        return variable

    def follow(self, reference):
        """What a reference names, by the rules of the manual."""
        if "file" not in reference:
            kind = "variable" if "variable" in reference else "function"
            return self.json[f"external {kind}s"][reference[kind]]
        file = self.json["files"][reference["file"]]
        module = reference.get("module")
        if "function" in reference:
            group = file["modules"][module] if module else file["functions"]
            function = group[reference["function"]]
            if "variable" not in reference:
                return function
            return {**function["parameters"], **function["variables"]}[reference["variable"]]
        if "common" in reference:
            return file["common blocks"][reference["common"]][reference["variable"]]
        group = file["module variables"][module] if module else file["variables"]
        return group[reference["variable"]]

    def name_of(self, reference):
        found = self.follow(reference)
        return found.get("uname", found["name"])

    def names(self, references):
        return sorted(self.name_of(each) for each in references)

    def calls(self, name):
        return [self.name_of(call["function"]) for call in self[name]["calls"]]

    def values(self, bindings):
        """A constant's text, a variable's name, or the names within an expression."""
        return [
            each.get("constant")
            or (self.name_of(each["variable"]) if "variable" in each else self.names(each["from"]))
            for each in bindings
        ]

    def lines(self, function, kind, variable):
        return sorted(
            {
                int(each["lineno"])
                for each in self[function]["accesses"]
                if each["type"] == kind and self.name_of(each["variable"]) == variable
            }
        )


def summarize(work, compiler, sources, flags=""):
    """Each source is compiled to an object, and they are merged."""
    work.write(sources)
    units = [name for name in sources if not name.endswith(".h")]
    work.shell(f"{with_plugin(compiler)} {flags} -c {' '.join(units)}")
    summary = Summary(work, *(name.rsplit(".")[0] + ".o" for name in units))
    work.write({"summary.json": json.dumps(summary.json)})
    return summary


def ask_all(work, command, *words, file="summary.json"):
    text = work.limn("summary", command, file, *words, "--json")
    return [json.loads(line) for line in text.splitlines()]


def ask(work, command, *words, file="summary.json"):
    [answer] = ask_all(work, command, *words, file=file)
    return answer


def names_in(entries, key="name"):
    return [entry[key] for entry in entries]
