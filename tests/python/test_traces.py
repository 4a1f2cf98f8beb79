"""Questions about traces and prints. The kernels' sources say what the answers must be."""
import itertools
import json
import math
import urllib.request

import numpy as np
import pytest

import limn
from dumps import dump
from package import layout, refusal
from tiles import EXAMPLES
from traces import QEMU, ask
from workspace import Workspace, line_of

KERNEL = """float ratio[2][3], scale = 6;
int rounds = 300, total;
__attribute__((noinline)) float divide(float top, int by) {
  float bottom = by;
  return top / bottom;  // divide
}
int main(void) {
  for (int i = 0; i < rounds; ++i) total += i;  // sum
  for (int i = 0; i < 6; ++i) {
    ratio[i / 3][i % 3] = divide(scale * limn_tile_x(), i);  // store
  }
  LIMN_PRINT(limn_tile_output(), " total: ", total);
  LIMN_PRINT_TENSOR(limn_tile_output(), " ratio: ", &ratio[0][0], 2, 3);
  LIMN_PRINTF(limn_tile_output(), "{} of {}", scale, total);
  return 0;
}
"""


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("traced"))
    path = layout(work, KERNEL, 2, flags=["-O0"])
    work.plain = limn.run(path, work / "out", trace=True)
    work.scaled = limn.run(path, trace=True, inputs={"scale": limn.Input(12, tile=(1, 0))})
    return work


def test_steps_are_those_of_the_command_over_several_pages(traced):
    def essentials(step):
        return step.tile, step.step, step.addr, step.asm, step.frames[:1] and step.frames[0].line

    theirs = [
        (tuple(s["tile"]), s["step"], int(s["addr"], 16), s["asm"], s["frames"][0]["line"])
        for s in ask(traced, "show")
    ]
    assert [essentials(step) for step in traced.plain.steps()] == theirs
    assert len(theirs) == traced.plain.report.instructions > 5000
    assert [step.step for step in traced.plain.steps((1, 0), start=998, stop=1001)] == [
        998,
        999,
        1000,
    ]
    assert [essentials(step) for step in traced.plain.steps((1, 0), last=1500)] == theirs[-1500:]


def test_steps_have_numbers_for_values(traced):
    line = f"k.c:{line_of(KERNEL, '// store')}"
    accesses = [each for step in traced.plain.steps((1, 0), line=line) for each in step.memory]
    [ratio] = traced.plain.symbols("ratio")
    stores = [each for each in accesses if 0 <= each.addr - ratio.addr < ratio.size]
    assert [each.as_float for each in stores] == [math.inf, 6, 3, 2, 1.5, 1.2]
    assert (stores[1].op, stores[1].value, repr(stores[1].value)) == (
        "store",
        0x40C00000,
        "0x40c00000",
    )


def test_state_and_memory_at_a_moment(traced):
    run = traced.plain
    divisions = [step for step in run.steps((1, 0), function="divide") if "fdiv" in step.asm]
    state = run.state((1, 0), step=divisions[3].step)
    assert [frame.function for frame in state.stack[:2]] == ["divide", "main"]
    assert state.locals == {"top": 6, "by": 3, "bottom": 3} and "by = 3" in repr(state)
    assert run.state((1, 0), time=divisions[3].time).step == state.step
    before = run.memory("ratio", tile=(1, 0), step=state.step)
    assert before.tolist() == [[math.inf, 6, 3], [0, 0, 0]]
    assert bytes(run.read_bytes("ratio+4", 4, tile=(1, 0))) == np.float32(6).tobytes()


def test_a_profile_counts_the_steps(traced):
    profile = traced.plain.profile((0, 0))
    assert profile.total == profile.tiles[0].count == traced.plain.report.instructions_by_tile[0][0]
    assert profile.lines[0].line == line_of(KERNEL, "// sum")
    [divide] = [row for row in profile.functions if row.function == "divide"]
    assert divide.count == len(list(traced.plain.steps((0, 0), function="divide")))


