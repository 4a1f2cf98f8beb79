"""The functions that make or open a run directory."""
from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy
from numpy.typing import ArrayLike

from limn._errors import usage_error
from limn._inputs import Feed, Input
from limn._parameters import (
    Names,
    StrPath,
    Tiles,
    address_text,
    items_of,
    listed,
    name_texts,
    path_text,
    span_text,
    tile_texts,
)
from limn._run import Run, make_session
from limn._session import Session, TemporaryFolder

Parameters = Mapping[str, int | float | str]


def _setting(name: str, value: object) -> str:
    if isinstance(value, (bool, numpy.bool_)):
        return f"{name}={int(value)}"
    if not isinstance(value, (int, float, str, numpy.integer, numpy.floating)):
        raise usage_error(f"parameters: {name} must be a number or a string, not {value!r}")
    return f"{name}={int(value) if isinstance(value, int) else value}"


def _build_options(parameters: Parameters | None, flags: Names, dump_ir: bool) -> dict[str, Any]:
    settings = [_setting(name, value) for name, value in items_of("parameters", parameters)]
    return {"set": settings, "flag": listed(flags), "dump_ir": dump_ir}


def _choose_output(output: StrPath | None) -> tuple[str, TemporaryFolder | None]:
    if output is not None:
        return path_text(output), None
    folder = TemporaryFolder()
    return os.path.join(folder.path, "run"), folder


def open(path: StrPath) -> Run:
    """Opens a run directory as it is now."""
    return Run(Session("run", [path_text(path)]))


def build(
    layout: StrPath,
    output: StrPath | None = None,
    *,
    parameters: Parameters | None = None,
    flags: Names = (),
    dump_ir: bool = False,
) -> Run:
    """Compiles a layout, as `limn build` does. `run` takes the result."""
    directory, folder = _choose_output(output)
    options = {"output": directory, **_build_options(parameters, flags, dump_ir)}
    return Run(make_session(directory, folder, "build", [path_text(layout)], options))


def run(
    layout: StrPath,
    output: StrPath | None = None,
    *,
    parameters: Parameters | None = None,
    inputs: Mapping[str, ArrayLike | Input] | None = None,
    flags: Names = (),
    dump_ir: bool = False,
    trace: bool = False,
    trace_tile: Tiles | None = None,
    trace_function: Names | None = None,
    time_limit: float = 30,
    instruction_limit: int | None = None,
    checks: bool = True,
    stop_on_nan: bool = False,
    jitter: int | None = None,
    races: int | None = None,
    threads: int | None = None,
) -> Run:
    """Builds a layout if that is needed, gives its symbols the `inputs`, and runs it.

    A layout starts from its sources' values and these inputs alone. Without `output`, the run is in
    a temporary folder that lasts as long as the result. A kernel that fails raises nothing: see
    `Run.ok` and `Run.check`. A `time_limit` of 0 is none. Other options are those of `limn run`.

    `layout` may also be a `Run`, whose build and values are copied to the output. So is a run
    directory's path, which without an `output` is run in place, and then keeps the inputs.
    """
    options = _build_options(parameters, flags, dump_ir)
    path = layout._session.current_path() if isinstance(layout, Run) else path_text(layout)
    is_built = os.path.isdir(path)
    if is_built and any(options.values()):
        raise usage_error(f"parameters, flags and dump_ir go with a layout, and {path} is built")
    if is_built and output is None and not isinstance(layout, Run):
        output = path
    directory, folder = _choose_output(output)
    options.update(
        output=directory,
        reset=not is_built,
        trace=bool(trace),
        trace_tile=tile_texts(trace_tile),
        trace_function=name_texts("trace_function", trace_function),
        time_limit=time_limit,
        instruction_limit=instruction_limit,
        no_checks=not checks,
        stop_on_nan=bool(stop_on_nan),
        jitter=jitter,
        races=races,
        threads=threads,
        input=[],
    )
    with contextlib.ExitStack() as stack:
        feeds = []
        for symbol, given in items_of("inputs", inputs):
            whole = given if isinstance(given, Input) else Input(given)
            feeds.append(stack.enter_context(contextlib.closing(Feed(symbol, whole.values))))
            options["input"].append(f"{whole._target(symbol)}={feeds[-1].path}")
        session = make_session(directory, folder, "run", [path], options, feeds)
    return Run(session)


def _with_cores(files: StrPath | Iterable[StrPath] | Mapping[int | range, StrPath]) -> list[str]:
    if isinstance(files, Mapping):
        return [f"{span_text(cores)}={path_text(path)}" for cores, path in files.items()]
    return [path_text(each) for each in listed(files)]


def import_trace(
    logs: StrPath | Sequence[StrPath] | Mapping[int | range, StrPath],
    output: StrPath | None = None,
    *,
    program: StrPath | Sequence[StrPath] | Mapping[int | range, StrPath] = (),
    load_address: int | None = None,
    format: str | None = None,
    width: int | None = None,
    offset: tuple[int, int] | None = None,
    tile: Tiles | None = None,
    cycles: range | None = None,
    memory_model: Literal["shared", "private"] | None = None,
    ignore_mismatch: bool = False,
) -> Run:
    """Makes a run directory from simulators' logs, as `limn trace import` does.

    In a dictionary, a log's key is its first core, and a program's is the cores that run it.
    """
    directory, folder = _choose_output(output)
    options = {
        "output": directory,
        "program": _with_cores(program),
        "load_address": address_text(load_address),
        "format": format,
        "width": width,
        "offset": None if offset is None else ",".join(map(span_text, offset)),
        "tile": tile_texts(tile),
        "cycles": None if cycles is None else span_text(cycles),
        "memory_model": memory_model,
        "ignore_mismatch": ignore_mismatch,
    }
    return Run(make_session(directory, folder, "trace import", _with_cores(logs), options))
