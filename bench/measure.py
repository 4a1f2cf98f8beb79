"""Runs a command with its output going into a pipe, and takes its wall time and peak memory."""
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# No tool may ask a server, or keep an index, for debug files.
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "DEBUGINFOD_URLS": ""}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        duration = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.0f} ms"
        return f"{duration}, {self.megabytes:.0f} MB"


def measure(command: Sequence[str], input_path: Path = Path("/dev/null")) -> Cost:
    # A child of this process would count our memory as its own, so GNU time starts the command.
    with input_path.open("rb") as source, tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        with subprocess.Popen(
            ["time", "-f", "%M", "-o", report.name, *command],
            env=ENVIRONMENT,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            subprocess.run(["cat"], stdin=process.stdout, stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Cost(seconds, int(report.read()) * 1024 / 1e6)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.megabytes for cost in costs),
    )


def race(
    commands: Sequence[Sequence[str]], rounds: int, input_path: Path = Path("/dev/null")
) -> list[Cost]:
    """Each command's median cost. They take turns, after a round that warms the page cache."""
    costs = [[measure(command, input_path) for command in commands] for _ in range(rounds + 1)]
    return [median(column) for column in zip(*costs[1:])]


def output_of(command: Sequence[str], text: str = "") -> str:
    return subprocess.run(
        command,
        input=text,
        capture_output=True,
        check=True,
        env=ENVIRONMENT,
        text=True,
        errors="replace",
    ).stdout
