"""`limn trace diff`"""
import json

import numpy
import pytest

from tiles import put, run
from traces import functions_of, import_records, record
from workspace import line_of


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
    assert "neither trace gets to 0x9000" in work.refusal(
        "limn", "trace", "diff", "a", "out", "--start=0x9000"
    )


def test_diff_names_the_tiles_that_never_get_to_the_start(work):
    source = """
    #include <limn/device/tile.h>
    int input, output;
    __attribute__((noinline)) void work(void) { output = 1; }
    int main(void) { if (limn_tile_x() == 0) work(); else output = input; }
    """
    record(work, source, 3)
    work.shell("cp -r out a")
    put(work, "input", numpy.int32([[0, 9, 9]]))
    run(work, "--trace")
    done = work.run("limn", "trace", "diff", "a", "out", "--start=work", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["difference"] for row in rows] == ["none", None, None]
    assert "nothing was compared on tile (1,0) and 1 more" in done.stderr
    assert f"out: passed over up to {rows[0]['skipped'][1]} steps" in done.stderr


def store(size, value=1):
    return {"memory": [{"op": "store", "addr": 256, "size": size, "value": value}]}


def send(value):
    return {"sends": [{"peer": 1, "value": value}]}


@pytest.mark.parametrize(
    "first, second, kind, what",
    [
        (store(4), store(2), "value", "the store"),
        (store(4), {}, "value", "the store"),
        (store(4), store(4), "none", None),
        (send(1), send(2), "value", "the message"),
        ({"writes": {"x5": 1}}, {}, "value", "x5"),
        (
            {"writes": {"x5": 2**40 + 1}},
            {"writes": {"x5": {"value": 1, "size": 4}}},
            "value",
            "x5",
        ),
        ({"writes": {"x5": 1}}, {"writes": {"w5": {"value": 1, "size": 4}}}, "none", None),
        ({"writes": {"cpsr": 1}}, {}, "none", None),
        ({"bits": 1, "size": 4}, {"bits": 2, "size": 4}, "opcode", None),
    ],
)
def test_diff_sees_each_kind_of_result_differ(work, first, second, kind, what):
    for directory, step in (("a", first), ("out", second)):
        records = [{"addr": 0, "writes": {}, **store(1)}, {"addr": 4, "writes": {}, **step}]
        import_records(work, records, directory=directory, header={"isa": "aarch64"})
    [row] = differences(work)
    assert (row["difference"], row["what"]) == (kind, what)


def test_a_trace_of_one_function_agrees_with_the_whole(work):
    source = """
    volatile int sink;
    __attribute__((noinline)) void leaf(void) { sink += 1; }
    int main(void) { leaf(); sink = 5; leaf(); }
    """
    record(work, source)
    work.shell("cp -r out a")
    run(work, "--trace-function", "leaf")
    [row] = differences(work)
    assert row["difference"] == "none" and 0 < row["equal_steps"] < 20
