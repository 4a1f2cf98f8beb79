"""What each release wrote opens whole. `write` made the files, and `sources` has their values."""
import json
import math
import shutil
from pathlib import Path

import numpy
import pytest

import limn
from summaries import VALIDATOR, names_in
from summaries import ask as ask_summary
from tiles import contents, get, put, run, stack_of
from traces import ask, ask_one, functions_of, locals_of
from viewer import viewing
from workspace import line_of

STORED = Path(__file__).parent
SOURCES = STORED / "sources"
FAILED_ASSERT = "assertion failed: not a number (results[1] == 0)"


def each_stored(*names):
    """Runs a test with each release's files of these names, as `path`."""
    paths = [path for name in names for path in sorted(STORED.glob(f"[0-9]*/{name}"))]
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(STORED)))


def release_of(path):
    return path.parent.name


def line_in(source, mark):
    return line_of((SOURCES / source).read_text(), mark)


def relay(mark):
    return line_in("relay.c", mark)


def steps(mark):
    return line_in("steps.c", mark)


@pytest.fixture
def stored_run(work, path):
    """It has the run in `out`, whose west tile was given the weights 2 and 0."""
    work.shell(f"mkdir out && tar -xf '{path}' -C out --strip-components=1")
    return work


each_run = each_stored("run.tar.xz")


def test_no_file_names_a_folder_of_the_machine_that_wrote_it(work):
    for folder in STORED.glob("[0-9]*"):
        shutil.copytree(folder, work / folder.name)
    work.shell('for packed in */*.tar.xz; do tar -xf "$packed" -C "${packed%/*}"; done')
    for name, data in contents(work.folder).items():
        assert not any(top in data for top in (b"/home/", b"/root/", b"/tmp/", b"/work/")), name


@each_stored("debuginfo.json")
def test_debug_info_is_listed_and_rewritten_without_loss(work, path):
    assert work.debuginfo(path) == json.loads(path.read_text())
    [kernel] = json.loads(work.limn("listing", path, "--json"))["kernels"]
    rows = {
        (row["func"], row["line"], row["depth"], row["text"].strip())
        for row in kernel["rows"]
        if row["kind"] == "source" and row["line"]
    }
    assert ("step", steps("warm(&"), 0, "warm(&cells[index]);") in rows
    assert ("warm", steps("heat = 9"), 1, "cell->heat = 9;") in rows


@each_stored("layout.toml")
def test_a_layout_builds_and_runs_with_its_settings(work, path):
    shutil.copytree(SOURCES, work.folder, dirs_exist_ok=True)
    shutil.copy(path, work.folder)
    manifest = json.loads(work.limn("build", "layout.toml", "-o", "out", "--json"))
    latency = 1 if release_of(path) == "0.1" else 5
    sizes = {"width": 2, "height": 1, "queue_depth": 2, "memory": 4096, "print_buffer": 512}
    assert manifest["grid"] == {**sizes, "link_latency": latency}
    assert run(work).report["ending"] == "finished"
    assert get(work, "results", "--tile", "1,0").tolist() == [6, 0]


@each_run
def test_a_run_has_its_report(stored_run):
    with limn.open(stored_run / "out") as opened:
        report = opened.report
    assert report.ending == "failed"
    faulted, waiting = report.groups
    assert (faulted.state, faulted.reason) == ("faulted", FAILED_ASSERT)
    assert (faulted.frames[0].function, faulted.frames[0].line) == ("finish", relay("_ASSERT"))
    assert (waiting.state, waiting.frames[0].line) == ("waiting", relay("count = limn_receive"))
    assert [(wait.tile, wait.to, wait.for_) for wait in report.waits] == [
        ((0, 0), "receive", (1, 0))
    ]


@each_run
def test_a_run_has_its_prints(stored_run):
    assert stored_run.run("limn", "print", "out").stdout.splitlines() == [
        "tile (1,0)",
        f"  relay.c:{relay('LIMN_PRINT')}: first: 3",
        f"  relay.c:{relay('_ASSERT')}: {FAILED_ASSERT}",
    ]


@each_run
def test_a_run_has_its_inputs_and_its_memory(stored_run):
    assert get(stored_run, "weights", "--initial").tolist() == [[[2, 0], [1, 1]]]
    assert get(stored_run, "count").tolist() == [[0, 2]]
    numpy.testing.assert_equal(get(stored_run, "results"), [[[0, 0], [3, math.nan]]])


