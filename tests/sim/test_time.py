"""The times of words and tiles, the order of handlers, and races."""
import heapq

import numpy
import pytest

from tiles import build, get, put, run, stack_of
from toolchains import program_source
from traces import ask
from workspace import line_of

SPIN = "static void spin(int rounds) { for (volatile int i = 0; i < rounds; ++i) {} }\n"


def times_of(work, tile, kind):
    steps = ask(work, "show", "--tile", tile)
    return [step["time"] for step in steps if kind in step]


@pytest.mark.parametrize("latency", [1, 700])
def test_a_word_takes_the_latency_and_a_full_queue_holds_its_sender(work, latency):
    source = """
    int main(void) {
      for (int i = 0; i < 6; ++i) {
        if (limn_tile_x() == 0) limn_send_i32(LIMN_EAST, i);
        else limn_receive_i32(LIMN_WEST), spin(20);
      }
    }
    """
    build(work, SPIN + source, 2, grid=f"queue_depth = 2\nlink_latency = {latency}")
    report = run(work, "--trace").report
    sends, receives = times_of(work, "0,0", "sends"), times_of(work, "1,0", "receives")
    assert len(sends) == len(receives) == 6
    assert receives[0] >= sends[0] + latency and (latency == 1 or receives[0] == sends[0] + latency)
    assert all(receive >= send + latency for send, receive in zip(sends, receives))
    # A place is free once the receive that empties it is done.
    assert sends[3:] == [receive + 1 for receive in receives[1:4]]
    for x in range(2):
        [last] = ask(work, "show", "--tile", f"{x},0", "--last", "1")
        working, waiting = (
            report[key][0][x] for key in ("instructions_by_tile", "waiting_by_tile")
        )
        assert working + waiting == last["time"] + 1
    assert report["waiting_by_tile"][0][0] > 200


def starts_by_the_rule(steps, arrivals):
    """What a tile must start after each task, given when its words arrive."""
    waiting = sorted(arrivals)
    chores = 3
    for step in steps:
        if step["asm"] != "ecall":
            continue
        now = step["time"] + 1
        if waiting and (waiting[0][0] <= now or not chores):
            time, _, name = heapq.heappop(waiting)
            yield max(now, time), name
        elif chores:
            chores -= 1
            yield now, "chore"


@pytest.mark.parametrize("latency", [1, 40])
def test_handlers_run_in_the_order_of_arrival_and_before_tasks(work, latency):
    grid = f"queue_depth = 64\nlink_latency = {latency}"
    build(work, program_source("sim/programs/gossip.c"), 3, 3, grid=grid)
    assert run(work, "--trace", "--threads=3").report["ending"] == "finished"
    steps = {(x, y): ask(work, "show", "--tile", f"{x},{y}") for x in range(3) for y in range(3)}
    handlers = {(0, -1): "on_north", (1, 0): "on_east", (0, 1): "on_south", (-1, 0): "on_west"}
    arrivals = {tile: [] for tile in steps}
    for (x, y), own in steps.items():
        for step in own:
            for send in step.get("sends", []):
                to = tuple(send["peer"])
                name = handlers[x - to[0], y - to[1]]
                order = list(handlers.values()).index(name)
                arrivals[to].append((step["time"] + latency, order, name))
    assert sum(map(len, arrivals.values())) > 30
    for tile, own in steps.items():
        started = [
            (call["time"], entry["frames"][-1]["function"])
            for end, call, entry in zip(own, own[1:], own[2:])
            if end["asm"] == "ecall"
        ]
        assert started == list(starts_by_the_rule(own, arrivals[tile])), tile


MIDDLE = (
    SPIN
    + """
int order, delay;
LIMN_HANDLER(first, FIRST) { order = order * 10 + limn_receive_i32(FIRST); }
LIMN_HANDLER(second, FIRST ^ 2) { order = order * 10 + limn_receive_i32(FIRST ^ 2); }
int to, word;
int main(void) {
  spin(delay);
  if (word) limn_send_i32(to, word);
}
"""
)


@pytest.mark.parametrize("delays, order", [([0, 0, 5000], 12), ([5000, 0, 0], 21), ([9, 0, 9], 12)])
def test_a_layout_and_its_mirror_image_behave_alike(work, delays, order):
    east, west = 1, 3
    for first, step in ((west, 1), (east, -1)):
        build(work, MIDDLE, 3, options=[f"--set=FIRST={first}"])
        values = {"delay": delays[::step], "word": [1, 0, 2][::step], "to": [east, 0, west]}
        for name, each in values.items():
            put(work, name, numpy.array([each], numpy.int32))
        run(work)
        assert get(work, "order", "--tile", "1,0") == order


