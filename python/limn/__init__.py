"""Runs kernels, and asks about their memory, prints and traces, about binaries and about summaries.

    run = limn.run("heat.toml", parameters={"N": 16}, inputs={"field": array}, trace=True)
    run.memory("field")
    run.origin(first_nan=True).hops[-1].frames[0].line
    limn.symbolize("./app", [0x1139])[0][0].function
    limn.summary("./model").offload("physics.f90:120")

All answers come from the `limn` program. Limn's manual describes this package in python.md.
"""
from limn import _descriptions, answers
from limn._addresses import Location, Locations, Symbolizer, symbolize
from limn._binaries import debuginfo, listing, symbolize_log
from limn._errors import Error, KernelError, LimnWarning
from limn._inputs import Input
from limn._launch import launch
from limn._layouts import build, import_trace, open, run
from limn._prints import Dump, Print, PrintDifference, PrintedValue, open_dump
from limn._program import VERSION
from limn._records import Hex
from limn._run import Run
from limn._summary import Summary, summary, summary_flags
from limn._timeline import Timeline
from limn._trace_answers import Diff, Profile, State, ValueDiff, WaitProfile
from limn._viewer import Viewer
from limn.answers import Frame

__version__ = VERSION

__all__ = [
    "Diff",
    "Dump",
    "Error",
    "Frame",
    "Hex",
    "Input",
    "KernelError",
    "LimnWarning",
    "Location",
    "Locations",
    "Print",
    "PrintDifference",
    "PrintedValue",
    "Profile",
    "Run",
    "State",
    "Summary",
    "Symbolizer",
    "Timeline",
    "ValueDiff",
    "Viewer",
    "WaitProfile",
    "answers",
    "build",
    "debuginfo",
    "import_trace",
    "launch",
    "listing",
    "open",
    "open_dump",
    "run",
    "summary",
    "summary_flags",
    "symbolize",
    "symbolize_log",
]

# Importing that module has registered how the answers show themselves.
del _descriptions
