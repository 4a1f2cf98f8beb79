"""What C++ adds: overloads, templates, classes and lambdas."""
import pytest

from summaries import CXX_COMPILERS, Summary, ask, ask_all, names_in, summarize, with_plugin
from workspace import line_of

pytestmark = pytest.mark.parametrize("compiler", CXX_COMPILERS)

HEADER = """
namespace geo {
struct Shape { virtual ~Shape() {} virtual double area() const = 0; };
struct Circle : Shape { double area() const override; double r = 1; };
extern int total;
}
template <typename T> T twice(T v) { return v + v; }
inline int next() { static int count = 4; return ++count; }
void bump(int& v);
void bump(double);
"""
MAIN = """
#include "geo.h"
int geo::total = 2;
struct Guard { Guard() { ++geo::total; } ~Guard() { --geo::total; } };
struct Square : geo::Shape { double area() const override { return 4; } };
int seed() { return 1; }
int start = seed();
namespace { int own() { return next(); } }
int main() {
  Guard guard;  // guard
  geo::Shape* shape = new Square;
  int sum = shape->area() + twice(1) + twice(2.0) + own();  // virtual
  bump(geo::total);  // bump
  int& other = start;
  other = 1;  // reference
  auto add = [&](int more) { sum += more; };  // lambda
  add(1);
  int list[2] = {1, 2};
#pragma omp simd
  for (int i = 0; i < 2; ++i) sum += list[i];
  for (int& each : list) each = 0;  // range
  delete shape;
  return sum;
}
"""
OTHER = """
#include "geo.h"
double geo::Circle::area() const { return r * twice(r); }
void bump(int& v) { v = next(); }
void bump(double) {}
namespace { int own() { return 2; } }
int use() { return own(); }
"""


@pytest.fixture
def summary(work, compiler):
    return summarize(
        work, compiler, {"geo.h": HEADER, "main.cpp": MAIN, "other.cpp": OTHER}, "-fopenmp"
    )


def test_functions_stay_distinct_or_merge_as_the_linker_has_it(work, compiler, summary):
    def keys(name):
        return sorted(each["name"] for each in summary.functions if each["uname"] == name)

    assert keys("bump") == ["_Z4bumpRi", "_Z4bumpd"]
    assert keys("twice") == ["_Z5twiceIdET_S0_", "_Z5twiceIiET_S0_"]
    assert keys("next") == ["_Z4nextv"] and len(keys("own")) == 2
    assert keys("Guard::Guard") == ["_ZN5GuardC1Ev"]
    assert all(
        key == each["name"] for file in summary.files for key, each in file["functions"].items()
    )
    assert summary.names(summary["next"]["callers"]) == ["bump", "own"]
    assert summary["next"]["variables"]["count"]["default"] == "4"
    assert {"inline", "extern"} <= set(summary["next"]["attributes"])
    assert [answer["function"]["linkage_name"] for answer in ask_all(work, "callers", "bump")] == [
        "_Z4bumpRi",
        "_Z4bumpd",
    ]
    assert "bump(&int) (other.cpp:4) is called by" in work.limn(
        "summary", "callers", "summary.json", "_Z4bumpRi"
    )
    assert names_in(ask(work, "callers", "other.cpp:own")["callers"]) == ["use"]


def test_classes_have_their_hidden_calls_and_virtual_candidates(work, summary):
    assert summary.files[0]["language"] == "c++"
    assert {
        "type": "struct geo::Circle",
        "size": "16",
        "structure": "{struct geo::Shape;double;}",
    } in summary.json["datatypes"]
    calls = {summary.name_of(call["function"]): call for call in summary["main"]["calls"]}
    assert (
        calls["Guard::Guard"]["lineno"]
        == calls["Guard::~Guard"]["lineno"]
        == str(line_of(MAIN, "// guard"))
    )
    area = calls["geo::Shape::area"]
    assert area["attributes"] == ["virtual", "indirect"]
    assert summary.names(area["candidates"]) == ["Square::area", "geo::Circle::area"]
    assert "Square::~Square" in summary.names(calls["geo::Shape::~Shape"]["candidates"])
    assert summary["geo::Circle::area"]["indirect calls"] == "1"
    assert list(summary["geo::Circle::area"]["parameters"]) == ["this"]
    assert summary["geo::Circle::area"]["type"] == "(double)()"
    [caller] = ask(work, "callers", "Circle::area")["callers"]
    assert (caller["name"], caller["calls"][0]["kind"]) == ("main", "virtual")
    assert ask(work, "callees", "main", "--transitive")["complete"]
    assert "globalinit" in summary["seed"]["attributes"]


