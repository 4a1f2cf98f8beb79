"""The questions, on a binary and on an extracted file."""
import json

import pytest

from summaries import ask, ask_all, names_in, with_plugin
from workspace import line_of

SOURCE = """
#include <stdio.h>
#include <stdlib.h>
int scale = 2, steps, *cells, untouched;
void missing(void);
#pragma omp declare target
static int leaf(int v) { return v * scale; }
#pragma omp end declare target
static int odd(int n);
static int even(int n) { return n ? odd(n - 1) : 1; }
static int odd(int n) { return n ? even(n - 1) : 0; }
static void report(void) { printf("%d", steps); }
static void dead_leaf(void) {}
static void dead(void) { dead_leaf(); dead(); }
static void stored(void) {}
void (*volatile keep)(void) = stored;
static void hook(void) { missing(); }
void step(int n, void (*after)(void)) {
  cells = malloc(n); for (int i = 0; i < n; ++i) {  // outer
    for (int j = 0; j < n; ++j)  // inner
      cells[j] = leaf(i);  // body
    steps += even(i);
  }
  report();
  after();  // after
}
int main(void) { step(3, hook); }
"""


@pytest.fixture(params=["app", "summary.json"])
def file(work, request):
    work.write({"src/a.c": SOURCE, "b.c": "void missing(void) {}"})
    work.shell("gcc -c b.c")
    work.shell(f"{with_plugin('gcc')} -O2 -fopenmp -foffload=disable src/a.c b.o -o app")
    work.limn("summary", "extract", "app", "-o", "summary.json")
    return request.param


def test_callers_and_callees_are_direct_or_transitive_and_say_what_may_be_missing(work, file):
    direct = ask(work, "callers", "odd", file=file)
    assert (names_in(direct["callers"]), direct["complete"]) == (["even"], True)
    transitive = ask(work, "callers", "odd", "--transitive", file=file)["callers"]
    assert [(each["name"], each["depth"]) for each in transitive] == [
        ("even", 1),
        ("odd", 2),
        ("step", 2),
        ("main", 3),
    ]
    assert "function pointer" in ask(work, "callers", "hook", file=file)["incomplete"][0]
    callees = ask(work, "callees", "step", file=file)
    assert names_in(callees["callees"]) == ["leaf", "even", "report", "hook", "malloc"]
    assert callees["incomplete"][0].endswith(f"src/a.c:{line_of(SOURCE, '// after')}")
    assert "no summary of missing" in ask(work, "callees", "main", "-t", file=file)["incomplete"][1]
    assert work.limn("summary", "callers", file, "leaf") == (
        f"leaf (src/a.c:7) is called by\n  step  src/a.c:{line_of(SOURCE, '// body')}\n"
    )


def test_uses_keeps_reads_and_writes_apart(work, file):
    answer = ask(work, "uses", "steps", file=file)
    assert names_in(answer["reads"], "function") == ["report", "step"]
    assert names_in(answer["writes"], "function") == ["step"]
    assert "reads" not in ask(work, "uses", "steps", "--writes", file=file)
    assert "no writes\nno reads\n" in work.limn("summary", "uses", file, "untouched")
    assert len(ask_all(work, "uses", "n", file=file)) == 3
    assert ask(work, "uses", "step::n", file=file)["variable"]["host"] == "step"


def test_unused_functions(work, file):
    assert [
        (each["name"], each["doubt"]) for each in ask(work, "unused", file=file)["functions"]
    ] == [("dead", None), ("stored", "its address is taken")]
    assert names_in(ask(work, "unused", "-t", file=file)["functions"]) == [
        "dead_leaf",
        "dead",
        "stored",
    ]


