"""The rules of docs/architecture.md about what may use what."""
import re

import pytest

from workspace import BUILD, ROOT

FOLDERS = ["base", "object", "dwarf", "symbolize", "debug", "arch", "debuginfo", "print"]
FOLDERS += ["launch", "summary", "rundir", "layout", "trace", "sim", "query"]
FOLDERS += ["protocol", "view", "gdb", "cli"]


def test_a_folder_includes_only_from_those_before_it():
    assert sorted(path.name for path in (ROOT / "src").iterdir()) == sorted(FOLDERS)
    for place, folder in enumerate(FOLDERS):
        for path in (ROOT / "src" / folder).rglob("*.*"):
            used = set(re.findall(r'#include "(\w+)/', path.read_text()))
            before = ["base"] if folder == "arch" else FOLDERS[:place]
            assert used <= {"limn", folder, *before}, path


@pytest.mark.release_only
@pytest.mark.parametrize("folder", FOLDERS[:3])
def test_the_readers_use_no_heap_no_exceptions_and_no_threads(work, folder):
    undefined = work.shell(f"nm -C --undefined-only {BUILD}/src/{folder}/liblimn_{folder}.a")
    assert not re.findall(
        r"\b(?:[mc]alloc|realloc|operator new|__cxa_throw|__cxa_guard|pthread_).*", undefined
    )
