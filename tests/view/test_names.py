"""What the viewer calls a kernel's functions, and its variables' types."""
import itertools

import pytest
from traces import record
from viewer import Viewer, viewing

OVERLOADS = """volatile int sink;
struct Grid {
  __attribute__((noinline)) int at(int n) { return n + sink; }
  __attribute__((noinline)) int at(int n) const { return n - sink; }
};
__attribute__((noinline)) void put(int n) { sink = n; }
__attribute__((noinline)) void put(float x) { sink = x * 3; }
__attribute__((noinline)) void alone(int n) { sink = n * 5; }
inline __attribute__((always_inline)) void add(int n) { sink = sink + n; }
inline __attribute__((always_inline)) void add(int n, int m) { sink = sink * n + m; }
int main() {
  Grid grid;
  put(grid.at(sink));
  put(static_cast<float>(static_cast<const Grid&>(grid).at(sink)));
  alone(sink);
  add(3);
  add(7, 11);
  return 0;
}
"""
REAL = {"Grid::at(int)", "Grid::at(int) const", "put(int)", "put(float)", "alone", "main"}

COLD = """#include <stdio.h>
#include <stdlib.h>
__attribute__((cold, noinline)) void complain(int n) { printf("%d is too large", n); }
__attribute__((noinline)) int work(int n) {
  if (n > 1000) {
    complain(n);
    n = rand();
  }
  return n * 3;
}
int main(int count, char** words) { return work(count); }
"""


def functions_of(viewer: Viewer) -> dict[str, dict]:
    rows = viewer.ask("functions", kernel=0, page=0)["rows"]
    assert len({row["name"] for row in rows}) == len(rows)
    return {row["name"]: row for row in rows}


def rows_of(viewer: Viewer, layout: str = "plain") -> list[dict]:
    pages = range(len(viewer.ask("kernel", kernel=0)[layout]["pages"]))
    answers = (viewer.ask("code", kernel=0, layout=layout, page=page) for page in pages)
    return list(itertools.chain.from_iterable(answer["rows"] for answer in answers))


def instruction_of(viewer: Viewer, entry: dict) -> dict:
    rows = (row for row in rows_of(viewer) if row["kind"] == "instruction")
    return next(row for row in rows if row["instruction"] == entry["instruction"])


def check_overloads(viewer: Viewer) -> None:
    functions = functions_of(viewer)
    assert REAL <= {name for name, row in functions.items() if row["role"] != "inlined"}
    assert REAL <= {row["name"] for row in rows_of(viewer) if row["kind"] == "function"}
    found = viewer.ask("names", kernel=0, part="put(")["names"]
    assert {each["name"] for each in found} == {"put(int)", "put(float)"}
    for name, line in {"put(int)": 6, "put(float)": 7, "add(int)": 9, "add(int, int)": 10}.items():
        frames = instruction_of(viewer, functions[name])["frames"]
        assert (name.split("(")[0], line) in [(each["function"], each["line"]) for each in frames]


@pytest.mark.parametrize("command", ["g++ -O1", "clang++-19 -O2", "g++ -O1 -c -ffunction-sections"])
def test_overloads_have_their_parameters_and_other_functions_do_not(work, command: str) -> None:
    work.write({"a.cpp": OVERLOADS})
    work.shell(f"{command} -g a.cpp -o app")
    with viewing(work, "app") as viewer:
        check_overloads(viewer)


def test_a_run_tells_overloads_apart(work) -> None:
    record(work, OVERLOADS, name="k.cpp")
    with viewing(work, "out") as viewer:
        check_overloads(viewer)


def test_debug_info_alone_tells_overloads_with_code_of_their_own_apart(work) -> None:
    work.write({"a.cpp": OVERLOADS})
    work.shell("g++ -O1 -g a.cpp -o app && limn debuginfo app -o debuginfo.json")
    with viewing(work, "debuginfo.json") as viewer:
        assert REAL | {"add"} <= set(functions_of(viewer))


def test_a_cold_part_is_marked_and_follows_its_function(work) -> None:
    work.write({"a.c": COLD})
    work.shell("gcc -O2 -g a.c -o app")
    with viewing(work, "app") as viewer:
        functions = functions_of(viewer)
        headings = [row["name"] for row in rows_of(viewer) if row["kind"] == "function"]
        for name, symbol in {"work": "work", "work [cold]": "work.cold"}.items():
            address = int(instruction_of(viewer, functions[name])["addr"], 16)
            assert address == work.instructions("app", symbol)[0][0] and name in headings
    names = list(functions)
    assert names[names.index("work") + 1] == "work [cold]"


def test_static_functions_of_one_name_have_their_files(work) -> None:
    own = "static int own(int n) {{ return n * {0}; }}\nint f{0}(int n) {{ return own(n); }}\n"
    work.write({"a.c": own.format(3), "b.c": own.format(5)})
    work.shell("gcc -g -shared -fPIC a.c b.c -o lib.so")
    with viewing(work, "lib.so") as viewer:
        assert {"own [a.c]", "own [b.c]", "f3", "f5"} <= set(functions_of(viewer))


def types_of(viewer: Viewer) -> dict[str, str]:
    types = {row["name"]: row["type"] for row in viewer.ask("symbols", kernel=0)["rows"]}
    names = viewer.ask("names", kernel=0)["names"]
    assert types == {each["name"]: each["detail"] for each in names if each["kind"] == "variable"}
    return types


@pytest.mark.parametrize(
    "name, source, of_binary, of_json",
    [
        (
            "a.c",
            "float heat[4]; double sum; short count;",
            ["float", "double", "short int"],
            ["float", "double", "int16_t"],
        ),
        (
            "a.f90",
            "module m\nreal :: heat(4)\nreal(8) :: sum\ninteger(2) :: count\nend module\n"
            "subroutine s\nend subroutine\n",
            ["real(kind=4)", "real(kind=8)", "integer(kind=2)"],
            ["real(kind=4)", "real(kind=8)", "integer(kind=2)"],
        ),
    ],
)
def test_variables_have_the_types_of_their_language(
    work, name: str, source: str, of_binary: list[str], of_json: list[str]
) -> None:
    is_c = name.endswith(".c")
    work.write({name: source + ("void s(void) {}" if is_c else "")})
    work.shell(f"{'gcc' if is_c else 'gfortran'} -g -shared -fPIC {name} -o lib.so")
    work.limn("debuginfo", "lib.so", "-o", "debuginfo.json")
    assert '"sp"' in (work / "debuginfo.json").read_text()
    for file, expected in {"lib.so": of_binary, "debuginfo.json": of_json}.items():
        with viewing(work, file) as viewer:
            types = {name.split("::")[-1]: each for name, each in types_of(viewer).items()}
        assert [types[each] for each in ("heat", "sum", "count")] == expected
