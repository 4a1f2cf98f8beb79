"""Debian's own builds, whose debug files are separate and compressed."""
import random
import re

import pytest


@pytest.mark.parametrize(
    "program", ["/usr/bin/python3", "$(realpath $(gcc -print-file-name=libc.so.6))"]
)
def test_random_addresses_agree_with_llvm(work, program):
    path = work.shell(f"echo {program}").strip()
    start, size = (
        int(number, 16)
        for number in re.search(
            r"\] \.text +PROGBITS +(\w+) \w+ (\w+)", work.shell(f"readelf -SW {path}")
        ).groups()
    )
    addresses = [start + offset for offset in random.Random(1).sample(range(size), 20000)]
    work.check_against_llvm(path, addresses)
    inlined = [answer for answer in work.answers(path, addresses) if len(answer["frames"]) > 1]
    assert len(inlined) > 2000
