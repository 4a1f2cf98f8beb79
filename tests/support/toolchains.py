"""Builds and runs programs that link Limn's installed libraries, here or under qemu-user."""
import fcntl
import functools
import hashlib
import os
import re
from contextlib import contextmanager
from dataclasses import dataclass

from workspace import BUILD, ROOT, Workspace

SHARED = Workspace(BUILD / "tests" / "toolchains")


@contextmanager
def alone(name):
    """Test processes share what they build, so one at a time builds each thing."""
    SHARED.folder.mkdir(parents=True, exist_ok=True)
    with open(SHARED / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cross_options(target):
    if target in ("mingw", "mingw-clang", "wasi", "musl"):
        return f"--toolchain {ROOT}/cmake/toolchains/{target}.cmake"
    return (
        f"-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER={target}-linux-gnu-gcc"
        f" -DCMAKE_CXX_COMPILER={target}-linux-gnu-g++"
    )


@functools.cache
def prefix(target=""):
    """Where Limn is installed for another processor or system, or for this machine."""
    name = target or "native"
    with alone(name):
        folder = BUILD
        if target:
            folder = SHARED / f"build-{name}"
            # Batches take half the time. The linter reads the files for Windows one by one.
            batches = "OFF" if target == "wasi" else "ON"
            SHARED.shell(
                f"cmake -S {ROOT} -B {folder} -G Ninja {cross_options(target)}"
                " -DLIMN_BUILD_COMMANDS=OFF -DCMAKE_CXX_FLAGS_RELEASE=-O1"
                f" -DLIMN_BATCH_ALL_TARGETS={batches}"
                " -DLIMN_WITH_{ZLIB,ZSTD,XZ,LZ4}=OFF -DLIMN_WARNINGS_AS_ERRORS=ON"
                f" && ninja -C {folder}",
                timeout=1200,
            )
        SHARED.shell(f"cmake --install {folder} --prefix {name}")
    return SHARED / name


def pkg_config(module: str, target: str = "") -> str:
    """Shell text that gives the flags of one of the installation's modules."""
    folder = prefix(target) / "lib/pkgconfig"
    return f"$(PKG_CONFIG_PATH={folder} pkg-config --cflags --libs {module})"


@dataclass(frozen=True)
class Toolchain:
    c: str
    cxx: str
    processor: str = ""  # Or another system.
    output = "app"

    def __str__(self):
        return self.processor or self.c

    @property
    def limn_flags(self):
        return pkg_config("limn", self.processor)

    @property
    def launcher(self):
        return (
            [f"qemu-{self.processor}", "-L", f"/usr/{self.processor}-linux-gnu"]
            if self.processor not in ("", "musl")
            else []
        )

    def build(self, source, flags="-g", name="main.cpp"):
        """The path of a program, which tests must not change: they share it."""
        libraries = sorted(prefix(self.processor).glob("lib/*.a")) + sorted(
            ROOT.glob("include/**/*.h*")
        )
        key = repr([self, source, flags, name, [path.stat().st_mtime for path in libraries]])
        folder = Workspace(SHARED / "programs" / hashlib.sha1(key.encode()).hexdigest())
        with alone(f"program-{folder.folder.name[:2]}"):
            if not (folder / self.output).exists():
                folder.write({name: source})
                compiler = self.c if name.endswith(".c") else f"{self.cxx} -std=c++17"
                folder.shell(f"{compiler} {flags} {name} -o {self.output} {self.limn_flags}")
        return folder / self.output

    def run(self, work, program, *arguments, **environment):
        done = work.run(*self.launcher, program, *arguments, env=environment)
        done.stderr = re.sub(r"(?m)^qemu: uncaught target signal.*\n", "", done.stderr)
        return done


GCC = Toolchain("gcc", "g++")
CLANG = Toolchain("clang-19", "clang++-19")
AARCH64, RISCV64 = (
    Toolchain(f"{name}-linux-gnu-gcc", f"{name}-linux-gnu-g++", name)
    for name in ("aarch64", "riscv64")
)
NATIVE = [GCC, CLANG]
# `scripts/test-musl` adds this one. Its programs run on Debian's musl, or with `-static` on Zig's.
ZIG = (
    "-target x86_64-linux-musl -dynamic -fno-sanitize=undefined -UNDEBUG -Wl,--build-id"
    " -U_LIBCPP_HARDENING_MODE -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG"
)
MUSL = Toolchain(f"zig cc {ZIG}", f"zig c++ {ZIG}", "musl")
ON_REQUEST = [MUSL] if "LIMN_TEST_MUSL" in os.environ else []
EVERY = [GCC, CLANG, AARCH64, RISCV64, *ON_REQUEST]
PROCESSORS = [GCC, AARCH64, RISCV64, *ON_REQUEST]


def program_source(name):
    return (ROOT / "tests" / name).read_text()


def preload_library(toolchain=GCC):
    return os.fspath(prefix(toolchain.processor) / "lib" / "liblimn-preload.so")


def frames_in(text):
    """The numbered frames of a trace, as (function, line); the line is 0 if there is none."""
    found = re.findall(
        r"(?m)^ *\d+: (.*?)(?: at \S+?:(\d+)(?::\d+)?)?(?: \((?:inlined|/|0x|\w:).*)?$", text
    )
    return [(function, int(line or 0)) for function, line in found]


def marked(source, *frames):
    """Frames as `frames_in` gives them, from pairs of a function and a `// mark` on its line."""
    lines = {
        mark: number
        for number, line in enumerate(source.splitlines(), 1)
        for mark in re.findall(r"// (\S+)$", line)
    }
    return [(function, lines[mark]) for function, mark in frames]
