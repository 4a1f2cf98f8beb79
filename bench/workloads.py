"""The Debian binaries that the benchmarks ask about."""
import random
import re
from dataclasses import dataclass
from pathlib import Path

from measure import output_of


@dataclass(frozen=True)
class Workload:
    name: str
    pattern: str

    @property
    def path(self) -> str:
        return str(next(Path("/usr").glob(self.pattern)))

    def describe(self, flag: str, pattern: str) -> tuple[str, ...]:
        found = re.search(pattern, output_of(["readelf", "-W", flag, self.path]))
        if found is None:
            raise ValueError(f"{self.path}: readelf {flag} printed nothing like {pattern}")
        return found.groups()

    def debug_file(self) -> str:
        first, rest = self.describe("-n", r"Build ID: (\w\w)(\w+)")
        return f"/usr/lib/debug/.build-id/{first}/{rest}.debug"

    def addresses(self, count: int, seed: int) -> list[str]:
        """Evenly random over the bytes of .text."""
        start, size = self.describe("-S", r"\] \.text +PROGBITS +(\w+) \w+ (\w+)")
        generator = random.Random(seed)
        return [hex(int(start, 16) + generator.randrange(int(size, 16))) for _ in range(count)]


PYTHON = Workload("python", "bin/python3")
CEPH = Workload("ceph", "lib/*/ceph/libceph-common.so.2")
RBD = Workload("rbd", "lib/*/librbd.so.1")
LIBC = Workload("libc", "lib/*-linux-gnu/libc.so.6")