@each_run
def test_a_run_has_its_kernels_code(stored_run):
    kernel = stored_run.debuginfo("out")["0"]
    assert kernel["parameters"] == {"SCALE": "6"}
    assert names_in(kernel["tasks"]) == ["main", "finish"]
    assert names_in(kernel["handlers"]) == ["on_word"]
    assert "const float inverse = 1 / weight;" in stored_run.limn("listing", "out")
    writes = ask_summary(stored_run, "uses", "results", file="out")["writes"]
    assert names_in(writes, "function") == ["on_word"]


@each_run
def test_a_trace_has_every_step_with_its_values(stored_run):
    west, east = (ask(stored_run, "show", "--tile", tile) for tile in ("0,0", "1,0"))
    for tile in (west, east):
        assert names_in(tile, "step") == list(range(len(tile)))
    assert [word["as_float"] for step in west for word in step.get("sends", [])] == [0.5, "inf"]
    received = [step for step in east if step.get("receives")]
    assert [step["receives"][0]["as_float"] for step in received] == [0.5, "inf"]
    assert {(step["handler"], step["frames"][-1]["line"]) for step in received} == {
        (0, relay("word = limn_receive"))
    }
    assert east[-1]["fault"] and east[-1]["task"] == 1


@each_run
def test_a_trace_has_stacks_locals_and_memory_at_a_step(stored_run):
    line = f"relay.c:{relay('return inverse')}"
    step = ask(stored_run, "show", "--line", line)[0]["step"]
    state = ask_one(stored_run, "state", "--tile", "0,0", "--step", step)
    assert functions_of(state)[:2] == ["reciprocal", "main"]
    assert locals_of(state["stack"][0]) == {"weight": 2, "inverse": 0.5}
    assert get(stored_run, "weights", "--tile", "0,0", "--step", step).tolist() == [2, 0]
    writes = ask(stored_run, "writes", "count", "--tile", "1,0")
    assert [(write["old"], write["new"]) for write in writes] == [(0, 1), (1, 2)]


@each_run
def test_a_trace_leads_from_a_nan_to_the_division_on_another_tile(stored_run):
    hops = ask_one(stored_run, "origin", "--first-nan")["hops"]
    assert [(hop["tile"], hop["frames"][0]["line"]) for hop in (hops[0], hops[-1])] == [
        ([1, 0], relay("word * scales")),
        ([0, 0], relay("1 / weight")),
    ]
    assert sorted(hops[-1]["float_reads"].values()) == [0, 1]


@each_run
def test_a_run_is_viewed_and_asked_about_without_being_changed(stored_run):
    before = contents(stored_run / "out")
    with viewing(stored_run, "out") as viewer:
        assert FAILED_ASSERT in json.dumps(viewer.ask("overview"))
    stored_run.limn("view", "out", "--export", "page.html")
    stored_run.limn("trace", "critical-path", "out")
    calls = json.loads(stored_run.limn("trace", "export", "out"))["traceEvents"]
    assert names_in(each for each in calls if each["ph"] == "B").count("reciprocal") == 2
    assert contents(stored_run / "out") == before


@each_run
def test_a_run_runs_again_from_its_inputs_and_from_new_ones(stored_run):
    shutil.copytree(stored_run / "out", stored_run / "first")
    faulted, _ = run(stored_run, "--trace").report["groups"]
    assert stack_of(faulted)[0] == ("finish", relay("_ASSERT"))
    stored_run.limn("trace", "diff", "first", "out")

    put(stored_run, "weights", numpy.float32([4, 8]), "--tile", "0,0")
    assert run(stored_run).report["ending"] == "finished"
    assert get(stored_run, "results", "--tile", "1,0").tolist() == [1.5, 0]
    assert get(stored_run, "count").tolist() == [[2, 2]]


