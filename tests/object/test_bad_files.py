"""A file that cannot be read gets one line that says why, and exit code 1."""
import os

import pytest

from elf_edit import patch, sections
from programs import CHAIN, build, gcc
from workspace import chain_of

COMMANDS = [
    ("limn", "symbolize", "bad", "0x1000"),
    ("limn", "debuginfo", "bad"),
    ("limn", "listing", "bad"),
    ("limn-addr2line", "-e", "bad", "0x1000"),
    ("limn-symbolizer", "--obj=bad", "0x1000"),
]


@pytest.mark.parametrize(
    "contents, cause",
    [
        (b"", "empty"),
        (b"hello\n", "not an ELF"),
        (b"#!/bin/sh\n", "script"),
        (b"!<arch>\n", "archive"),
        (b"\x1f\x8b\x08", "gzip"),
        (b"MZ\x90", "Windows"),
        (b"\x7fELF", "truncated"),
        (b"\x7fELF\x09\x01" + bytes(80), "class 9"),
    ],
)
def test_other_kinds_of_file_are_named(work, contents, cause):
    work.write({"bad": contents})
    for command in COMMANDS:
        message = work.refusal(*command)
        assert message.startswith(f"{command[0]}: bad: ") and cause in message


def test_what_is_not_a_file_is_refused_without_waiting(work):
    assert "no such file" in work.refusal(*COMMANDS[0])
    os.mkfifo(work / "bad")
    assert "pipe" in work.refusal(*COMMANDS[0])
    assert "directory" in work.refusal("limn", "symbolize", ".", "0")
    assert "device" in work.refusal("limn", "debuginfo", "/dev/zero")


def test_a_file_cut_at_any_point_is_called_truncated(work):
    build(work)
    whole = (work / "app").read_bytes()
    for size in [*range(5, len(whole), 997), len(whole) - 1]:
        work.write({"bad": whole[:size]})
        assert "truncated" in work.refusal(*COMMANDS[0])


@pytest.mark.parametrize(
    "offset, layout, value",
    [
        (0x28, "Q", 2**63),
        (0x3A, "H", 1),
        (0x3C, "H", 0xFE00),
        (0x3E, "H", 0xFE00),
        (0x20, "Q", 2**64 - 8),
    ],
)
def test_an_absurd_header_field_is_refused(work, offset, layout, value):
    build(work, gcc() + " && cp app bad")
    patch(work / "bad", offset, layout, value)
    assert "corrupt" in work.refusal(*COMMANDS[0])


def test_a_section_past_the_end_is_named(work):
    build(work, gcc() + " && cp app bad")
    patch(work / "bad", sections(work / "bad")[".debug_info"].header + 0x20, "Q", 2**64 - 1)
    assert ".debug_info" in work.refusal(*COMMANDS[0])


@pytest.mark.parametrize("compression", ["zlib", "zstd"])
@pytest.mark.parametrize("change", [2**40, 2**62, 100, -100])
def test_a_false_uncompressed_size_is_refused(work, compression, change):
    address = build(work)
    size = sections(work / "app")[".debug_info"].size
    work.shell(f"objcopy --compress-debug-sections={compression} app bad")
    patch(work / "bad", sections(work / "bad")[".debug_info"].offset + 8, "Q", size + change)
    assert ".debug_info: corrupt" in work.refusal("limn", "symbolize", "bad", hex(address))


def test_a_changed_byte_in_compressed_data_never_changes_an_answer(work):
    address = build(work, gcc("-gz=zlib"))
    whole = (work / "app").read_bytes()
    section = sections(work / "app")[".debug_info"]
    refused = 0
    for offset in range(section.offset + 24, section.offset + section.size, 7):
        work.write({"bad": whole})
        patch(work / "bad", offset, "B", whole[offset] ^ 0x10)
        done = work.run("limn", "symbolize", "bad", hex(address))
        if done.returncode == 0:
            assert chain_of(work.answers("bad", [address])[0]) == CHAIN
        else:
            assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
            assert ".debug_info: corrupt" in done.stderr
            refused += 1
    assert refused > 20