def test_references_and_lambdas_reach_their_variables(summary):
    assert summary.lines("main", "write", "geo::total") == [line_of(MAIN, "// bump")]
    assert summary.lines("main", "write", "start") == [line_of(MAIN, "// reference")]
    assert summary.lines("main", "write", "list") == [line_of(MAIN, "// range")]
    assert "alias" in summary["main"]["variables"]["other"]["attributes"]
    assert (summary["main"]["loops"], summary["main"]["regions"][0]["directive"]) == ("2", "simd")
    inner = summary["main::lambda"]
    assert "unlisted" not in inner["attributes"]
    assert summary.name_of(inner["host program"]) == "main"
    assert summary.names(inner["nonlocal modified"]) == ["sum"]
    assert summary.values(inner["parameters"]["more"]["bindings"]) == ["1"]


LIBRARY = """
#include <algorithm>
#include <memory>
#include <vector>
std::vector<int> table, seen;
struct Node { Node() {} };
static bool is_less(int a, int b) { return a < b; }
int main() {
  table[0] = seen[1];
  std::make_unique<Node>();
  std::sort(table.begin(), table.end(), [](int a, int b) { return is_less(a, b); });
}
"""


def test_system_headers_are_left_out_unless_asked_for_but_their_calls_back_are_kept(work, compiler):
    summary = summarize(work, compiler, {"a.cpp": LIBRARY})
    assert {each["source"] for each in summary.functions} == {"a.cpp"}
    assert summary.names(summary["main"]["nonlocal modified"]) == ["table"]
    assert ask(work, "unused")["functions"] == []
    callers = ask(work, "callers", "is_less", "--transitive")["callers"]
    assert [(each["name"], each["calls"][0]["kind"]) for each in callers] == [
        ("main::lambda", "direct"),
        ("main", "callback"),
    ]
    work.shell(f"{with_plugin(compiler, '--system-headers')} -c a.cpp")
    names = names_in(ask(work, "callers", "is_less", "--transitive", file="a.o")["callers"])
    assert "std::sort" in names and names[-1] == "main"


def test_a_precompiled_headers_functions_are_summarized_where_they_are_used(work, compiler):
    work.write(
        {
            "a.h": "extern int n; inline void touch() { n = 1; }\n",
            "a.cpp": "void test() { touch(); }",
        }
    )
    suffix = "gch" if compiler == "g++" else "pch"
    work.shell(f"{with_plugin(compiler)} -c -x c++-header a.h -o a.h.{suffix}")
    work.shell(f"{with_plugin(compiler)} -Winvalid-pch -Werror -include a.h -c a.cpp")
    summary = Summary(work, "a.o")
    assert summary.names(summary["touch"]["nonlocal modified"]) == ["n"]


def test_a_lambda_that_becomes_a_pointer_is_its_candidate(work, compiler):
    source = """
    int total;
    void apply(void (*action)(int*)) { action(&total); }
    int main() { apply([](int* p) { *p = 1; }); }
    """
    summary = summarize(work, compiler, {"a.cpp": source})
    assert sorted(names_in(summary.functions, "uname")) == ["apply", "main", "main::lambda"]
    assert summary.names(summary["apply"]["calls"][0]["candidates"]) == ["main::lambda"]
    assert names_in(ask(work, "uses", "total")["writes"], "guess") == [False]
