"""Runs kernels through the Python package, and scripts that use it."""
import contextlib
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import limn
from tiles import layout_text
from workspace import PATIENCE

# The header costs a source no line.
HEADER = ["-include", "limn/device/tile.h"]
ENVIRONMENT = {"PYTHONPATH": str(Path(limn.__file__).parents[1]), "PYTHONDONTWRITEBYTECODE": "1"}


def layout(work, source, width=1, height=1, name="k.c", flags=(), **settings):
    """Writes a layout that has one kernel on every tile, and returns its path."""
    rest = f"flags = {[*HEADER, *flags]}\n" + settings.pop("rest", "")
    work.write({name: source, "k.toml": layout_text(width, height, name, rest=rest, **settings)})
    return work / "k.toml"


@contextlib.contextmanager
def refusal(code, *parts):
    with pytest.raises(limn.Error) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    assert all(part in str(caught.value) for part in parts), caught.value


@contextlib.contextmanager
def script(work, text):
    """Starts a script in a process group of its own, as a terminal would."""
    work.write({"script.py": textwrap.dedent(text)})
    with work.start(
        sys.executable,
        "-u",
        "script.py",
        env={**os.environ, **ENVIRONMENT, "TMPDIR": str(work.folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        yield process


def output_of_script(work, text, **env):
    work.write({"script.py": textwrap.dedent(text)})
    settings = {**ENVIRONMENT, "TMPDIR": str(work.folder), **env}
    done = work.run(sys.executable, "-X", "dev", "script.py", env=settings)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def status_of(pid):
    """The fields of /proc/PID/stat after the name; none once the process has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    except (FileNotFoundError, ProcessLookupError):
        return []
    return [] if fields[0] == "Z" else fields


def children_of(pid):
    """Each living child's pid, with its command line."""
    children = {}
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if status_of(path.name)[1:2] == [str(pid)]:
                children[int(path.name)] = (path / "cmdline").read_text().replace("\0", " ")
    return children


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
