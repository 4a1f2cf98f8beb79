import os
import resource
import shutil

import pytest

from workspace import BUILD, Workspace

os.environ["PATH"] = f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"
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


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        for tool in mark.args:
            if shutil.which(tool) is None:
                pytest.skip(f"{tool} is not on PATH, and Debian's main archive lacks it")
