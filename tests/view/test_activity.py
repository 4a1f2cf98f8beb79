"""The timeline's sheets and the tree of calls, held against the trace's own steps."""
import base64
from collections import Counter

import pytest

from traces import ask, ask_one, import_records, record
from viewer import viewing
from workspace import Workspace

COLUMNS = 256

# The first stretch of work is longer than a chunk, so the wait for it lies between two.
RELAY = """volatile int n;
static inline void count_to(int limit) { for (n = 0; n < limit;) ++n; }
__attribute__((noinline)) int descend(int depth) {
  if (depth == 0) { count_to(20); return 0; }
  return descend(depth - 1) + n;
}
int main(void) {
  for (int turn = 0; turn < 3; ++turn) {
    if (limn_tile_x() == 0) count_to(turn == 0 ? 6000 : 40);
    else limn_receive_i32(LIMN_WEST);
    descend(2);
    if (limn_has_neighbour(LIMN_EAST)) limn_send_i32(LIMN_EAST, turn);
  }
  return 0;
}
"""


@pytest.fixture(scope="module")
def relay(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("activity"))
    record(work, RELAY, 3, 1)
    with viewing(work, "out") as viewer:
        yield work, viewer


def sheets_of(viewer, route, level):
    end = viewer.ask("overview")["trace"]["end_time"]
    windows = range(-(-end // (COLUMNS << level)))
    return [viewer.ask(route, page=0, level=level, window=window) for window in windows]


def columns_of(sheets, row, key):
    return b"".join(base64.b64decode(sheet["rows"][row][key]) for sheet in sheets)


def test_each_column_has_the_share_of_its_time_that_a_tile_works_and_waits(relay):
    work, viewer = relay
    sheets = sheets_of(viewer, "activity", level=4)
    for x in range(3):
        times = {step["time"] for step in ask(work, "show", f"--tile={x},0")}
        gaps = set(range(min(times), max(times))) - times
        assert bool(gaps) == (x != 0)
        for key, own in (("work", times), ("waiting", gaps)):
            counts = Counter(time >> 4 for time in own)
            shown = [round(share * 16 / 255) for share in columns_of(sheets, x, key)]
            assert shown == [counts[column] for column in range(len(shown))]


def test_a_message_goes_from_its_send_to_its_receive(relay):
    work, viewer = relay
    sends = [step["time"] for step in ask(work, "show", "--tile=1,0") if "sends" in step]
    receives = [step["time"] for step in ask(work, "show", "--tile=2,0") if "receives" in step]
    messages = [
        each for sheet in sheets_of(viewer, "activity", 4) for each in sheet["rows"][2]["messages"]
    ]
    assert len(sends) == 3
    assert [(each["from"], each["from_time"], each["to_time"]) for each in messages] == [
        ([1, 0], *times) for times in zip(sends, receives)
    ]


def test_the_marked_path_is_that_of_the_command(relay):
    work, viewer = relay
    segments = ask_one(work, "critical-path")["segments"]
    sheets = sheets_of(viewer, "path_marks", level=4)
    for x in range(3):
        marks = b"".join(base64.b64decode(sheet["rows"][x]) for sheet in sheets)
        assert {column for column, mark in enumerate(marks) if mark} == {
            time >> 4
            for each in segments
            if each["tile"] == [x, 0]
            for time in range(each["first_time"], each["last_time"] + 1)
        }
    assert sum(len(sheet["passages"]) for sheet in sheets) == len(segments) - 1


def test_a_sheet_beyond_the_run_is_refused(relay):
    _, viewer = relay
    top = viewer.ask("overview")["trace"]["top_level"]
    assert viewer.refusal("activity", page=0, level=top, window=1)
    assert viewer.refusal("activity", page=0, level=64, window=0)


def test_a_deadlocked_tile_waits_until_the_run_ends(work):
    source = """volatile int n;
    int main(void) {
      if (limn_tile_x() == 1) return limn_receive_i32(LIMN_WEST);
      while (n < 100) ++n;
      return 0;
    }"""
    record(work, source, 2, 1)
    with viewing(work, "out") as viewer:
        end = viewer.ask("overview")["trace"]["end_time"]
        waiting = columns_of(sheets_of(viewer, "activity", 0), 1, "waiting")
    assert list(waiting[end - 2 : end + 1]) == [255, 255, 0]


def test_a_slow_instruction_of_an_import_is_work(work):
    import_records(work, [{"addr": 4 * index, "time": 10 * index} for index in range(5)])
    with viewing(work, "out") as viewer:
        sheets = sheets_of(viewer, "activity", 0)
    assert list(columns_of(sheets, 0, "work")[:42]) == [255] * 41 + [0]
    assert not any(columns_of(sheets, 0, "waiting"))


def chains_of(nodes):
    chain = []
    for node in nodes:
        chain[node["depth"] :] = [node["function"]]
        yield tuple(chain), node


def test_each_chain_of_calls_has_its_count_and_its_first_step(relay):
    work, viewer = relay
    nodes = dict(chains_of(viewer.ask("call_tree", tiles="1,0")["nodes"]))
    steps = ask(work, "show", "--tile=1,0")
    deepest = ("_start", "main", "descend", "descend", "descend", "count_to")
    assert nodes[deepest]["inlined"] and not nodes[deepest[:-1]]["inlined"]
    assert nodes[deepest]["count"] == sum(
        step["frames"][0]["function"] == "count_to" for step in steps
    )
    assert sum(node["own_count"] for node in nodes.values()) == len(steps)
    for chain, node in nodes.items():
        stack = ask_one(work, "state", "--tile=1,0", f"--step={node['step']}")["stack"]
        assert tuple(frame["function"] for frame in reversed(stack[node["frame"] :])) == chain


def test_very_deep_calls_are_counted_as_one(work):
    record(work, RELAY.replace("descend(2)", "descend(300)").replace("6000", "1"))
    with viewing(work, "out") as viewer:
        nodes = viewer.ask("call_tree")["nodes"]
        assert nodes[0]["count"] == viewer.ask("profile")["total"]
    assert max(node["depth"] for node in nodes) < 70
    assert "(deeper calls)" in [node["function"] for node in nodes]
