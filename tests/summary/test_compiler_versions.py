"""Code whose trees differ between compilers' versions. scripts/test-compilers tries them all."""
import string

import pytest

from summaries import C_COMPILERS, CXX_COMPILERS, summarize, version_of
from workspace import line_of


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_a_loops_condition_may_declare_a_variable(work, compiler):
    source = """
    struct Item { ~Item(); explicit operator bool() const; };
    Item fetch(); int next(); int total;
    void drain() {
      while (int n = next()) total += n;  // while
      for (; Item item = fetch();) ++total;
    }
    """
    summary = summarize(work, compiler, {"a.cpp": source})
    loops = {summary.name_of(call["function"]): call["loop"] for call in summary["drain"]["calls"]}
    assert loops == {"next": "0", "fetch": "1", "Item::operator bool": "1", "Item::~Item": "1"}
    assert summary.lines("drain", "read", "n") == [line_of(source, "// while")]


@pytest.mark.parametrize("compiler", ["gcc", "g++", "clang-19"])
def test_a_long_run_of_bytes_is_a_default(work, compiler):
    """GCC makes some such arrays into strings."""
    letters = string.ascii_lowercase * 30
    numbers = ", ".join(str(ord(each)) for each in letters)
    summary = summarize(work, compiler, {"a.c": f"unsigned char table[] = {{{numbers}}};"})
    assert summary.variable("table")["default"][:150] in (f'"{letters}'[:150], f"{{{numbers}"[:150])


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_directives_that_openmp_6_spells_anew_keep_their_names(work, compiler):
    source = """
    int x;
    void move(void) {
    #pragma omp target enter data map(to: x)
    #pragma omp target data map(x)
      {
    #pragma omp target update from(x)
      }
    #pragma omp target exit data map(from: x)
    }
    """
    summary = summarize(work, compiler, {"a.c": source}, "-fopenmp")
    assert [each["directive"] for each in summary["move"]["regions"]] == [
        "target enter data",
        "target data",
        "target update",
        "target exit data",
    ]


def test_what_destroys_a_static_array_has_one_name(work):
    summary = summarize(work, "g++", {"a.cpp": "struct Item { ~Item(); }; Item items[3];"})
    assert summary.calls("(destructors)") == ["Item::~Item"]


def test_gcc_follows_transformed_loops_and_metadirectives(work):
    if version_of("gcc") < 15:
        pytest.skip("GCC has these directives from version 15 on")
    source = """
    int limit(void); void tiled(int, int), chosen(int);
    void test(int is_large) {
    #pragma omp parallel for
    #pragma omp tile sizes(4, 4)
      for (int i = 0; i < limit(); ++i)
        for (int j = 0; j < 8; ++j) tiled(i, j);
    }
    void choose(int is_large) {
    #pragma omp metadirective when(user = {condition(is_large)}: parallel for) otherwise(simd)
      for (int i = 0; i < 8; ++i) chosen(i);
    }
    """
    summary = summarize(work, "gcc", {"a.c": source}, "-fopenmp")
    assert (set(summary.calls("test")), summary["test"]["loops"]) == ({"limit", "tiled"}, "2")
    assert set(summary.calls("choose")) == {"chosen"}


def test_gcc_sees_the_operands_of_top_level_assembly(work):
    if version_of("gcc") < 15:
        pytest.skip("GCC allows them from version 15 on")
    source = """
    void named(void) {} void spare(void) {}
    asm(".pushsection .data\\n.quad %c0\\n.popsection" : : "s"(named));
    """
    summary = summarize(work, "gcc", {"a.c": source}, "-fno-pic")
    assert ["unlisted" in summary[name]["attributes"] for name in ("named", "spare")] == [
        True,
        False,
    ]
