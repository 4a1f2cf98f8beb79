"""Steps and runs through a trace. The sources say where each must stop."""
import pytest

import limn
from package import layout
from workspace import line_of

CALLS = """
#include <math.h>
#include <stdlib.h>
volatile float seen = 2;
int order[2] = {2, 1};
static inline __attribute__((always_inline)) void bump(void) {
  seen = seen + 1;  // in bump
}
__attribute__((noinline)) int count(int n) { return n == 0 ? 0 : 1 + count(n - 1); }
int compare(const void* a, const void* b) { return *(int*)a - *(int*)b; }
int main(void) {
  seen = 3;  // before
  bump();  // inlined
  seen = sinf(seen);  // library
  seen = count(2);  // recursion
  qsort(order, 2, sizeof order[0], compare);  // sort
  return 0;  // end
}
"""

LOOPS = """
float a[64], b[64], total;
int whole[64];
volatile int count = 5, seen;
static inline __attribute__((always_inline)) float dot(int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[k] * b[k];  // inlined loop
  return sum;
}
int main(void) {
  const int n = count;
  for (int i = 0; i < n; ++i) seen = i;  // one line
  for (int i = 0; i < 4; ++i) total += a[i] * b[i];  // unrolled floats
  for (int i = 0; i < 4; ++i) whole[i] += seen;  // unrolled integers
  for (int i = 0; i < 3; ++i) {
    b[i] = a[i] * total;  // unrolled body
  }
  for (int i = 0; i < 2; ++i) {
    seen = 3 + i;  // unrolled store
  }
  for (int i = 0; i < n; ++i) {  // head
    const float left = a[i] * 3 + b[i + 1];  // mixed first
    const float right = b[i] / (a[i + 1] + 5);  // mixed too
    a[i + 8] = left - right;
    total += dot(n + seen);  // calls inlined
  }
  LIMN_PRINT(limn_tile_output(), " totals: ", total);  // print
  return 0;
}
"""

SOME = """
volatile int seen;
__attribute__((noinline)) void tick(int n) { seen = n; }
int main(void) {
  for (int i = 0; i < 3; ++i) tick(i);
  return 0;
}
"""


def trace(work, source, level, width=1, **options):
    return limn.run(layout(work, source, width, flags=[level]), trace=True, **options)


def frame_of(timeline):
    return timeline.state().stack[timeline.frame]


def walk(timeline, move, count):
    return [move() and frame_of(timeline).line for _ in range(count)]


def test_a_step_goes_into_inlined_and_recursive_calls_but_not_into_a_library(work):
    timeline = trace(work, CALLS, "-O0").timeline()
    timeline.resume(line=f"k.c:{line_of(CALLS, '// before')}")
    assert walk(timeline, timeline.step_over, 1) == [line_of(CALLS, "// inlined")]
    marks = ["// in bump", "// library", "// recursion", *["int count"] * 3]
    assert walk(timeline, timeline.step_into, 6) == [line_of(CALLS, mark) for mark in marks]
    assert [frame.function for frame in timeline.state().stack].count("count") == 3

    timeline.resume(at="compare")
    inside = timeline.step
    for backward in (False, True):
        timeline.seek(inside)
        assert timeline.step_out(backward=backward) and frame_of(timeline).function == "main"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_executions_of_a_line_are_its_iterations_in_both_directions(work, level):
    timeline = trace(work, LOOPS, level).timeline()
    expected = {
        "// one line": 5,
        "// unrolled floats": 4,
        "// unrolled integers": 4,
        "// unrolled body": 3,
    }
    expected |= {"// head": 5, "// mixed first": 5, "// mixed too": 5, "// calls inlined": 5}
    expected |= {"// inlined loop": 5 * 9, "// print": 1, "// unrolled store": 2}
    counts = {}
    for mark in expected:
        line = f"k.c:{line_of(LOOPS, mark)}"
        found = {False: [], True: []}
        for backward, steps in found.items():
            while timeline.resume(line=line, backward=backward) == "breakpoint":
                steps.append(timeline.step)
        assert found[False] == found[True][::-1], mark
        counts[mark] = len(found[False])
    assert counts == expected


def test_steps_go_across_the_gaps_of_a_trace_of_one_function(work):
    timeline = trace(work, SOME, "-O1", trace_function="tick").timeline()
    for move in (timeline.step_out, timeline.step_over, timeline.step_into):
        timeline.seek(0)
        calls = [move() and timeline.state().locals["n"] for _ in range(3)]
        assert calls == [1, 2, False] and timeline.met_gap
    assert timeline.step_over(backward=True) and timeline.state().locals["n"] == 1


def test_a_run_stops_at_watched_accesses_and_at_any_tiles_fault(work):
    source = """volatile int seen, other;
int main(void) {
  for (int i = 1; i <= 3; ++i) seen = i;
  other = seen;  // read
  for (int i = 0; i < 100; ++i) other = i;
  if (limn_tile_x() == 1) *(volatile int*)8 = 0;
  return 0;
}"""
    run = trace(work, source, "-O1", width=2)
    timeline = run.timeline((0, 0))
    assert timeline.resume(read_watch="seen") == "watch"
    assert frame_of(timeline).line == line_of(source, "// read")
    before = []
    while timeline.resume(watch="seen", backward=True) == "watch":
        before.append(int(run.memory("seen", tile=(0, 0), step=timeline.step)))
    assert before == [2, 1, 0] and timeline.step == 0
    stops = []
    while timeline.resume(line=f"k.c:{line_of(source, 'seen = i')}", tiles=(1, 0)) == "breakpoint":
        stops.append(timeline.tile)
    assert sorted(stops) == [(0, 0)] * 3 + [(1, 0)] * 3
    timeline.seek(0, tile=(0, 0))
    assert (timeline.resume(tiles=(1, 0)), timeline.tile) == ("fault", (1, 0))
    assert timeline.state().fault
