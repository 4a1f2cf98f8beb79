"""The state at a step, profiles and timelines."""
import collections
import json

import numpy
import pytest

from tiles import EXAMPLES, get, put, run
from traces import ask, ask_one, locals_of, record
from workspace import line_of

NESTED = """
struct Pair { int first; float second; };
volatile int sink = 3;
__attribute__((noinline)) void use(struct Pair* pair) { sink = pair->first; }
static inline __attribute__((always_inline)) int twice(int value) {
  sink = value;  // twice
  return value * 2 + sink;
}
__attribute__((noinline)) int middle(int count, float scale) {
  struct Pair pair = {count + 1, scale * 2};
  use(&pair);
  const int doubled = twice(count);  // middle
  use(&pair);
  return doubled + count;
}
int main(void) {
  int before = sink * 5;
  sink = middle(sink, 1.25f);  // main
  sink = before;
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_step_has_its_stack_locals_registers_and_memory(work, level):
    record(work, NESTED, rest=f"flags = ['{level}']")
    line = line_of(NESTED, "// twice")
    [store] = [step for step in ask(work, "show", "--line", line) if step["asm"].startswith("sw")]
    sink = store["memory"][0]["addr"]
    state = ask_one(work, "state", "--step", store["step"], "--memory", f"{sink}+4")
    inner, middle, main, _ = state["stack"]
    assert [
        (frame["function"], frame["line"], frame["inlined"]) for frame in (inner, middle, main)
    ] == [
        ("twice", line, True),
        ("middle", line_of(NESTED, "// middle"), False),
        ("main", line_of(NESTED, "// main"), False),
    ]
    assert locals_of(inner) == {"value": 3} and locals_of(main) == {"before": 15}
    assert (
        locals_of(middle)["pair"] == {"first": 4, "second": 2.5} and locals_of(middle)["count"] == 3
    )
    assert state["bytes"] == [4, 0, 0, 0] and state["reads"].items() <= state["registers"].items()
    text = work.limn("trace", "state", "out", "--step", store["step"])
    assert (
        "       pair = {first = 4, second = 2.5}\n" in text and f"  0: twice at k.c:{line}:" in text
    )
    assert "has only the steps 0 to" in work.refusal("limn", "trace", "state", "out", "--step=1e6")


def test_memory_at_a_step_is_what_a_run_that_stops_there_leaves(work):
    work.limn("build", EXAMPLES / "heat.toml", "-o", "out", "--set=N=12", "--set=STEPS=30")
    put(work, "field", numpy.random.default_rng(1).random((4, 4, 12, 12), numpy.float32))
    run(work, "--trace")
    steps = (0, 700, 32768, 40001, 10**9)
    traced = {step: get(work, "field", "--step", step) for step in steps}
    # Tiles that wait for a stopped one get less far, so only those that got there count.
    for step in steps[1:]:
        counts = numpy.array(run(work, "--instruction-limit", step).report["instructions_by_tile"])
        arrived = counts == step if step < 10**9 else counts > 0
        assert arrived.any() and numpy.array_equal(
            traced[step][arrived], get(work, "field")[arrived]
        )
    assert numpy.array_equal(traced[0], get(work, "field", "--initial"))


def test_a_profile_counts_what_show_shows(work):
    work.limn("run", EXAMPLES / "heat.toml", "-o", "out", "--set=N=4", "--set=STEPS=2", "--trace")
    steps = ask(work, "show", "--tile", "1-2,2")
    rows = ask(work, "profile", "--tile", "1-2,2")

    def table(by, key, count="count"):
        return {key(row): row[count] for row in rows if row["by"] == by and row[count]}

    def tally(keys):
        return collections.Counter(key for step in steps for key in set(keys(step)))

    assert table("tile", lambda row: tuple(row["tile"])) == tally(
        lambda step: [tuple(step["tile"])]
    )
    assert table("function", lambda row: row["function"]) == tally(
        lambda step: [frame["function"] for frame in step["frames"]]
    )
    assert table("line", lambda row: (row["function"], row["line"]), "own_count") == tally(
        lambda step: [(step["frames"][0]["function"], step["frames"][0]["line"])]
    )
    assert table("inlined", lambda row: (row["callee"], row["line"])) == tally(
        lambda step: [
            (a["function"], b["line"]) for a, b in zip(step["frames"], step["frames"][1:])
        ]
    )
    assert "inlined call of" in work.limn("trace", "profile", "out")


def test_a_timeline_has_each_call_within_its_task(work):
    source = """
    volatile int sink;
    __attribute__((noinline)) void leaf(void) { sink = 1; }
    LIMN_TASK(later, active) { leaf(); sink = 2; }
    int main(void) { leaf(); leaf(); }
    """
    record(work, source, 2)
    work.limn("trace", "export", "out", "-o", "timeline.json")
    events = json.loads((work / "timeline.json").read_text())["traceEvents"]
    names = {
        each["args"]["name"]: each["tid"] for each in events if each.get("name") == "thread_name"
    }
    assert list(names) == ["tile (0,0)", "tile (1,0)"]
    own = [each for each in events if each["tid"] == names["tile (1,0)"] and each["ph"] != "M"]
    assert [each["ts"] for each in own] == sorted(each["ts"] for each in own)
    stack, paths = [], []
    for event in own:
        if event["ph"] == "B":
            stack.append(event["name"])
            paths.append("/".join(stack).replace("/_start", ""))
        else:
            stack.pop()
    assert not stack and [path for path in paths if "/" in path] == [
        "task 0/main",
        "task 0/main/leaf",
        "task 0/main/leaf",
        "task 1/later",
        "task 1/later/leaf",
    ]
    run(work, "--trace-function", "main")
    work.limn("trace", "export", "out", "--tile=0,0", "-o", "timeline.json")
    events = json.loads((work / "timeline.json").read_text())["traceEvents"]
    assert [each["name"] for each in events if each["ph"] == "B"].count("main") == 1
    assert "would replace" in work.refusal(
        "limn", "trace", "export", "out", "-o", "out/trace.limntrace"
    )
