"""Builds programs for Windows and WASI, and runs them under Wine and Node."""
import glob
import os
import subprocess

from toolchains import SHARED, Toolchain, alone, cross_options, prefix
from workspace import ROOT

PROGRAMS = ROOT / "tests/systems/programs"
[RUNTIMES] = glob.glob("/usr/lib/gcc/x86_64-w64-mingw32/*-posix")
WINE = {
    "WINEPATH": f"{RUNTIMES};/usr/x86_64-w64-mingw32/lib",
    "WINEPREFIX": str(SHARED / "wine"),
    "WINEDEBUG": "-all",
    # No installers are fetched, no menus are written, and a crash starts no debugger.
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=",
    "DISPLAY": "",
    "LC_ALL": "C.UTF-8",
}


def start_wine():
    """Its services would else start within a test, and hold that test's pipes open."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with alone("wine"):
        os.makedirs(WINE["WINEPREFIX"], exist_ok=True)
        if subprocess.run(["wineserver", "-p30"], env=os.environ | WINE, **quiet).returncode == 0:
            subprocess.run(["wine", "cmd", "/c", "exit"], env=os.environ | WINE, **quiet)


class Windows(Toolchain):
    output = "app.exe"

    def __str__(self):
        return "pdb" if "codeview" in self.c else "dwarf"

    def run(self, work, program, *arguments, **environment):
        start_wine()
        done = work.run("wine", program, *arguments, env=WINE | environment, timeout=60)
        done.stdout = done.stdout.replace("\r\n", "\n")
        lines = done.stderr.replace("\r\n", "\n").splitlines(keepends=True)
        done.stderr = "".join(line for line in lines if not line.startswith("wine: "))
        return done


class Wasi(Toolchain):
    output = "app.wasm"

    def run(self, work, program, *arguments, **environment):
        node = ["node", "--no-warnings", "--experimental-wasi-unstable-preview1"]
        return work.run(*node, PROGRAMS / "run_wasi.mjs", program, *arguments, env=environment)


def with_pdb(compiler):
    """Debian has two sets of MinGW's libraries, and Clang does not choose between them."""
    headers = f"{RUNTIMES}/include/c++"
    return (
        f"{compiler} --target=x86_64-w64-mingw32 -gcodeview -fuse-ld=lld -Wl,--pdb="
        f" -nostdinc++ -isystem {headers} -isystem {headers}/x86_64-w64-mingw32 -L{RUNTIMES}"
        " -Wno-unused-command-line-argument"
    )


MINGW = Windows(*(f"x86_64-w64-mingw32-{each}-posix -static" for each in ("gcc", "g++")), "mingw")
PDB = Windows(with_pdb("clang-19"), with_pdb("clang++-19"), "mingw-clang")
WASI = Wasi(
    "clang-19 --target=wasm32-wasi", "clang++-19 --target=wasm32-wasi -fno-exceptions", "wasi"
)


def source_of(name):
    return (PROGRAMS / name).read_text()


def c_project(work, system):
    """Writes a project that prints a backtrace, and returns the command that builds it."""
    work.write(
        {
            "CMakeLists.txt": """cmake_minimum_required(VERSION 3.25)
            project(client C)
            find_package(limn REQUIRED)
            add_executable(client main.c)
            target_link_libraries(client limn::debug)""",
            "main.c": """#include <limn/debug.h>
            int main(void) {
              limn_backtrace trace;
              limn_capture(&trace);
              limn_backtrace_print(&trace, 1, 0);
              limn_output("done");
            }""",
        }
    )
    found = f"-Dlimn_DIR={prefix(system)}/lib/cmake/limn"
    return f"cmake -B out -G Ninja {cross_options(system)} {found} && ninja -C out"
