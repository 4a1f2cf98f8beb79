"""Separate debug files are found where GDB finds them, and used only if they belong."""
import re

import pytest

from programs import CHAIN, SOURCES, build, gcc

SPLIT = "objcopy --only-keep-debug app app.debug && objcopy --strip-all app"
LINK = " && objcopy --add-gnu-debuglink=app.debug app"


def build_id_path(work, file="app"):
    [build_id] = re.findall(r"Build ID: (\w+)", work.shell(f"readelf -n {file}"))
    return f"store/.build-id/{build_id[:2]}/{build_id[2:]}.debug"


def replace_with_another_build(work, path, flags=""):
    work.write({"step.c": "\n\n" + SOURCES["step.c"]})
    work.shell(
        f"gcc -O2 -g {flags} step.c main.c -o other && objcopy --only-keep-debug other {path}"
    )


def test_a_debug_file_is_found_by_build_id(work):
    address = build(work)
    work.shell(f"{SPLIT} && install -D app.debug {build_id_path(work)} && rm app.debug")
    assert work.chain("app", address) == []
    assert work.chain("app", address, "--debug-dir", "store") == CHAIN


@pytest.mark.parametrize("flags", ["", "-Wl,--build-id=none"])
@pytest.mark.parametrize("place", [".", ".debug", "store$PWD"])
def test_a_debug_file_is_found_by_its_link(work, place, flags):
    address = build(work, gcc(flags))
    work.shell(f"{SPLIT}{LINK} && mv app.debug moved && install -D moved {place}/app.debug")
    assert work.chain("app", address, "--debug-dir", "store") == CHAIN


def test_the_link_counts_from_the_program_not_from_a_symbolic_link_to_it(work):
    address = build(work)
    work.shell(f"{SPLIT}{LINK} && mkdir bin && ln -s ../app bin/tool")
    assert work.chain("bin/tool", address) == CHAIN


@pytest.mark.parametrize("flags, cause", [("", "build id"), ("-Wl,--build-id=none", "checksum")])
def test_a_linked_file_from_another_build_is_refused_by_name(work, flags, cause):
    address = build(work, gcc(flags))
    work.shell(SPLIT + LINK)
    replace_with_another_build(work, "app.debug", flags)
    [answer] = work.answers("app", [address])
    assert answer["frames"] == []
    assert f"app.debug (it is from another build: its {cause}" in answer["reason"]


def test_a_wrong_file_under_the_build_id_does_not_hide_the_right_one(work):
    address = build(work)
    path = build_id_path(work)
    work.shell(f"{SPLIT}{LINK} && mkdir -p $(dirname {path})")
    replace_with_another_build(work, path)
    assert work.chain("app", address, "--debug-dir", "store") == CHAIN


def test_a_debug_file_answers_by_itself(work):
    address = build(work)
    work.shell(SPLIT)
    assert work.chain("app.debug", address) == CHAIN


def test_a_program_without_section_headers_still_finds_its_debug_file(work):
    address = build(work)
    work.shell(
        f"objcopy --only-keep-debug app moved && install -D moved {build_id_path(work)}"
        " && llvm-objcopy-19 --strip-sections app"
    )
    assert work.chain("app", address, "--debug-dir", "store") == CHAIN
