"""Logs are compressed here by the real tools, which also say how much a damaged one still holds."""
import json
import subprocess

import pytest

from traces import ask

# Small blocks leave a cut stream something to give.
TOOLS = ["gzip", "zstd", "xz", "bzip2 -1", "lz4 -B4"]
STEPS = 20000
HEADER = b'{"limn_trace": 1}\n'
LINES = [b'{"addr": "%#010x"}\n' % (4 * n) for n in range(STEPS)]
LOG = HEADER + b"".join(LINES)
MOST_LOST = 128 << 10

each_tool = pytest.mark.parametrize("tool", TOOLS)


def packed(tool, text):
    return subprocess.run([*tool.split(), "-c"], input=text, capture_output=True, check=True).stdout


def import_log(work, contents, source="log"):
    work.write({"log": contents})
    return work.run("limn", "trace", "import", source, "-o", "out", "--json", stdin=contents)


def last_address(work):
    return int(ask(work, "show", "--last", 1)[0]["addr"], 16)


def check_whole(work, done):
    assert done.returncode == 0 and "cut" not in done.stderr, done.stderr
    assert json.loads(done.stdout)["instructions"] == STEPS
    assert last_address(work) == 4 * (STEPS - 1)


@pytest.mark.parametrize("tool", [*TOOLS, "pzstd", "bzip2", "lz4", "lz4 -l"])
def test_a_compressed_file_gives_every_step(work, tool):
    check_whole(work, import_log(work, packed(tool, LOG)))


@each_tool
def test_members_that_split_a_line_are_joined_in_a_pipe(work, tool):
    members = packed(tool, LOG[:100001]) + packed(tool, LOG[100001:])
    check_whole(work, import_log(work, members, source="-"))


@each_tool
def test_a_log_that_windows_saved_may_be_compressed(work, tool):
    saved = LOG.decode().replace("\n", "\r\n").encode("utf-16")
    check_whole(work, import_log(work, packed(tool, saved)))


@each_tool
def test_a_cut_stream_keeps_what_came_before_and_says_so(work, tool):
    whole = packed(tool, LOG)
    cut = whole[: len(whole) * 9 // 10]
    saved = subprocess.run([tool.split()[0], "-dc"], input=cut, capture_output=True).stdout
    done = import_log(work, cut)
    assert done.returncode == 0 and "compressed stream is cut short" in done.stderr
    steps = json.loads(done.stdout)["instructions"]
    # Since 1.10, lz4 gives nothing of a cut stream. The log's lines all compress alike.
    saved = saved or LOG[: len(LOG) * 8 // 10]
    least_size = len(saved) - (0 if tool == "gzip" else MOST_LOST)
    assert 0 < (least_size - len(HEADER)) // len(LINES[0]) <= steps < STEPS
    assert last_address(work) == 4 * (steps - 1)


@each_tool
def test_a_stream_that_is_cut_in_its_header_is_not_called_empty(work, tool):
    done = import_log(work, packed(tool, LOG)[:16])
    assert done.returncode == 1 and "cut too short" in done.stderr


@each_tool
def test_a_cut_in_the_magic_of_a_later_member_is_noticed(work, tool):
    whole = packed(tool, LOG)
    assert "compressed stream is cut short" in import_log(work, whole + whole[:2]).stderr


@each_tool
def test_a_wrong_checksum_is_an_error(work, tool):
    damaged = bytearray(packed(tool, LOG))
    damaged[{"gzip": -6, "xz": -10}.get(tool, -2)] ^= 1
    work.write({"log": bytes(damaged)})
    assert "log: cannot be unpacked: " in work.refusal(
        "limn", "trace", "import", "log", "-o", "out"
    )
    assert not (work / "out").exists()


@each_tool
def test_plain_lines_after_a_compressed_stream_are_not_dropped_in_silence(work, tool):
    done = import_log(work, packed(tool, LOG) + LINES[0] * 10)
    assert done.returncode == 1 and "log: cannot be unpacked: " in done.stderr


def test_zeros_may_pad_a_gzip_file(work):
    check_whole(work, import_log(work, packed("gzip", LOG) + bytes(1000)))


@each_tool
def test_a_compressed_empty_log_is_empty(work, tool):
    assert "log: it is empty" in import_log(work, packed(tool, b"")).stderr


@each_tool
def test_unpacking_needs_no_other_program(work, tool):
    work.write({"log": packed(tool, LOG)})
    work.shell("limn=$(command -v limn); PATH=/nowhere $limn trace import log -o out")


def test_libarchive_is_loaded_only_for_a_log_that_needs_it(work):
    def loads(*words):
        return "libarchive" in work.run("limn", *words, env={"LD_DEBUG": "files"}).stderr

    work.write({"plain": LOG, "packed": packed("xz", LOG)})
    assert loads("trace", "import", "packed", "-o", "out")
    assert not loads("trace", "import", "plain", "-o", "out")
    assert not loads("symbolize", "/bin/sh", "0")
