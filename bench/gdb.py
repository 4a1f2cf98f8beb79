"""Measures real gdb on a long trace and on a large grid.

The exit code is 1 if a target is missed.
"""
import argparse
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from layouts import Bench
from measure import output_of, race
from table import Row, duration, print_table

# A hundred million steps lie between the two calls.
FAR = """
volatile int marked;
float field[64];
__attribute__((noinline)) void mark(int value) { marked = value; }
int main(void) {
  mark(1);
  for (int round = 0; round < ROUNDS; ++round) {
    for (int i = 1; i < 63; ++i)
      ((volatile float*)field)[i] += (field[i - 1] + field[i + 1]) / 8 + 1;
  }
  mark(2);
}
"""
FAR_STEPS = 100_000_000


class GdbBench(Bench):
    def gdb(self, directory: Path, commands: list[str]) -> list[str]:
        words = [word for command in commands for word in ("-ex", command)]
        return [self.limn, "gdb", str(directory), "--", "-nx", "-batch", *words]

    def time_last(self, directory: Path, commands: list[str], sign: str) -> float:
        """Returns the seconds that gdb itself has measured for the last command."""
        clock = "python import time; print('clock', time.perf_counter())"
        times = []
        for _ in range(self.rounds):
            text = output_of(self.gdb(directory, [*commands[:-1], clock, commands[-1], clock]))
            start, output, end = re.split(r"clock ([\d.]+)", text)[1:4]
            assert sign in output, text
            times.append(float(end) - float(start))
        return statistics.median(times)

    def far_trace(self) -> Path:
        (self.folder / "far.c").write_text(FAR)
        layout = self.folder / "far.toml"
        layout.write_text(
            "[grid]\nwidth = 1\nheight = 1\n[parameters]\nROUNDS = 200000\n"
            '[[kernel]]\nsource = "far.c"\n'
        )
        directory = self.build("far", layout)
        output_of(self.run(directory, "--trace"))
        end = output_of(self.gdb(directory, ["continue", "print $step"]))
        assert int(end.split("$1 = ")[1].split()[0]) >= FAR_STEPS, end
        return directory

    def continuing(self) -> Iterator[Row]:
        directory = self.far_trace()
        for verb, start in (("continue", "1000"), ("reverse-continue", str(FAR_STEPS))):
            for kind, command in (("breakpoint", "break mark"), ("watchpoint", "watch marked")):
                commands = [f"monitor step {start}", command, verb]
                seconds = self.time_last(directory, commands, "mark (value=")
                work = f"`{verb}` to a {kind} 100 million steps off"
                yield Row([work, duration(seconds * 1e9), "300 ms"], seconds < 0.3)

    def large_grid(self) -> Iterator[Row]:
        directory = self.build("large", self.plate(128, 128))
        output_of(self.run(directory, "--trace"))
        [cost] = race([self.gdb(directory, ["print $pc"])], self.rounds)
        yield Row(
            ["Attaching to 128×128 tiles", duration(cost.seconds * 1e9), "2 s"], cost.seconds < 2
        )
        for title, commands in (
            ("The first `continue` there", ["break update", "continue"]),
            ("The next", ["break update", "continue", "continue"]),
        ):
            seconds = self.time_last(directory, commands, "Breakpoint")
            yield Row([title, duration(seconds * 1e9), ""], True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = GdbBench(arguments.build.resolve(), Path(folder), arguments.rounds)
        rows = (row for part in (bench.continuing(), bench.large_grid()) for row in part)
        return 0 if print_table(["Work", "Result", "Target"], rows) else 1


if __name__ == "__main__":
    sys.exit(main())
