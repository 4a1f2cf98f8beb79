"""Binaries whose debug info is given up as it is read, and listings of many pages."""
import json

import pytest
from viewer import Viewer, viewing

HEADER = """template <typename T> struct Box { T item; T twice() const { return item + item; } };
inline __attribute__((noinline)) int shared(int n) { int kept = n * 7; return kept ^ (kept >> 3); }
"""


def bulky_unit(number: int) -> str:
    """With its strings among its entries, it has over 3 MB of those."""
    names = ", ".join(f"e{number}_{index}_{'x' * 1000}" for index in range(3200))
    return f"""#include "box.h"
enum Bulk{number} {{ {names} }};
Bulk{number} bulk{number};
namespace space{number} {{ float heat[{number + 2}]; }}
static inline int local(int n) {{ return Box<int>{{n}}.twice() * {number + 3}; }}
int entry{number}(int n) {{ int sum = 0; while (n--) sum += local(shared(n)); return sum; }}
"""


def all_rows(viewer: Viewer, layout: str) -> list[dict]:
    pages = range(len(viewer.ask("kernel", kernel=0)[layout]["pages"]))
    answers = [viewer.ask("code", kernel=0, layout=layout, page=page) for page in pages]
    return [row for answer in answers for row in answer["rows"]]


def answers_of(work, file: str) -> list[object]:
    with viewing(work, file) as viewer:
        lists = [viewer.ask(route, kernel=0) for route in ("kernel", "symbols", "names")]
        return [*lists, all_rows(viewer, "interleaved")]


# With LTO, a function's entry refers to another unit, whose memory has been given up by then.
@pytest.mark.parametrize("flags", ["-gdwarf-5", "-gdwarf-4", "-g -flto"])
def test_compressed_debug_info_gives_what_the_same_gives_plain(work, flags: str) -> None:
    units = {f"u{number}.cpp": bulky_unit(number) for number in range(9)}
    work.write({"box.h": HEADER, **units})
    work.shell(f"g++ -O2 {flags} -fno-merge-debug-strings -shared -fPIC u?.cpp -o plain.so")
    work.shell("objcopy --compress-debug-sections=zlib plain.so packed.so")
    assert (work / "plain.so").stat().st_size > 24 << 20
    assert answers_of(work, "packed.so") == answers_of(work, "plain.so")
    for choice in ([], ["--function=entry1"], ["--function=_Z6entry2i"]):
        assert work.debuginfo("packed.so", *choice) == work.debuginfo("plain.so", *choice)
    names = {each["name"] for each in work.debuginfo("packed.so")["declarations"]}
    assert {f"space{number}::heat" for number in range(9)} <= names


def test_the_pages_have_the_rows_of_the_listing(work) -> None:
    source = '#include "box.h"\n' + "".join(
        f"int f{n}(int x) {{ return x > {n} ? Box<int>{{x}}.twice() : shared(x) + {n}; }}\n"
        for n in range(400)
    )
    work.write({"box.h": HEADER, "a.cpp": source})
    work.shell("g++ -O2 -g -shared -fPIC a.cpp -o lib.so")
    [kernel] = json.loads(work.limn("listing", "lib.so", "--json"))["kernels"]
    listed = [row for row in kernel["rows"] if row["kind"] != "source" or row.get("file")]

    def outline(rows: list[dict]) -> list[tuple]:
        keys = {"instruction": ("addr", "asm"), "source": ("file", "line", "depth")}
        return [(row["kind"], *map(row.get, keys.get(row["kind"], ()))) for row in rows]

    with viewing(work, "lib.so") as viewer:
        assert outline(all_rows(viewer, "interleaved")) == outline(listed)
        plain = [row for row in listed if row["kind"] != "source"]
        assert outline(all_rows(viewer, "plain")) == outline(plain)
