import os
import resource
import shutil
from pathlib import Path

import pytest

from workspace import BUILD, ROOT, Workspace

os.environ["PATH"] = f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"
# scripts/test installs conda-forge's nvcc there.
os.environ["PATH"] = f"{ROOT / 'build/cuda/bin'}{os.pathsep}{os.environ['PATH']}"
# No test may reach a server or take flags that the user happens to have set.
for variable in ("DEBUGINFOD_URLS", "LLVM_SYMBOLIZER_OPTS", "NO_COLOR", "LIMN_BACKTRACE"):
    os.environ.pop(variable, None)
# Many tests crash on purpose.
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
# A sanitizer's default exit code is the one that Limn uses for bad input.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = os.environ[
    "TSAN_OPTIONS"
] = "exitcode=99"
# A search for leaks trebles a short command's time. The libraries' tests and the fuzzers make one.
os.environ["ASAN_OPTIONS"] += ":detect_leaks=0"
# The prefix of another GCC or Clang, which scripts/test-compilers puts in the place of Debian's.
OTHER_COMPILER = os.environ.get("LIMN_TEST_COMPILER")


def pytest_addoption(parser):
    parser.addoption(
        "--sanitized",
        action="store_true",
        help="leave out what the sanitizers cannot or need not see",
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("sanitized"):
        return
    last_cases = {item.function: item for item in items if item.get_closest_marker("per_compiler")}
    items[:] = [
        item
        for item in items
        if not item.get_closest_marker("release_only")
        and last_cases.get(item.function, item) is item
    ]


@pytest.fixture(scope="session", autouse=True)
def other_compiler(tmp_path_factory):
    """The tests call compilers by Debian's names, so the other one gets those names on PATH."""
    if OTHER_COMPILER is None:
        return
    programs = Path(OTHER_COMPILER) / "bin"
    if (programs / "clang").exists():
        names = {"clang-19": "clang", "clang++-19": "clang++"}
    else:
        names = {name: name for name in ("gcc", "g++", "gfortran", "gcc-ar")}
    folder = tmp_path_factory.mktemp("compilers")
    for name, program in names.items():
        (folder / name).symlink_to(programs / program)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    # It does not search Debian's headers, and zlib's examples need these two.
    for name in ("zlib.h", "zconf.h"):
        (folder / name).symlink_to(Path("/usr/include") / name)
    os.environ["C_INCLUDE_PATH"] = str(folder)


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


def pytest_runtest_setup(item):
    if OTHER_COMPILER is not None and item.get_closest_marker("debian_compilers"):
        pytest.skip("it is about Debian's own compilers")
    for mark in item.iter_markers("needs"):
        for tool in mark.args:
            if shutil.which(tool) is None:
                cure = "; scripts/test installs it if there is micromamba" * (tool == "nvcc")
                pytest.skip(f"{tool} is not on PATH, and Debian's main archive lacks it{cure}")