def test_each_kind_of_origin_ends_at_the_division(traced):
    run = traced.plain
    [store] = itertools.islice((s for s in run.steps((1, 0), function="main") if "fsw" in s.asm), 1)
    for origin in [
        run.origin(first_nan=True),
        run.origin("ratio", (1, 2), tile=(1, 0)),
        run.origin(address="ratio+4", tile=(1, 0)),
        run.origin(register=next(iter(store.float_reads)), tile=(1, 0), step=store.step),
        run.origin(print=run.prints("ratio")[1], index=2),
    ]:
        assert origin.hops[-1].frames[0].line == line_of(KERNEL, "// divide"), origin
    assert math.isnan(run.origin(first_nan=True).hops[-1].as_float)
    assert run.origin("ratio", (1, 2), tile=(1, 0)).hops[-1].as_float == 1.2


def test_two_runs_differ_where_their_inputs_do(traced):
    assert traced.plain.diff(traced.plain).same
    [tile] = traced.plain.diff(traced.scaled).differences
    assert (tile.tile, tile.difference) == ((1, 0), "value")
    assert [step.memory[0].as_float for step in tile.steps] == [6, 12]
    found = traced.plain.diff_prints(traced.scaled)
    assert (found.index, found.first.values[0, 1], found.second.values[0, 1]) == ((0, 1), 6, 12)
    assert traced.plain.diff_prints(traced.scaled, tolerance=6) is None


def test_a_wrong_value_is_found_and_explained(traced):
    found = traced.scaled.check_memory("ratio", traced.plain.memory("ratio"))
    first = found.first_wrong[0]
    assert (found.wrong, first.tile, first.name) == (5, (1, 0), "ratio[0][1]")
    assert (first.value, first.expected) == (12, 6)
    tree = traced.scaled.origin(address=first.name, tile=first.tile, depth=1).tree
    assert [(node.name, node.value) for node in tree.inputs] == [("scale", 12)]
    assert "ratio[0][1] = 12" in repr(tree) and "ratio[0][1] = 12" in repr(found)
    [tile] = traced.plain.diff_values(traced.scaled).differences
    assert (tile.what, tile.values) == ("scale", [6, 12])
    assert traced.plain.diff_values(traced.scaled, tolerance=6).same
    writes = traced.plain.writes("total", tile=(0, 0), top=5)
    assert [write.new for write in writes] == list(itertools.accumulate(range(5)))
    assert traced.plain.origin(first_nan=True, nth=1).hops == []


def test_a_run_without_messages_has_no_waits_and_one_tile_on_its_critical_path(traced):
    assert traced.plain.waits().rows == [] == list(traced.plain.steps(traps=True))
    [segment] = traced.plain.critical_path().segments
    assert segment.last_step == traced.plain.state(segment.tile).step


def test_prints_are_numpy_values(traced):
    total, ratio, text = traced.plain.prints(tile=(1, 0))
    assert (total.value, total.value.dtype, total.tile) == (sum(range(300)), np.int32, (1, 0))
    assert np.array_equal(ratio, np.float32([[np.inf, 6, 3], [2, 1.5, 1.2]]))
    assert (text.text, text.values.tolist()) == ("6 of 44850", [6, 44850])
    assert traced.plain.print_array("ratio").shape == (2, 2, 3)
    assert traced.plain.print_array("total", nth=1).tolist() == [44850]
    found = traced.plain.first_printed_nan()
    assert (found.record.tile, found.index) == ((0, 0), (0, 0))
    assert traced.plain.prints() == traced.plain.prints() != traced.scaled.prints()
    with refusal("prints_make_no_array", "prefix="):
        traced.plain.print_array()


def test_a_dump_keeps_every_bit_and_a_search_among_lost_records_is_no_proof(work):
    body = """LIMN_PRINT(out, " big: ", UINT64_MAX - lane);
    float odd = 7.038531e-26f; LIMN_PRINT(out, " odd: ", odd);"""
    dump(work, body, cores=2, lanes=2)
    prints = limn.open_dump(work / "dump")
    assert prints.print_array("big", core=1).tolist() == [2**64 - 1, 2**64 - 2]
    assert prints.prints("odd", lane=[1])[0].value.view(np.uint32) == 0x15AE43FD
    assert prints.first_printed_nan() is None
    dump(work, 'for (int i = 0; i < 999; ++i) LIMN_PRINT(out, " i: ", i);', name="full", size=256)
    with refusal("prints_lost", "some were lost"):
        limn.open_dump(work / "full").first_printed_nan()


