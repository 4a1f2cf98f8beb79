"""Symbolizing, summaries and launches through the package."""
import os
import pickle
import re
import subprocess

import numpy as np
import pytest

import limn
import programs
from launches import EXAMPLES, kernel
from package import refusal
from workspace import line_of


def chain(location):
    return [(frame.function, os.path.basename(frame.file), frame.line) for frame in location]


def test_an_address_has_its_inlined_frames(work):
    programs.build(work)
    call = work.first_call("app", "step")
    found = limn.symbolize(work / "app", [call, hex(call), np.uint64(call), "step", 2**63])
    assert [chain(each) for each in found[:3]] == [programs.CHAIN] * 3
    assert [frame.inlined for frame in found[0]] == [True, True, False]
    assert found[-2].address == work.symbols("app")["step"][0]
    assert found[-1] == [] and "outside" in found[-1].reason
    assert pickle.loads(pickle.dumps(found[-1])).reason == found[-1].reason
    assert limn.symbolize(work / "app", []) == []
    assert (
        chain(limn.symbolize(work / "app", [call + 4096], load_address=4096)[0]) == programs.CHAIN
    )
    for queries, code in [
        (["absent"], "bad_input"),
        ([1.5], "wrong_usage"),
        ("step", "wrong_usage"),
    ]:
        with refusal(code):
            limn.symbolize(work / "app", queries)
    with refusal("no_such_file", "nothing"):
        limn.symbolize(work / "nothing", [1])


@pytest.mark.release_only
def test_many_addresses_have_llvms_lines(work):
    python = "/usr/bin/python3"
    addresses = np.random.default_rng(0).integers(0x430000, 0x600000, 3000)
    text = "".join(f"{each:#x}\n" for each in addresses)
    blocks = work.shell(f"llvm-symbolizer-22 --functions=none --obj={python}", stdin=text)
    theirs = [
        [int(line) for line in re.findall(r":(\d+):\d+$", block, re.M)]
        for block in blocks.split("\n\n")
    ]
    found = limn.symbolize(python, addresses)
    assert [[frame.line for frame in each] or [0] for each in found] == theirs[:-1]
    names = [
        [frame["function"] for frame in each["frames"]]
        for each in work.answers(python, addresses.tolist())
    ]
    assert [[frame.function for frame in each] for each in found] == names


def test_a_name_of_two_places_folded_functions_and_a_rewritten_file(work):
    part = "static int own(int n) { return n * %d; }\nint %s(int n) { return own(n); }\n"
    twins = "int left(int n) { return n * 77; }\nint right(int n) { return n * 77; }\n"
    work.write(
        {"a.c": part % (3, "a"), "b.cpp": part % (5, "b"), "c.c": part % (7, "main") + twins}
    )
    work.shell("clang-19 -g -ffunction-sections -fuse-ld=lld -Wl,--icf=all a.c b.cpp c.c -o app")
    with limn.Symbolizer(work / "app") as symbolizer:
        assert {"a.c", "c.c"} <= {chain(each)[0][1] for each in symbolizer.find("own")}
        with refusal("several_places", "find()"):
            symbolizer.symbolize(["own"])
        [folded] = symbolizer.symbolize(["left"])
        assert {each.function for each in folded + folded.candidates} == {"left", "right"}
        work.write({"app": b"short"})
        with refusal("bad_input", "overwritten"):
            symbolizer.symbolize(["left"])


def test_a_process_is_symbolized_by_its_map(work):
    source = (
        '#include <stdio.h>\nint main(void) { printf("%p\\n", main); fflush(stdout); getchar(); }'
    )
    work.write({"app.c": source})
    work.shell("gcc -g app.c -o app")
    with work.start("./app", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        address = int(process.stdout.readline(), 16)
        [main] = limn.symbolize(None, [address], maps=f"/proc/{process.pid}/maps")
        process.stdin.close()
    assert (chain(main), main.module) == ([("main", "app.c", 2)], str(work / "app"))
    assert main.module_offset == work.symbols("app")["main"][0]


def test_listings_and_debug_info(work):
    programs.build(work)
    assert "record(value * 5);" in limn.listing(work / "app", function="step")
    assert limn.debuginfo(work / "app", function="step") == work.debuginfo("app", "--function=step")
    assert limn.symbolize_log(b"no frame \xc3\xa9\n") == "no frame é\n"


MODEL = """double field[8], rate;
static int twice(int n) { return 2 * n; }
double twice(double x) { return 2 * x; }
void never() {}
int main() {
  for (int i = 0; i < 8; ++i) {  // loop
    field[i] = twice(rate) + twice(i);  // write
  }
}
"""


@pytest.mark.release_only
def test_a_summary_answers_by_name_and_asks_which_is_meant(work):
    work.write({"model.cpp": MODEL})
    assert work.run("g++", *limn.summary_flags("gcc"), "model.cpp", "-o", "model").returncode == 0
    limn.summary(work / "model").to_json(work / "model.json")
    summary = limn.summary(work / "model.json")
    plan = summary.offload(f"model.cpp:{line_of(MODEL, '// loop')}")
    assert {(each.name, each.written) for each in plan.variables} == {
        ("field", True),
        ("rate", False),
    }
    assert [use.line for use in summary.uses("field").writes] == [line_of(MODEL, "// write")]
    assert [each.name for each in summary.unused().functions] == ["never"]
    with refusal("several_meanings", "model.cpp:2", "model.cpp:3", "which="):
        summary.callers("twice")
    assert {summary.callers("twice", which=which).function.line for which in (0, 1)} == {2, 3}
    for callee in summary.callees("main").callees:
        assert [each.name for each in summary.callers(callee).callers] == ["main"]
    assert len(summary.graph("main").calls) == 2


@pytest.mark.release_only
def test_a_launch_writes_in_place_and_a_failed_one_is_a_kernel_error(work):
    x, out = np.arange(12, dtype=np.float32), np.zeros((12, 2), np.float32)
    printed = limn.launch(EXAMPLES / "add.mlir", x, x, out[:, 1], 12, grid=2)
    assert out.T.tolist() == [[0] * 12, (2 * x).tolist()]
    assert printed.print_array("sum").ravel()[:12].tolist() == (2 * x).tolist()
    with refusal("wrong_usage", "shares memory"):
        limn.launch(EXAMPLES / "add.mlir", x, x, x, 12, grid=2)
    body = '%no = arith.constant false\nhfusion.assert "too large" %no : i1'
    work.write({"k.mlir": kernel("", body)})
    with pytest.raises(limn.KernelError, match="too large") as caught:
        limn.launch(work / "k.mlir")
    assert [each.kind for each in caught.value.prints.prints()] == ["assert"]
