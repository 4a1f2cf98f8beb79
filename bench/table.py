"""The Markdown tables that the benchmarks print."""
from collections.abc import Iterable
from dataclasses import dataclass

SPEED_HEADINGS = ["Work", "Limn", "Peer", "Result", "Target"]


@dataclass(frozen=True)
class Row:
    cells: list[str]
    is_met: bool


def print_table(headings: list[str], rows: Iterable[Row]) -> bool:
    """Returns whether every row has met its target."""
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    all_met = True
    for row in rows:
        print("| " + " | ".join(row.cells) + (" |" if row.is_met else " (missed) |"), flush=True)
        all_met = all_met and row.is_met
    return all_met


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= size:
            return f"{nanoseconds / size:.3g} {unit}"
    return f"{nanoseconds:.3g} ns"


def ratio_row(work: str, ours: float, peer: str, theirs: float, factor: float | None) -> Row:
    """For two times in nanoseconds. With no factor, the peer is there only for comparison."""
    ratio = theirs / ours
    target = f"{factor:.3g}×" if factor else ""
    result = f"{ratio:.2f}×" if ratio < 1 else f"{ratio:.1f}×"
    cells = [work, duration(ours), f"{peer}: {duration(theirs)}", result, target]
    return Row(cells, ratio >= (factor or 0))
