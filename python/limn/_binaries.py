"""The commands that turn a binary or a log into one document."""
from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from limn._command import output_of
from limn._parameters import Names, StrPath, name_texts, path_text, path_texts


def _code_options(
    function: Names | None,
    remap: Mapping[str, StrPath] | None,
    debug_dir: StrPath | Iterable[StrPath],
) -> dict[str, Any]:
    return {
        "function": name_texts("function", function),
        "remap": [f"{old}={path_text(new)}" for old, new in (remap or {}).items()],
        "debug_dir": path_texts(debug_dir),
    }


def debuginfo(
    path: StrPath,
    *,
    function: Names | None = None,
    source_lines: Literal["all", "used", "none"] | None = None,
    remap: Mapping[str, StrPath] | None = None,
    debug_dir: StrPath | Iterable[StrPath] = (),
    gpu: str | None = None,
    host: bool = False,
) -> dict[str, Any]:
    """Returns a binary's debuginfo.json, as `limn debuginfo` writes it."""
    options = _code_options(function, remap, debug_dir)
    options.update(source_lines=source_lines, gpu=gpu, host=host)
    return dict(json.loads(output_of("debuginfo", [path_text(path)], **options)))


def listing(
    path: StrPath,
    *,
    function: Names | None = None,
    remap: Mapping[str, StrPath] | None = None,
    debug_dir: StrPath | Iterable[StrPath] = (),
    gpu: str | None = None,
    host: bool = False,
) -> str:
    """Returns the instructions between the source lines that they came from."""
    options = _code_options(function, remap, debug_dir)
    return output_of("listing", [path_text(path)], **options, gpu=gpu, host=host)


def symbolize_log(
    text: str | bytes,
    *binaries: StrPath,
    sysroot: StrPath | None = None,
    debug_dir: StrPath | Iterable[StrPath] = (),
) -> str:
    """Returns a log with its backtraces resolved, as `limn symbolize --trace` does."""
    options = {"trace": True, "sysroot": path_texts(sysroot), "debug_dir": path_texts(debug_dir)}
    return output_of("symbolize", path_texts(binaries), os.fsencode(text), **options)
