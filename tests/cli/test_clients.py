"""Real clients give the same locations with the stand-ins as with the originals."""
import re
import shutil
import struct

import pytest

from programs import build, clang, gcc
from workspace import line_of

FAULTY = """\
namespace jobs {
static inline __attribute__((always_inline)) int peek(int *values, int at) {
  return values[at];  // the read
}
}
int main(int count, char **) {
  int *values = new int[4];
  return jobs::peek(values, 3 + count);  // the call
}
"""
# The sanitizers send DATA queries for a global that a race touches; this asks the same way.
GLOBAL = """\
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
namespace jobs { long counters[4]; }
int main() {
  char text[1000];
  __sanitizer_symbolize_global(&jobs::counters[2], "%g %s:%l", text, sizeof text);
  puts(text);
}
"""


def link_as(work, name, stand_in):
    work.shell(f"mkdir -p ours && ln -s {shutil.which(stand_in)} ours/{name}")
    return work / "ours" / name


def run_sanitized(work, symbolizer):
    done = work.run(
        "./app", env={"ASAN_SYMBOLIZER_PATH": str(symbolizer), "ASAN_OPTIONS": "allow_addr2line=1"}
    )
    frames = re.findall(r"#\d+ 0x\w+ in .* (\S+:\d+(?::\d+)?)$", done.stderr, re.M)
    return frames, done


@pytest.mark.parametrize(
    "name, stand_in, original",
    [
        ("llvm-symbolizer", "limn-symbolizer", "llvm-symbolizer-22"),
        ("addr2line", "limn-addr2line", "addr2line"),
    ],
)
def test_address_sanitizer_prints_the_same_locations(work, name, stand_in, original):
    work.write({"faulty.cpp": FAULTY})
    work.shell("clang++-19 -O1 -gdwarf-4 -fsanitize=address faulty.cpp -o app")
    ours, done = run_sanitized(work, link_as(work, name, stand_in))
    theirs, _ = run_sanitized(work, shutil.which(original))
    own = [frame for frame in ours if "faulty.cpp" in frame]
    assert [int(frame.split(":")[1]) for frame in own[:2]] == [
        line_of(FAULTY, "the read"),
        line_of(FAULTY, "the call"),
    ]
    assert "in jobs::peek(int*, int) " in done.stderr and "limn" not in done.stderr.replace(
        str(work.folder), ""
    )
    assert own == [frame for frame in theirs if "faulty.cpp" in frame]
    if name == "llvm-symbolizer":
        assert ours == theirs


def test_address_sanitizer_gets_the_same_data(work):
    work.write({"global.cpp": GLOBAL})
    work.shell("clang++-19 -g -fsanitize=address global.cpp -o app")
    _, ours = run_sanitized(work, link_as(work, "llvm-symbolizer", "limn-symbolizer"))
    _, theirs = run_sanitized(work, shutil.which("llvm-symbolizer-22"))
    assert ours.stdout == theirs.stdout == f"jobs::counters {work / 'global.cpp'}:3\n"


def perf_recording(program, addresses):
    """perf's pipe format, with one sample at each address. Recording would need privileges."""

    def record(kind, body):
        body += bytes(-len(body) % 8)
        return struct.pack("<IHH", kind, 2, 8 + len(body)) + body

    software_clock = struct.pack("<IIQQQ", 1, 64, 0, 1, 0b11).ljust(64, b"\0")
    mapping = struct.pack("<IIQQQ", 7, 7, 0x400000, 0x10000, 0) + bytes(program) + b"\0"
    return b"".join(
        [
            b"PERFILE2",
            struct.pack("<Q", 16),
            record(64, software_clock + bytes(8)),
            record(3, struct.pack("<II", 7, 7) + b"app\0"),
            record(1, mapping),
            *(record(9, struct.pack("<QII", address, 7, 7)) for address in addresses),
        ]
    )


def test_perf_reports_the_same_source_lines(work):
    build(work, gcc("-no-pie"))
    addresses = [
        address
        for name in ("step", "record", "main", "_start")
        for address, _ in work.instructions("app", name)
        if address < sum(work.symbols("app")[name])
    ]
    recording = perf_recording(work / "app", addresses)
    work.write(
        {"ours/addr2line": '#!/bin/sh\ntouch asked\nexec "$(dirname "$0")/link/addr2line" "$@"\n'}
    )
    work.shell(
        "chmod +x ours/addr2line && mkdir ours/link"
        f" && ln -s {shutil.which('limn-addr2line')} ours/link/addr2line"
    )
    command = "perf report --input - --stdio --quiet --sort srcline"
    theirs = work.shell(command, stdin=recording)
    ours = work.shell(f"PATH=$PWD/ours:$PATH {command}", stdin=recording)
    assert (work / "asked").exists() and "scale.h:5" in ours
    assert sorted(ours.splitlines()) == sorted(theirs.splitlines())


def test_pprof_reports_the_same_source_lines(work):
    # `go tool pprof` has a symbolizer of its own, so this builds the separate program.
    work.shell(
        "GO111MODULE=off GOFLAGS= GOPATH=/usr/share/gocode GOCACHE=$PWD/cache GOROOT="
        " /usr/lib/go/bin/go build -gcflags='github.com/...=-N -l -dwarf=false' -ldflags=-w"
        " -o pprof github.com/google/pprof"
    )
    build(work, clang("-no-pie"))
    addresses = [
        address + 1  # pprof takes each for a return address.
        for name in ("step", "record", "main")
        for address, _ in work.instructions("app", name)
    ]
    # This is the text format of gperftools' heap profiles.
    samples = "".join(f"1: 8 [1: 8] @ {address:#x}\n" for address in addresses)
    mapping = f"00400000-00410000 r-xp 00000000 00:00 0 {work / 'app'}\n"
    header = "heap profile: 1: 8 [1: 8] @ heapprofile\n"
    work.write({"profile": f"{header}{samples}\nMAPPED_LIBRARIES:\n{mapping}"})
    reports = []
    for tool in ("limn-symbolizer", "llvm-symbolizer-22"):
        work.write(
            {f"{tool}/llvm-symbolizer": f'#!/bin/sh\ntouch {tool}/asked\nexec {tool} "$@"\n'}
        )
        work.shell(f"chmod +x {tool}/llvm-symbolizer")
        reports.append(work.shell(f"./pprof -tools={work / tool} -lines -traces app profile"))
        assert (work / tool / "asked").exists()
    assert "scale.h:5 (inline)" in reports[0] and reports[0] == reports[1]
