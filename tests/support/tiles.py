"""Writes layouts, builds them and runs them."""
import json
from pathlib import Path

import numpy

from workspace import ROOT

EXAMPLES = ROOT / "examples/tiles"
INCLUDE = "#include <limn/device/tile.h>\n"


def layout_text(width=1, height=1, source="k.c", grid="", rest=""):
    return (
        f"[grid]\nwidth = {width}\nheight = {height}\n{grid}\n"
        f"[[kernel]]\nsource = {json.dumps(source)}\n{rest}\n"
    )


def build(work, source, width=1, height=1, name="k.c", grid="", rest="", options=()):
    """Builds one kernel on every tile into `out`. The header costs the source no line."""
    work.write({name: source, "k.toml": layout_text(width, height, name, grid, rest)})
    include = ["--flag=-include", "--flag=limn/device/tile.h"]
    work.limn("build", "k.toml", "-o", "out", *include, *options)


def run(work, *options, directory="out"):
    """The finished process, with the `prints` and the `report` of its JSON."""
    done = work.run("limn", "run", directory, "--json", *options)
    assert done.stdout, done.stderr
    *done.prints, done.report = (json.loads(line) for line in done.stdout.splitlines())
    assert (done.returncode == 0) == (done.report["ending"] == "finished"), done.stderr
    return done


def get(work, symbol, *options, directory="out"):
    work.limn("mem", "get", directory, symbol, "-o", "got.npy", *options)
    return numpy.load(work / "got.npy")


def put(work, symbol, array, *options, directory="out"):
    numpy.save(work / "given.npy", array)
    work.limn("mem", "set", directory, symbol, "given.npy", *options)


def stack_of(group):
    return [(frame["function"], frame["line"]) for frame in group["frames"]]


def contents(folder):
    """Every file under a folder, with its bytes."""
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }
