"""Runs real gdb on a trace."""
import re

MARK = "@@ "


def debug(work, *commands, directory="out", options=()):
    """Returns what gdb has printed for each command, with its errors and the stub's."""
    words = [word for command in commands for word in ("-ex", f"echo {MARK}\\n", "-ex", command)]
    gdb = ["limn", "gdb", directory, *options, "--", "-nx", "-batch", *words]
    text = work.run("bash", "-c", 'exec "$@" 2>&1', "bash", *gdb).stdout
    start, *outputs = text.split(MARK + "\n")
    assert len(outputs) == len(commands) and "warning" not in start, text
    return outputs


def value_in(output):
    """The value that `print` has shown."""
    return re.search(r"^\$\d+ = (.*)$", output, re.MULTILINE)[1]


def line_in(output):
    """The number of the source line that gdb has stopped at."""
    return int(re.findall(r"^(?:0x\w+\t)?(\d+)\t", output, re.MULTILINE)[-1])


def functions_in(backtrace):
    return re.findall(r"^#\d+ +(?:0x\w+ in )?(\S+) \(", backtrace, re.MULTILINE)
