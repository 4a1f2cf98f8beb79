"""Follows a page of the manual as its reader would.

A block whose opening line has `file=NAME` is saved under that name. The commands of the `console`
blocks run in order, in one shell, in a folder that has a copy of `examples`. A command that shows
no output must succeed. Otherwise its output must be what is shown, where `…` stands for any text.

The commands of `sh` blocks need the reader's own files, or a browser. Their options are looked up
in `limn --help`.

Usage: manual.py PREFIX PAGE.... The pages' `python3` is the one that runs this.
"""
import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^( *)```(\w*)(?: file=(\S+))?\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Step:
    command: str
    shown: str = ""


def blocks_of(page):
    """Each block's language, its file's name if it has one, and its text."""
    return [
        (language, name, textwrap.dedent(text) if indent else text)
        for indent, language, name, text in BLOCK.findall(page)
    ]


def steps_of(page):
    steps = []
    for language, name, text in blocks_of(page):
        if name:
            steps.append(Step(f"printf %s {shlex.quote(text)} > {name}"))
        elif language == "console":
            steps += [Step(command, shown) for command, shown in COMMAND.findall(text)]
    return steps


def matches(shown, output):
    """On a line of its own, `…` stands for any number of lines, and otherwise for a part of one."""
    pattern = ""
    for line in shown.rstrip().splitlines():
        if line.strip() == "…":
            pattern += r"(?:.*\n)*?"
        else:
            pattern += ".*".join(map(re.escape, line.rstrip().split("…"))) + r"\n"
    lines = "".join(line.rstrip() + "\n" for line in output.rstrip().splitlines())
    return re.fullmatch(pattern, lines) is not None


def settings_for(prefix):
    """What docs/installing.md tells the user of an installation to set."""
    if str(prefix) == "/usr":
        return {}
    return {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "CMAKE_PREFIX_PATH": str(prefix),
        "PYTHONPATH": f"{prefix}/lib/python3/dist-packages",
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def faults_in_running(page, folder, settings, python=sys.executable):
    """Runs the page's steps, and describes each that does not go as shown."""
    steps = steps_of(page)
    shutil.copytree(ROOT / "examples", folder / "examples")
    results = folder / ".results"
    results.mkdir()
    script = "".join(
        f"{{ {step.command}\n}} >{results}/{number} 2>&1; echo $? >{results}/{number}.status\n"
        for number, step in enumerate(steps)
    )
    (results / "script").write_text(script)
    environment = {**os.environ, "LC_ALL": "C.UTF-8", **settings}
    # Its own folder may have other compilers, or another Limn.
    (results / "python3").symlink_to(python)
    environment["PATH"] = f"{results}:{environment['PATH']}"
    subprocess.run(
        ["bash", results / "script"], cwd=folder, env=environment, stdin=subprocess.DEVNULL
    )
    faults = []
    for number, step in enumerate(steps):
        output = (results / str(number)).read_text(errors="replace")
        status = int((results / f"{number}.status").read_text())
        if not (matches(step.shown, output) if step.shown.strip() else status == 0):
            faults.append(
                f"$ {step.command}\nThe page shows:\n{step.shown}"
                f"It ended with {status}, and printed:\n{output}"
            )
    return faults


@functools.cache
def help_of(limn, *command):
    return subprocess.run([limn, *command, "--help"], capture_output=True, text=True).stdout


def subcommands_of(limn, *command):
    listed = re.split(r"(?im)^(?:sub)?commands:$", help_of(limn, *command))[1:]
    return re.findall(r"(?m)^  ([a-z-]+)  ", "".join(listed))


def faults_in_words(words, limn):
    command = []
    while choices := subcommands_of(limn, *command):
        if not words or words[0].startswith("-"):
            break
        if words[0] not in choices:
            return [f"limn {' '.join(command)} has no command {words[0]}"]
        command.append(words.pop(0))
    # The rest are a script's or another program's.
    ends = [at for at, word in enumerate(words) if word == "--" or word.endswith(".py")]
    options = [word.split("=")[0] for word in words[: min(ends, default=None)] if word[:2] == "--"]
    known = re.findall(r"--[a-z0-9-]+", help_of(limn, *command))
    return [f"limn {' '.join(command)} has no {each}" for each in options if each not in known]


def faults_in_options(page, limn):
    """Describes each command or option of an `sh` block that `limn` does not have."""
    text = "".join(text for language, _, text in blocks_of(page) if language == "sh")
    lines = re.sub(r"#.*", "", text.replace("\\\n", " "))
    calls = re.findall(r"(?m)(?:^|[ (])limn ([^|;)&\n]*)", lines)
    return [fault for call in calls for fault in faults_in_words(call.split(), limn)]


def main(prefix, *paths):
    faults = []
    for path in paths:
        page = Path(path).read_text()
        with tempfile.TemporaryDirectory() as folder:
            faults += faults_in_running(page, Path(folder), settings_for(prefix))
        faults += faults_in_options(page, f"{prefix}/bin/limn")
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
