"""`limn trace origin`"""
import pytest

from traces import QEMU, ask, ask_one, import_records, record
from workspace import line_of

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


@pytest.mark.release_only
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
    hops = ask_one(work, "origin", "--tile=3,0", "--address", "label")["hops"]
    assert {hop["value"] for hop in hops} == {hex(96)} and hops[-1]["tile"] == [0, 0]
    assert hops[-1]["frames"][0]["line"] == line_of(CHAIN, "// label")
    [zero] = [name for name, value in last["float_reads"].items() if value == 0]
    ending = ask_one(work, "origin", "--tile=0,0", "--step", last["step"], "--register", zero)[
        "reason"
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
    import_records(work, records, "--memory-model=private")
    assert (
        "something that is not in the trace"
        in ask_one(work, "origin", "--tile=0,0", "--register=r1")["reason"]
    )


def test_a_store_by_another_core_in_the_cycle_of_the_load_is_found(work):
    end = {"core": 0, "time": 4, "addr": 24, "writes": {}}
    stores = [access(0, 2, "store", 5), access(1, 3, "store", 7)]
    import_records(work, [*stores, access(0, 3, "load", 7), end])
    hops = ask_one(work, "origin", "--tile=0,0", "--register=r1")["hops"]
    assert [(hop["tile"][0], hop["time"]) for hop in hops] == [(0, 3), (1, 3)]


def test_a_store_of_a_part_of_the_word_is_said_to_be_one(work):
    byte = {
        "addr": 12,
        "writes": {},
        "memory": [{"op": "store", "addr": 257, "size": 1, "value": 1}],
    }
    import_records(work, [access(0, 1, "store", 5), byte, {"addr": 16, "writes": {}}])
    [hop] = ask_one(work, "origin", "--address=0x100")["hops"]
    assert hop["caveat"] == "this is only a part of the 4 bytes at 0x100"
    assert "not a hex address" in work.run("limn", "trace", "origin", "out", "--address=100").stderr


def test_steps_that_were_left_out_are_not_taken_to_have_done_nothing(work):
    source = """
    volatile int same, other;
    __attribute__((noinline)) void hidden(void) { same = 1; other = 2; }
    int main(void) { same = 1; hidden(); return same + other - 3; }
    """
    record(work, source, options=["--trace-function", "main"])
    assert (
        "may lack a later store" in ask_one(work, "origin", "--address=same")["hops"][0]["caveat"]
    )
    assert ask_one(work, "origin", "--address=other")["reason"].endswith("not have all stores")


def test_a_step_with_unknown_writes_makes_the_registers_unknown(work):
    records = [{"addr": 0, "writes": {"r1": 5}}, {"addr": 4}, {"addr": 8, "writes": {}}]
    import_records(work, records)
    assert ask_one(work, "state", "--step=1")["registers"] == {"r1": "0x5"}
    assert ask_one(work, "state", "--step=2")["registers"].get("r1") is None
    ending = ask_one(work, "origin", "--register=r1")["reason"]
    assert ending == "the log does not say what step 1 writes"


def test_a_nan_is_not_said_to_come_from_finite_numbers_if_an_input_is_unknown(work):
    nan = {"value": "0x7fc00000", "size": 4}
    import_records(
        work, [{"addr": 0, "bits": "0x00c5f553", "writes": {"fa0": nan}}], header={"isa": "riscv32"}
    )  # fadd.s fa0, fa1, fa2
    assert "lacks the value of an input" in ask_one(work, "origin", "--first-nan")["reason"]


def import_assembly(work, processor, assembly):
    work.write({"app.s": ".globl _start\n_start:\n" + assembly.replace(";", "\n") + "\n"})
    work.shell(
        f"clang-19 --target={processor}-linux-gnu -nostdlib -static -fuse-ld=lld app.s -o app"
    )
    work.run("bash", "-c", f"qemu-{processor} {QEMU},cpu,fpu -D log ./app")
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")


def test_a_write_of_an_unchanged_value_is_found_in_a_qemu_log(work):
    import_assembly(work, "aarch64", "mov x1, #7; mov x2, #7; mov x1, x2; ldr x3, [sp]; brk #0")
    hops = ask_one(work, "origin", "--register=x1")["hops"]
    assert [(hop["step"], hop.get("caveat")) for hop in hops] == [(2, None), (1, None)]
    assert "no step in the trace stores to" in ask_one(work, "origin", "--register=x3")["reason"]
    import_assembly(work, "x86_64", "mov $7, %ebx; mov $7, %ebx; ud2")
    [hop] = ask_one(work, "origin", "--register=rbx")["hops"]
    assert (hop["step"], hop.get("caveat")) == (1, None)


def test_a_conversion_reads_and_writes_floats_of_different_sizes(work):
    import_assembly(work, "aarch64", "fmov d0, #2.5; fcvt s0, d0; brk #0")
    [step] = ask(work, "show", "--steps=1")
    assert (step["float_reads"], step["float_writes"]) == ({"v0": 2.5}, {"v0": 2.5})


FOLLOWED = """volatile float zero;
volatile int seed = 3;
int main(void) {
  int scaled = seed * 7;  // scaled
  float row[3] = {1, 2, 3};
  row[1] = zero / zero;  // divided
  LIMN_PRINT(limn_tile_output(), " n: ", scaled);
  LIMN_PRINT_TENSOR(limn_tile_output(), " row: ", row, 3);
  return scaled - 21;  // last
}"""


def test_a_local_variable_and_a_printed_value_are_followed(work):
    def line_reached(*options):
        return ask_one(work, "origin", *options)["hops"][-1]["frames"][0]["line"]

    record(work, FOLLOWED, rest='flags = ["-O0"]')
    step = ask(work, "show", f"--line=k.c:{line_of(FOLLOWED, '// last')}")[0]["step"]
    assert line_reached("--address=scaled", f"--step={step}") == line_of(FOLLOWED, "// scaled")
    assert line_reached("--print=0") == line_of(FOLLOWED, "// scaled")
    assert (
        line_reached("--print=1") == line_reached("--print=1,1") == line_of(FOLLOWED, "// divided")
    )
    for option, cause in {"--print=2": "no print 2", "--print=1,3": "has 3 values"}.items():
        assert cause in work.refusal("limn", "trace", "origin", "out", option)
    assert "no symbol" in work.refusal(
        "limn", "trace", "origin", "out", "--address=scaled", "--step=0"
    )
