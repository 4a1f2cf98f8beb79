"""Writes Triton kernels' IR, and launches them."""
import json

import numpy

from workspace import ROOT

EXAMPLES = ROOT / "examples/triton"
GRID = ", ".join(f"%{kind}_{axis}: i32" for kind in ("size", "id") for axis in "xyz")


def kernel(parameters, body, mode="aiv"):
    """Its body starts on line 2."""
    own = "".join(f"{each}, " for each in ["%workspace: memref<?xi8>", parameters] if each)
    attributes = f'WorkspaceArgIdx = 0 : i64, global_kernel = "local", mix_mode = "{mode}"'
    return f"func.func @k({own}{GRID}) attributes {{{attributes}}} {{\n{body}\nreturn\n}}\n"


def load(name, source, kind):
    """A tensor, from a memref of its shape."""
    return (
        f"%{name}_own = memref.alloc() : memref<{kind}>\n"
        f"memref.copy %{source}, %{name}_own : memref<{kind}> to memref<{kind}>\n"
        f"%{name} = bufferization.to_tensor %{name}_own restrict writable : memref<{kind}>\n"
    )


def store(name, target, kind):
    return (
        f"bufferization.materialize_in_destination %{name} in writable %{target}"
        f" : (tensor<{kind}>, memref<{kind}>) -> ()\n"
    )


def show(name, kind, more=""):
    return f'hfusion.print "{name}" {{hex = false{more}}} %{name} : {kind}\n'


def launch(work, source, *arguments, succeeds=True):
    """The finished process, with its `records`. An array among the arguments becomes a file."""
    if isinstance(source, str):
        work.write({"k.mlir": source})
        source = "k.mlir"
    words = list(arguments)
    for place, each in enumerate(arguments):
        if isinstance(each, numpy.ndarray):
            words[place] = f"in{place}.npy"
            numpy.save(work / words[place], each)
    done = work.run("limn", "launch", source, "--print", "--json", *words)
    assert done.returncode == (0 if succeeds else 1), done.stderr
    done.records = [json.loads(line) for line in done.stdout.splitlines()]
    return done


def printed(done, prefix):
    """All that has the prefix, as one array."""
    chosen = [each for each in done.records if each.get("prefix", "").strip(" :") == prefix]
    return numpy.array([each["values"] if "values" in each else each["value"] for each in chosen])
