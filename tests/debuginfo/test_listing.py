import json

from programs import build
from tungsten import kernel, layout


def test_source_and_instructions_are_interleaved_and_nested(work):
    work.write({"in.json": json.dumps(kernel())})
    assert (
        work.limn("listing", "in.json")
        == """\
dot  task 3 dot_task  dot.w
 entry:
  dot.w:4  sp sum = 0;
      0x0010  mov16 R4 = 0;
 loop:
  dot.w:5  accumulate(sum); // µ
  │ accumulate at ops.w:20
  │ │ fma at ops.w:8  a += b * c;
  │ │     0x0012  fmach R4 = R1, R2;

on_wavelet  handler
      0x0014  term;
"""
    )


def test_json_has_the_same_rows(work):
    work.write({"in.json": json.dumps(kernel())})
    work.limn("listing", "in.json", "--json", "-o", "listing.json")
    listing = json.loads((work / "listing.json").read_text())
    [only] = listing.pop("kernels")
    rows = only.pop("rows")
    assert (listing, only) == ({"version": 1}, {"ucid": "0", "arch": "sdr", "source_file": "dot.w"})
    assert [row["kind"] for row in rows] == [
        "function",
        "block",
        "source",
        "instruction",
        "block",
        "source",
        "source",
        "source",
        "instruction",
        "function",
        "instruction",
    ]
    assert rows[7:9] == [
        {
            "kind": "source",
            "depth": 2,
            "file": "ops.w",
            "line": 8,
            "func": "fma",
            "text": "  a += b * c;",
        },
        {
            "kind": "instruction",
            "depth": 2,
            "addr": "0x0012",
            "asm": "fmach R4 = R1, R2;",
            "task_id": 3,
        },
    ]


def test_a_layout_lists_each_kernel(work):
    work.write({"in.json": json.dumps(layout())})
    assert [
        line for line in work.limn("listing", "in.json").splitlines() if line.startswith("kernel")
    ] == ["kernel 0: dot.w", "kernel 7: dot.w"]
    assert [
        each["ucid"] for each in json.loads(work.limn("listing", "in.json", "--json"))["kernels"]
    ] == ["0", "7"]


def test_a_binary_and_its_json_give_one_listing(work):
    build(work)
    work.limn("debuginfo", "app", "-o", "app.json")
    for flags in ([], ["--json"], ["--function", "step"]):
        assert work.limn("listing", "app", *flags) == work.limn("listing", "app.json", *flags)


def test_each_instruction_stands_under_the_lines_of_its_frames(work):
    address = build(work)
    [listed] = json.loads(work.limn("listing", "app", "--function", "step", "--json"))["kernels"]
    stack = []
    for row in listed["rows"]:
        if row["kind"] == "source":
            stack[row["depth"] :] = [row["text"].strip()]
        elif row.get("addr") == hex(address):
            break
    assert stack == ["blend(value ^ 9);", "scale(value + 2);", "record(value * 5);"]


def test_sources_that_the_json_lacks_are_read_from_beside_it(work):
    document = kernel()
    del document["source_lines"]
    work.write({"run/in.json": json.dumps(document), "run/dot.w": "\n\n\nfrom disk\n"})
    assert "dot.w:4  from disk" in work.limn("listing", "run/in.json")