def test_offload_of_a_function_and_of_its_loops(work, file):
    def plan(name):
        answer = ask(work, "offload", name, file=file)
        data = {
            each["name"]: "r" * each["read"] + "w" * each["written"] for each in answer["variables"]
        }
        return (
            sorted(names_in(answer["functions"])),
            data,
            sorted(names_in(answer["obstacles"], "kind")),
        )

    inner = (["leaf"], {"scale": "r", "cells": "w"}, [])
    assert plan(f"a.c:{line_of(SOURCE, '// inner')}") == inner
    assert plan(f"{work / 'src/a.c'}:{line_of(SOURCE, '// body')}") == inner
    data = {"scale": "r", "cells": "w", "steps": "rw"}
    assert plan(f"a.c:{line_of(SOURCE, '// outer')}") == (
        ["even", "leaf", "odd"],
        data,
        ["recursion"],
    )
    assert plan("step") == (
        ["even", "hook", "leaf", "odd", "report"],
        data,
        ["allocation", "io", "no summary", "pointer call", "recursion"],
    )
    answer = ask(work, "offload", f"a.c:{line_of(SOURCE, '// inner')}", file=file)
    assert answer["functions"][0]["on_device"] and sorted(names_in(answer["locals"])) == [
        "i",
        "j",
        "n",
    ]
    assert "nearest is at line 19" in work.refusal("limn", "summary", "offload", file, "a.c:3")


def test_the_graph_is_dot_or_json(work, file):
    assert work.limn("summary", "graph", file, "even") == (
        "digraph calls {\n  rankdir=LR;\n  node [shape=box];\n"
        '  n0 [label="even", tooltip="src/a.c:10"];\n  n1 [label="odd", tooltip="src/a.c:11"];\n'
        "  n0 -> n1;\n  n1 -> n0;\n}\n"
    )
    graph = ask(work, "graph", file=file)
    names = names_in(graph["functions"])
    edges = {
        (names[each["caller"]], names[each["callee"]], each["kind"]) for each in graph["calls"]
    }
    assert {("step", "hook", "pointer"), ("hook", "missing", "direct")} <= edges
    assert "printf" not in names and not graph["complete"]


def test_an_unknown_name_gets_suggestions(work, file):
    assert work.refusal("limn", "summary", "callers", file, "Dead").endswith(
        "it has dead, dead_leaf"
    )


def test_names_stay_text(work):
    work.write({"a.c": '#line 1 "q\\"\\033[2J&.c"\nvoid f(void) { f(); }'})
    work.shell(f"{with_plugin('gcc')} -c a.c")
    for words in (["callers", "a.o", "f"], ["offload", "a.o", "f"], ["unused", "a.o"]):
        assert 'q"\\x1b[2J&.c' in work.limn("summary", *words)
    assert r'"q\"\\x1b[2J&amp;.c:1"' in work.limn("summary", "graph", "a.o")


def test_an_extracted_file_is_read_as_editors_save_it_and_a_wrong_one_is_explained(work):
    work.write({"a.c": "void g(void) {} void f(void) { g(); }"})
    work.shell(f"{with_plugin('gcc')} -c a.c")
    text = work.limn("summary", "extract", "a.o")
    for saved in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")):
        work.write({"summary.json": saved})
        assert names_in(ask(work, "callers", "g")["callers"]) == ["f"]
    for wrong, cause in (
        (text[:-40], "not valid JSON"),
        (text.replace('"limn summary": "3"', '"limn summary": "4"'), "version"),
        (text.replace('"g": {', '"h": {'), "refers to nothing"),
        (json.dumps({"files": {}}), "is not a summary"),
    ):
        work.write({"summary.json": wrong})
        assert cause in work.refusal("limn", "summary", "callers", "summary.json", "g")


def test_a_very_long_name_does_not_pad_the_other_rows(work):
    long = "x" * 200
    work.write(
        {"a.c": "".join(f"static void {name}(void) {{}}\n" for name in ("f", long, "other"))}
    )
    work.shell(f"{with_plugin('gcc')} -c a.c")
    assert work.limn("summary", "unused", "a.o").splitlines()[1:4] == [
        "  f      a.c:1",
        f"  {long}  a.c:2",
        "  other  a.c:3",
    ]
