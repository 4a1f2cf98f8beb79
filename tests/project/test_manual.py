"""The README and the pages of docs/ do as they show, with an installed Limn."""
import re
import sys

import pytest

import manual
from toolchains import prefix
from workspace import ROOT

pytestmark = pytest.mark.release_only

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TRITON = ROOT / "build/triton"
TRITON_BLOCK = re.compile(r"(?m)^```console\n(?:(?!```).*\n)*?\$ limn triton(?:.*\n)*?```$")
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))


def prose_of(path):
    return manual.BLOCK.sub("", path.read_text())


def anchors_of(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(path))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@each_page
def test_a_pages_commands_give_what_it_shows(work, path):
    page = path.read_text()
    settings = manual.settings_for(prefix())
    python = sys.executable
    needs_triton = TRITON_BLOCK.search(page) is not None
    if needs_triton and TRITON.exists():
        python = TRITON / "bin/python3"
        settings["PYTHONPYCACHEPREFIX"] = str(TRITON / "bytecode")
        settings["TRITON_CACHE_DIR"] = str(work / "cache")
    elif needs_triton:
        page = TRITON_BLOCK.sub("", page)
    faults = manual.faults_in_running(page, work.folder, settings, python)
    faults += manual.faults_in_options(page, prefix() / "bin/limn")
    assert not faults, "\n".join(faults)
    if needs_triton and not TRITON.exists():
        pytest.skip(
            "all but Triton's examples passed; it is from conda-forge, and there is no micromamba"
        )


def test_a_page_that_has_gone_stale_is_noticed(work):
    page = (
        "```console\n$ echo one; echo two\none\n…\n$ echo three\nt…o\n$ false\n```\n"
        "```sh\nlimn trace show out --last 1 --gone\nlimn trace gone\n```\n"
    )
    faults = manual.faults_in_running(page, work.folder, {})
    assert [fault.splitlines()[0] for fault in faults] == ["$ echo three", "$ false"]
    assert manual.faults_in_options(page, "limn") == [
        "limn trace show has no --gone",
        "limn trace has no command gone",
    ]


@pytest.mark.parametrize("path", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_each_link_leads_to_a_file_and_a_heading(path):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(path)):
        target = path.parent / name if name else path
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


def test_the_index_lists_each_page_once():
    listed = re.findall(r"\]\(([\w-]+\.md)\)", (ROOT / "docs/README.md").read_text())
    assert sorted([*listed, "README.md"]) == sorted(path.name for path in ROOT.glob("docs/*.md"))
