"""Types whose names double in length with each line of source."""
import pytest

from summaries import C_COMPILERS, CXX_COMPILERS, ask, names_in, summarize

# Spelled out, the last name would take ten megabytes or more.
DEPTH = 20
DOUBLINGS = {
    "arguments": "Pair<{0}, {0}>",
    "pack": "List<{0}, {0}>",
    "pointers": "Pair<const {0}*, {0}&>",
    "function": "List<{0} (*)({0})>",
    "member": "Pair<{0}, {0}>::Inner",
    "method": "List<{0} (List<{0}>::*)()>",
}
TEMPLATES = """
template <class A, class B> struct Pair { struct Inner {}; };
template <class... All> struct List {};
int count;
template <class T> void use(T* p) { T copy; ++count; }
"""


def doubled(prefix, first, doubling):
    lines = [f"using {prefix}0 = {first};"]
    for level in range(DEPTH):
        lines.append(f"using {prefix}{level + 1} = {doubling.format(f'{prefix}{level}')};")
    return "\n".join(lines) + "\n"


@pytest.mark.per_compiler
@pytest.mark.parametrize("compiler", CXX_COMPILERS)
@pytest.mark.parametrize("kind", DOUBLINGS)
def test_a_deeply_nested_template_has_a_short_name(work, compiler, kind):
    source = TEMPLATES + doubled("T", "int", DOUBLINGS[kind])
    summary = summarize(work, compiler, {"a.cpp": source + f"int main() {{ use<T{DEPTH}>(0); }}"})
    assert "<...#" in summary["use"]["variables"]["copy"]["type"]
    assert (work / "a.o").stat().st_size < 20_000 > (work / "summary.json").stat().st_size
    assert names_in(ask(work, "uses", "count")["writes"], "function") == ["use"]


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_abbreviated_names_are_alike_only_for_one_type(work, compiler):
    header = "template <class A, class B> struct Pair {};\n" + "".join(
        doubled(prefix, first, DOUBLINGS["arguments"])
        for prefix, first in (("I", "int"), ("L", "long"))
    )
    sources = {
        "types.h": header,
        "a.cpp": f'#include "types.h"\nI{DEPTH} one; L{DEPTH} other; I2 small;',
        "b.cpp": f'#include "types.h"\nI{DEPTH} same;',
    }
    summary = summarize(work, compiler, sources)
    one, other, same, small = (
        summary.variable(name)["type"] for name in ("one", "other", "same", "small")
    )
    assert one == same != other and one.startswith("struct Pair<...#")
    assert small.replace(" >", ">") == "struct Pair<Pair<int, int>, Pair<int, int>>"


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_deeply_nested_function_types_have_short_names(work, compiler):
    lines = ["typedef int F0;"]
    lines += [f"typedef void (*F{level + 1})(F{level}, F{level});" for level in range(DEPTH)]
    lines.append(f"F{DEPTH} deep; F{DEPTH - 1} other; F2 small;")
    summary = summarize(work, compiler, {"a.c": "\n".join(lines)})
    assert (work / "a.o").stat().st_size < 20_000
    assert summary.variable("deep")["type"] != summary.variable("other")["type"]
    assert summary.variable("small")["type"] == "*(void)(*(void)(int,int),*(void)(int,int))"
