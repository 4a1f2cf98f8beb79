"""Records and imports traces, and asks about them."""
import json
import subprocess

from tiles import build, run

# QEMU 8.1 renamed the option that makes a block of each instruction.
HAS_NEW_NAME = "one-insn-per-tb" in subprocess.getoutput("qemu-riscv64 -h")
QEMU = ("-one-insn-per-tb" if HAS_NEW_NAME else "-singlestep") + " -d exec,nochain"
QEMU_SYSTEM = QEMU.replace("-one-insn-per-tb", "-accel tcg,one-insn-per-tb=on")


def record(work, source, *size, options=(), **settings):
    build(work, source, *size, **settings)
    return run(work, "--trace", *options)


def ask(work, command, *options, directory="out"):
    """The objects that `limn trace COMMAND --json` writes."""
    text = work.limn("trace", command, directory, "--json", *options)
    return [json.loads(line) for line in text.splitlines()]


def ask_one(work, command, *options, directory="out"):
    [answer] = ask(work, command, *options, directory=directory)
    return answer


def import_records(work, records, *options, directory="out", header=None):
    lines = [{"limn_trace": 1, **(header or {})}, *records]
    text = "".join(json.dumps(line) + "\n" for line in lines)
    return work.limn("trace", "import", "-", "-o", directory, *options, stdin=text)


def functions_of(state):
    return [frame["function"] for frame in state["stack"]]


def locals_of(frame):
    return {each["name"]: each["value"] for each in frame.get("locals", [])}