@each_stored("log.jsonl", "import")
def test_a_log_and_its_import_have_every_step(work, path):
    if path.is_dir():
        shutil.copytree(path, work / "out")
    else:
        work.limn("trace", "import", path, "-o", "out")
    _, *lines = map(json.loads, (SOURCES / "log.jsonl").read_text().splitlines())
    shown = ask(work, "show")
    for key in ("tile", "time", "asm"):
        assert names_in(shown, key) == names_in(lines, key)
    assert [int(step["addr"], 16) for step in shown] == [int(line["addr"], 16) for line in lines]
    assert [step["frames"][0]["function"] for step in shown] == names_in(lines, "function")
    assert int(shown[3]["writes"]["v1"], 16) == 0x00112233445566778899AABBCCDDEEFF
    load = ask_one(work, "origin", "--tile", "1,0", "--register", "x2")["hops"][-1]
    assert (load["tile"], load["task"], load["memory"][0]["addr"]) == ([0, 0], 1, "0x2000")


@each_stored("dump.limnprint", "buffer.bin")
def test_prints_of_every_kind_are_decoded(work, path):
    def place(mark):
        return f"  prints.cpp:{line_in('prints.cpp', mark)}:"

    expected = [
        "core 3",
        f"{place(' n: ')} n: -2",
        f"{place(' mask: ')} mask: 0xff",
        f"{place('{:x}')} 1 0x2 3.5 4 5 6 true 0x1000",
        f"{place('_TENSOR')} a: f32[2]",
        "    [0.5, inf]",
        f"{place('_FINITE')} a: inf at index 1",
        f"{place('_ASSERT')} assertion failed: too few (n > 2)",
    ]
    if release_of(path) != "0.1":
        expected.append(f"{place('load')} load    3.14")
    done = work.run("limn", "print", path)
    assert done.stdout.splitlines() == expected
    assert done.stderr.count("\n") == 1 and "1 failed assert" in done.stderr


def object_with(work, records):
    """Records are kept without their object, so this gives them one."""
    work.write({"empty.c": "", "section": records.read_bytes()})
    work.shell("gcc -c empty.c && objcopy --add-section .IPXPORT=section empty.o steps.o")
    return "steps.o"


def check_summary(work, file, release):
    def answer(*question):
        return ask_summary(work, *question, file=file)

    assert names_in(answer("callers", "warm")["callers"]) == ["step"]
    uses = answer("uses", "cells")
    assert [(read["function"], read["line"]) for read in uses["reads"]] == [
        ("main", steps("return cells"))
    ]
    assert "step" in names_in(uses["writes"], "function")
    plan = answer("offload", f"steps.c:{steps('for (')}")
    assert (names_in(plan["functions"]), names_in(plan["variables"])) == (["warm"], ["cells"])
    [spare] = answer("unused")["functions"]
    assert spare["name"] == "spare"

    # The first release's plugins missed some calls, and recorded too little to judge a loop.
    if release == "0.1":
        assert answer("loops")["parallel"] == "unknown" and "compile again" in spare["doubt"]
        assert uses["incomplete"][0].endswith("compile again: steps.c")
        for question in ("callers", "callees", "offload"):
            assert answer(question, "spare")["incomplete"] == uses["incomplete"]
    else:
        assert (answer("loops")["parallel"], uses["incomplete"]) == ("yes", [])


@each_stored("summary.json")
def test_summary_json_answers(work, path):
    check_summary(work, path, release_of(path))


@each_stored("summary.ipxport")
def test_summary_records_answer_also_once_they_are_extracted(work, path):
    work.limn("summary", "extract", object_with(work, path), "-o", "extracted.json")
    VALIDATOR.validate(json.loads((work / "extracted.json").read_text()))
    for file in ("steps.o", "extracted.json"):
        check_summary(work, file, release_of(path))


def test_the_first_releases_records_cast_no_doubt_on_a_private_function_of_a_new_object(work):
    old = object_with(work, STORED / "0.1/summary.ipxport")
    work.write({"new.c": "void external(void) {} static void own(void) {}"})
    work.shell(f"gcc $(limn summary flags gcc) -c new.c && gcc new.o {old} -r -o both.o")
    functions = ask_summary(work, "unused", file="both.o")["functions"]
    assert [each["name"] for each in functions if each["doubt"] is None] == ["own"]


@each_stored("steps.limnidx")
def test_an_index_answers_without_its_binary(work, path):
    assert work.chain(path, "spare") == [("spare", "steps.c", steps("void spare"))]
    queries = [f"step+{offset}" for offset in range(0, 64, 2)]
    chains = [
        [(frame["function"], frame["line"]) for frame in answer["frames"]]
        for answer in work.answers(path, queries)
    ]
    assert [("warm", steps("heat = 9")), ("step", steps("warm(&"))] in chains
