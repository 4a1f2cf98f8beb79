"""The state at a step, profiles, origins, differences and timelines."""
import collections
import json

import numpy
import pytest

from tiles import EXAMPLES, get, put, run
from traces import ask, ask_one, functions_of, import_records, locals_of, record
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


CHAIN = """
#include <string.h>
float divisors[8] = {1, 2, 3, 4, 5, 0, 7, 8}, kept[8], copy[8], sum;
int size = sizeof kept, label;
int main(void) {
  const int x = limn_tile_x();
  for (int i = 0; i < 8; ++i) {
    kept[i] = x == 0 ? 1 / divisors[i] : limn_receive_f32(LIMN_WEST) + 1;  // divide
  }
  memcpy(copy, kept, size);
  for (int i = 0; i < 8; ++i) {
    if (x < 3) limn_send_f32(LIMN_EAST, copy[i] * 2);
    else sum += copy[i];
  }
  for (int i = 0; i < 50000; ++i) *(volatile float*)&sum += 1;
  if (x == 3) sum = sum * divisors[5];  // seen
  label = x == 0 ? size * 3 : limn_receive_i32(LIMN_WEST);  // label
  if (x < 3) limn_send_i32(LIMN_EAST, label);
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_origin_finds_a_division_by_zero_three_tiles_from_its_nan(work, level):
    record(work, CHAIN, 4, rest=f"flags = ['{level}']")
    origin = ask_one(work, "origin", "--first-nan")
    first, last = origin["hops"][0], origin["hops"][-1]
    assert (first["tile"], first["as_float"], first["frames"][0]["line"]) == (
        [3, 0],
        "nan",
        line_of(CHAIN, "// seen"),
    )
    assert (last["tile"], last["frames"][0]["line"]) == ([0, 0], line_of(CHAIN, "// divide"))
    assert last["asm"].startswith("fdiv.s") and sorted(last["float_reads"].values()) == [0, 1]
    assert (
        len(origin["hops"]) < 80
        and sum(hop.get("omitted_after", 0) for hop in origin["hops"]) > 149000
    )
    assert work.limn("trace", "origin", "out", "--first-nan").endswith(
        "made it from finite numbers\n"
    )

    symbols = work.symbols("out/k_artefacts/k0.elf")
    hops = ask_one(work, "origin", "--tile=3,0", "--address", hex(symbols["label"][0]))["hops"]
    assert {hop["value"] for hop in hops} == {hex(96)} and hops[-1]["tile"] == [0, 0]
    assert hops[-1]["frames"][0]["line"] == line_of(CHAIN, "// label")
    [zero] = [name for name, value in last["float_reads"].items() if value == 0]
    ending = ask_one(work, "origin", "--tile=0,0", "--step", last["step"], "--register", zero)[
        "ending"
    ]
    assert f"stores to {symbols['divisors'][0] + 20:#x}, so it was there before" in ending


def access(core, time, op, value, **more):
    memory = [{"op": op, "addr": "0x100", "size": 4, "value": value}]
    registers = {"reads" if op == "store" else "writes": {"r1": value}}
    return {"core": core, "time": time, "addr": 4 * time, "memory": memory, **registers, **more}


def test_origin_and_memory_follow_memory_that_cores_share(work):
    records = [
        {"core": 2, "time": 1, "addr": 0, "asm": "li r1, 7", "writes": {"r1": 7}},
        access(0, 2, "store", 5),
        access(2, 3, "store", 7),
        access(0, 4, "load", 7),
        access(1, 5, "store", 9),
        {"core": 0, "time": 6, "addr": 24, "writes": {}},
    ]
    import_records(work, records)
    hops = ask_one(work, "origin", "--tile=0,0", "--register=r1")["hops"]
    assert [(hop["tile"][0], hop["time"]) for hop in hops] == [(0, 4), (2, 3), (2, 1)]
    assert [
        ask_one(work, "state", "--tile=0,0", "--step", step, "--memory=0x100+1")["bytes"]
        for step in range(3)
    ] == [[None], [7], [9]]
    import_records(work, records, "--memory=private")
    assert (
        "something that is not in the trace"
        in ask_one(work, "origin", "--tile=0,0", "--register=r1")["ending"]
    )


def differences(work, *options):
    done = work.run("limn", "trace", "diff", "a", "out", "--json", *options)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == any(row["difference"] != "none" for row in rows), done.stderr
    return rows


def test_diff_finds_where_each_tile_first_parts_with_both_stacks(work):
    source = """
    int input, output;
    __attribute__((noinline)) int get(void) { return input; }  // get
    int main(void) { output = get(); }
    """
    record(work, source, 2)
    work.shell("cp -r out a")
    put(work, "input", numpy.int32([[0, 9]]))
    run(work, "--trace")
    same, other = differences(work)
    assert (same["difference"], other["difference"], other["what"]) == ("none", "value", "a0")
    assert [step["writes"] for step in other["steps"]] == [{"a0": "0x0"}, {"a0": "0x9"}]
    assert [functions_of(step) for step in other["steps"]] == [["get", "main", "_start"]] * 2
    text = work.run("limn", "trace", "diff", "a", "out").stdout
    assert text.count(f"0: get at k.c:{line_of(source, '// get')}:") == 2 and "a0 differs" in text


def spike(*steps):
    return "".join(f"core   0: 3 0x{at:08x} (0x{bits:08x}){rest}\n" for at, bits, rest in steps)


def test_diff_can_ignore_counters_and_what_is_computed_from_them(work):
    def import_steps(directory, cycles, last, boot=()):
        steps = [
            (0x8000, 0xB0002573, f" x10 0x{cycles:08x}"),  # csrr a0, mcycle
            (0x8004, 0x00150593, f" x11 0x{cycles + 1:08x}"),  # addi a1, a0, 1
            (0x8008, 0x10B02023, f" mem 0x00000100 0x{cycles + 1:08x}"),  # sw a1, 256(zero)
            (0x800C, 0x10002603, f" x12 0x{cycles + 1:08x} mem 0x00000100"),  # lw a2, 256(zero)
            (0x8010, 0x00500513, " x10 0x00000005"),  # li a0, 5
            *last,
        ]
        work.limn("trace", "import", "-", "-o", directory, stdin=spike(*boot, *steps))

    double = (0x8014, 0x00A506B3, " x13 0x0000000a")  # add a3, a0, a0
    import_steps("a", 100, [double], boot=[(0x1000, 0x00000013, "")])
    for last, kind, equal in (
        ([double], "none", 6),
        ([(*double[:2], " x13 0x0000000b")], "value", 5),
        ([(0x8018, *double[1:])], "address", 5),
        ([], "length", 5),
    ):
        import_steps("out", 333, last)
        assert differences(work)[0]["equal_steps"] == 0
        [row] = differences(work, "--ignore-counters")
        assert (row["difference"], row["equal_steps"], row["skipped"]) == (kind, equal, [1, 0])
    assert differences(work, "--start=0x8010")[0]["equal_steps"] == 1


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
    assert "would replace" in work.refusal(
        "limn", "trace", "export", "out", "-o", "out/trace.limntrace"
    )
