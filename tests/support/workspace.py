"""A folder in which a test writes sources, compiles them and runs Limn."""
import contextlib
import json
import os
import re
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LIMN_BUILD_DIR", ROOT / "build" / "release"))
# Debian's, even where rustup's comes first on PATH.
RUSTC = "/usr/bin/rustc" if Path("/usr/bin/rustc").exists() else "rustc"
# A wait that takes this many seconds has hung. No test measures speed with it.
PATIENCE = 300


class Workspace:
    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def write(self, files):
        for name, contents in files.items():
            path = self / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())

    def shell(self, command, **options):
        """Runs a command that must succeed, and returns its output."""
        done = self.run("bash", "-ec", command, **options)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    def run(self, *words, stdin="", env=None, timeout=PATIENCE):
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            capture_output=True,
            timeout=timeout,
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            env={**os.environ, **(env or {})},
        )
        done.stdout = done.stdout.decode()
        done.stderr = done.stderr.decode(errors="replace")
        return done

    @contextlib.contextmanager
    def start(self, *words, **options):
        """Starts a program, and waits for it after the block. If the block fails, it is killed."""
        with subprocess.Popen([str(word) for word in words], cwd=self.folder, **options) as process:
            try:
                yield process
                process.wait(PATIENCE)
            finally:
                process.kill()

    def limn(self, *words, **options):
        """Runs `limn`, which must succeed, and returns its output."""
        done = self.run("limn", *words, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *words, **options):
        """Runs a program that must refuse its input in one line, and returns that line."""
        done = self.run(*words, **options)
        assert done.returncode == 1, done.stderr
        assert len(done.stderr.splitlines()) == 1, done.stderr
        return done.stderr.strip()

    def answers(self, file, queries, *flags, **options):
        text = "".join(
            f"{query:#x}\n" if isinstance(query, int) else f"{query}\n" for query in queries
        )
        output = self.limn("symbolize", "--json", *flags, file, stdin=text, **options)
        if os.environ.get("LIMN_TEST_INDEXES") and not flags:
            made = self.run("limn", "index", file, "-o", "check.index", **options)
            # An index has no kernels within a program, and tells when it lacks anything else.
            if not made.stderr and '"gpu_arch"' not in output:
                indexed = self.limn("symbolize", "--json", "check.index", stdin=text, **options)
                assert indexed == output
        return [json.loads(line) for line in output.splitlines()]

    def chain(self, file, query, *flags, **options):
        """The frames at one address, as (function, file name, line)."""
        [answer] = self.answers(file, [query], *flags, **options)
        return chain_of(answer)

    def debuginfo(self, file, *flags):
        return json.loads(self.limn("debuginfo", file, *flags))

    def symbols(self, file):
        """Each defined symbol's address and size."""
        rows = [
            line.split()
            for line in self.shell(f"llvm-nm-19 --defined-only --format=posix {file}").splitlines()
        ]
        return {row[0]: (int(row[2], 16), int(row[3], 16)) for row in rows if len(row) == 4}

    def instructions(self, file, symbol=None):
        """llvm-objdump's (address, text) for one symbol, or for the whole file."""
        choice = f"--disassemble-symbols='{symbol}'" if symbol else "-d"
        text = self.shell(f"llvm-objdump-19 --no-show-raw-insn {choice} {file}")
        found = [
            (int(address, 16), " ".join(assembly.split()))
            for address, assembly in re.findall(r"^ *([0-9a-f]+):\s+(\S.*)$", text, re.M)
        ]
        # AMDGPU's addresses are in a comment.
        return found or [
            (int(address, 16), assembly.strip())
            for assembly, address in re.findall(r"^\t(.*)// ([0-9A-F]+):", text, re.M)
        ]

    def first_call(self, file, symbol):
        calls = r"(call[lq]?|blx?|jalr?|brasl|s_swappc_b64)\b"
        return next(
            address for address, text in self.instructions(file, symbol) if re.match(calls, text)
        )

    def check_against_llvm(self, file, addresses):
        """Limn and llvm-symbolizer must give the same depth, files, lines and columns."""
        assert addresses
        text = "".join(f"{address:#x}\n" for address in addresses)
        ours, theirs = (
            self.shell(f"{tool} --functions=none --obj={file}", stdin=text)
            for tool in ("limn-symbolizer", "llvm-symbolizer-22")
        )
        assert dict(zip(addresses, ours.split("\n\n"))) == dict(
            zip(addresses, theirs.split("\n\n"))
        )


def wait_until(condition, process):
    """Waits for something that a running process is to bring about. It fails if that one ends."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, f"{process.args} ended with {process.returncode}"
        assert time.monotonic() < deadline, f"{process.args} has hung"
        time.sleep(0.005)


def size_of(path):
    """The bytes in a file that need not exist yet."""
    return path.stat().st_size if path.exists() else 0


def chain_of(answer):
    return [
        (frame["function"], Path(frame["file"] or "").name, frame["line"])
        for frame in answer["frames"]
    ]


def line_of(source, mark):
    """The number of the one line that holds `mark`."""
    [number] = [number for number, line in enumerate(source.splitlines(), 1) if mark in line]
    return number