def test_printed_strings_are_text_and_vectors_are_arrays(work: Workspace) -> None:
    body = """short __attribute__((vector_size(4))) pair = {1, -2};
    limn_fp8_e5m2 half = {0x38};
    LIMN_PRINT(out, " phase: ", "load");
    LIMN_PRINT(out, " pair: ", pair);
    LIMN_PRINTF(out, "{} {} {} {}", "a", pair, (char*)0, half);
    LIMN_PRINTF(out, "{} {}", pair, pair + pair);"""
    prints = limn.open_dump(work / dump(work, body, lanes=2))
    phase, pair, mixed, pairs = prints.prints(lane=[0])
    assert (phase.value, phase.text) == ("load", "load")
    assert (pair.values.dtype, pair.values.tolist()) == (np.int16, [1, -2])
    assert [np.asarray(each).tolist() for each in mixed.values] == ["a", [1, -2], None, 0.5]
    assert pairs.values.tolist() == [[1, -2], [2, -4]]
    assert prints.print_array("pair").tolist() == [[1, -2], [1, -2]]
    assert prints.prints(lane=[0]) == [phase, pair, mixed, pairs]


def test_wrong_questions_are_refused_and_the_run_goes_on(traced):
    run = traced.plain
    for question, part in [
        (lambda: run.state(), "must name one"),
        (lambda: run.state((0, 0), step=-1), "whole number"),
        (lambda: run.memory("ratio", step=1, time=1), "exclude each other"),
        (lambda: run.memory("ratio", tile=(0, 0, 0)), "is not (x, y)"),
        (lambda: run.memory("a\0b"), "NUL"),
        (lambda: run.steps([]), "is not (x, y)"),
        (lambda: run.origin(), "give one of"),
        (lambda: run.origin("ratio", (0, 3), tile=(0, 0)), "no element [0, 3]"),
        (lambda: run.origin("ratio", (0.5, 1), tile=(0, 0)), "whole number"),
        (lambda: run.origin(address=1.5), "neither an address"),
        (lambda: run.to_parquet("s3://bucket/tables"), "not a path on this machine"),
        (lambda: run.diff("out"), "open it first"),
    ]:
        with refusal("wrong_usage", part):
            question()
    with refusal("bad_input", "leaves the 2×1 grid"):
        run.prints(tile=(2, 0))
    with refusal("no_trace", "trace=True"):
        limn.run(EXAMPLES / "heat.toml").steps()
    assert run.memory("total").tolist() == [[44850, 44850]]


def test_a_real_log_is_imported_and_what_it_does_not_tell_is_not_made_up(work):
    source = "int table[4];\nint main(int count) { table[count] = 5; return 0; }"
    work.write({"app.c": source})
    work.shell("riscv64-linux-gnu-gcc -g -static app.c -o app")
    work.shell(f"qemu-riscv64 {QEMU} -D log app")
    run = limn.import_trace(work / "log", program=work / "app")
    assert len(list(run.steps())) == (work / "log").read_text().count("Trace ")
    step = next(run.steps(function="main"))
    assert run.state(step=step.step).stack[0].function == "main"
    assert run.read_bytes("table", 8)[4:] == [None] * 4
    with refusal("unknown_values", "masked=True"):
        run.memory("table")
    assert run.memory("table", masked=True).mask.all()
    assert not run.ok and "imported" in run._repr_html_()


@pytest.mark.release_only
def test_the_viewer_and_the_exports_show_the_run(traced, work):
    viewer = traced.plain.view(port=0, open_browser=False)
    limn.open(traced.plain).close()
    local = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with viewer, local.open(viewer.url + "api/overview") as answer:
        assert json.load(answer)["report"]["summary"] == traced.plain.report.summary
        assert viewer.url in viewer._repr_html_()
    with pytest.raises(OSError):
        local.open(viewer.url)
    traced.plain.to_timeline(work / "timeline.json", tile=(1, 0))
    events = json.loads((work / "timeline.json").read_text())["traceEvents"]
    assert [event.get("name") for event in events].count("divide") >= 6
    traced.plain.to_html(work / "page.html", size_limit=1)
    assert (work / "page.html").read_text().startswith("<!doctype html>")