def test_a_tile_that_never_waits_holds_no_handler_back(work):
    source = """
    int got;
    LIMN_HANDLER(on_west, LIMN_WEST) { got = limn_receive_i32(LIMN_WEST); }
    LIMN_HANDLER(on_east, LIMN_EAST) { got = limn_receive_i32(LIMN_EAST); }
    int main(void) {
      if (limn_tile_x() == 0) for (int i = 0; i < 3000; ++i) limn_send_i32(LIMN_EAST, i);
      if (limn_tile_x() == 2) limn_receive_i32(LIMN_EAST);
      if (limn_tile_x() == 3) for (;;) {}
    }
    """
    build(work, source, 4)
    run(work, "--instruction-limit=3e6")
    assert get(work, "got", "--tile", "1,0") == 2999


RACE = (
    SPIN
    + """
float scale, sum; int seen;
LIMN_HANDLER(on_scale, LIMN_WEST) { scale = limn_receive_f32(LIMN_WEST); }  // scale
LIMN_HANDLER(on_data, LIMN_EAST) {  // data
  sum += (IS_RACE ? scale : 2) * limn_receive_f32(LIMN_EAST);
  if (++seen == 4 && limn_tile_x() == 1) limn_send_f32(LIMN_SOUTH, sum);
}
int main(void) {
  if (limn_tile_y() == 1 && limn_tile_x() == 1) sum = limn_receive_f32(LIMN_NORTH);
  if (limn_tile_y() == 0 && limn_tile_x() == 0) limn_send_f32(LIMN_EAST, 2);
  if (limn_tile_y() == 0 && limn_tile_x() == 2) {
    spin(MARGIN);
    for (int i = 0; i < 4; ++i) limn_send_f32(LIMN_WEST, 1);
  }
}
"""
)


@pytest.mark.parametrize("margin", [3, 300])
def test_a_race_is_named_by_its_tile_its_handlers_and_a_seed_that_repeats_it(work, margin):
    build(work, RACE, 3, 2, options=["--set=IS_RACE=1", f"--set=MARGIN={margin}"])
    done = run(work, "--races=20")
    race = done.report["race"]
    assert (done.returncode, done.report["ending"], race["tile"]) == (1, "race", [1, 0])
    assert stack_of(race["this_run"]) == [("on_scale", line_of(RACE, "// scale"))]
    assert stack_of(race["other_run"]) == [("on_data", line_of(RACE, "// data"))]
    assert (race["differing_tile"], race["differences"]) == ([1, 0], ["`sum`"])
    assert f"--jitter {race['seed']}" in done.stderr and get(work, "sum", "--tile", "1,1") == 8
    assert "warning" not in work.run("limn", "mem", "show", "out", "sum").stderr
    reports = [run(work, f"--jitter={race['seed']}").report for _ in range(2)]
    assert reports[0] == reports[1] and reports[0]["jitter"] == race["seed"]
    assert get(work, "sum", "--tile", "1,1") < 8


def test_another_order_with_the_same_results_is_no_race(work):
    build(work, RACE, 3, 2, options=["--set=IS_RACE=0", "--set=MARGIN=3"])
    report = run(work, "--races=20").report
    assert (
        report["ending"] == "finished" and "20 other schedules gave the same" in report["summary"]
    )
    stopped = run(work, "--races=20", "--instruction-limit=30").report
    assert stopped["warnings"] == [
        "only 0 of 20 other schedules could be compared, since one was stopped"
    ]


def test_jitter_keeps_the_order_of_one_links_words(work):
    source = """
    int got[50];
    int main(void) {
      for (int i = 0; i < 50; ++i)
        if (limn_tile_x() == 0) limn_send_i32(LIMN_EAST, i);
        else got[i] = limn_receive_i32(LIMN_WEST);
    }
    """
    build(work, source, 2)
    waits = {run(work, f"--jitter={seed}").report["waiting_by_tile"][0][1] for seed in range(6)}
    assert len(waits) > 3 and get(work, "got", "--tile", "1,0").tolist() == list(range(50))


def test_a_deadlock_names_the_oldest_send_and_receive_that_nothing_matched(work):
    source = """
    int main(void) {
      const int x = limn_tile_x();
      spin(x == 1 ? 0 : x == 2 ? 50 : 100);
      if (x == 1) limn_send_i32(LIMN_WEST, 1);  // early
      if (x == 3) limn_send_i32(LIMN_EAST, 1);
      if (x == 2) limn_receive_i32(LIMN_WEST);  // skipped
      if (x == 4) limn_receive_i32(LIMN_EAST);
    }
    """
    source = SPIN + source
    build(work, source, 6)
    done = run(work)
    assert [
        (each["tile"], each["to"], each["for"], stack_of(each)) for each in done.report["unmatched"]
    ] == [
        ([1, 0], "send", [0, 0], [("main", line_of(source, "// early"))]),
        ([2, 0], "receive", [1, 0], [("main", line_of(source, "// skipped"))]),
    ]
    assert "the oldest unmatched send: tile (1,0) sent (0,0) a word" in done.stderr
