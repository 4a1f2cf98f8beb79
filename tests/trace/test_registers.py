"""Floats and vectors in real QEMU logs. The expected values are the programs' constants."""
import json
import re
import struct

import pytest

from traces import QEMU, ask, ask_one, import_records

# As a double, this is a NaN. On RISC-V it is also the single 1.0, boxed.
BOXED_ONE = "0xffffffff3f800000"

DATA = f"""
    .balign 16
singles: .float 1.0, 2.0, 3.0, 4.0
boxed:   .quad {BOXED_ONE}
"""
PROGRAMS = {
    "aarch64": """
        ldr d5, boxed
        fmov d6, d5
        ldr q10, singles
        fadd v2.4s, v10.4s, v10.4s
        fcvtzs v3.4s, v2.4s
        fmov s2, #1.5
        fcvt h7, s2
        bfcvt h8, s2
        fcvtl2 v9.2d, v10.4s
        brk #0
    """,
    "arm": """
        vldr d5, boxed
        vmov.f64 d6, d5
        vldr d1, singles
        vadd.f32 d2, d1, d1
        udf #0
    """,
    "riscv64": """
        lla a0, boxed
        fld fa5, 0(a0)
        fsd fa5, -8(sp)
        unimp
    """,
    "x86_64": """
        movaps singles(%rip), %xmm10
        movaps %xmm10, %xmm2
        movhps boxed(%rip), %xmm2
        ud2
    """,
}
TARGETS = {
    "aarch64": "aarch64-linux-gnu -march=armv8.6-a+bf16",
    "arm": "armv7a-linux-gnueabihf -mfpu=neon",
    "riscv64": "riscv64-linux-gnu",
    "x86_64": "x86_64-linux-gnu",
}


def import_log(work, processor):
    """Runs the processor's program, and returns the first step of each mnemonic."""
    work.write({"app.s": f".globl _start\n_start:{PROGRAMS[processor]}{DATA}"})
    work.shell(
        f"clang-19 --target={TARGETS[processor]} -nostdlib -static -fuse-ld=lld app.s -o app"
    )
    work.run("bash", "-c", f"qemu-{processor} {QEMU},cpu,fpu,in_asm -D log ./app")
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")
    return {step["asm"].split()[0]: step for step in reversed(ask(work, "show"))}


def bits_of(*singles):
    return "0x" + struct.pack(f"<{len(singles)}f", *singles)[::-1].hex()


@pytest.mark.parametrize(
    "processor, mnemonic, source", [("aarch64", "fmov", "v5"), ("arm", "vmov.f64", "d5")]
)
def test_a_double_that_looks_like_a_boxed_single_is_a_nan(work, processor, mnemonic, source):
    step = import_log(work, processor)[mnemonic]
    assert step["reads"] == {source: BOXED_ONE}
    assert step["float_reads"] == {source: "nan"}
    assert int(ask_one(work, "state")["registers"][source], 16) == int(BOXED_ONE, 16)
    assert ask_one(work, "origin", "--register", source)["hops"][0]["step"] == 0


def test_risc_v_unboxes_a_single(work):
    step = import_log(work, "riscv64")["fsd"]
    assert step["float_reads"] == {"fa5": 1.0}
    assert step["memory"][0]["value"] == BOXED_ONE
    assert ask_one(work, "origin", "--first-nan")["hops"] == []


def test_a_vector_register_is_whole_and_has_the_instructions_lanes(work):
    steps = import_log(work, "aarch64")
    assert steps["fadd"]["reads"] == {"v10": bits_of(1, 2, 3, 4)}
    assert steps["fadd"]["writes"] == {"v2": bits_of(2, 4, 6, 8)}
    assert steps["fadd"]["float_writes"] == {"v2": [2, 4, 6, 8]}
    assert steps["fcvtzs"]["lane_writes"] == {"v3": ["0x2", "0x4", "0x6", "0x8"]}
    assert "float_writes" not in steps["fcvtzs"]
    assert steps["fcvtl2"]["float_writes"] == {"v9": [3, 4]}
    text = work.limn("trace", "show", "out")
    assert "v10={1.0, 2.0, 3.0, 4.0} -> v2={2.0, 4.0, 6.0, 8.0}\n" in text
    assert "-> v2=1.5\n" in text
    state = ask_one(work, "state")
    assert state["registers"]["v2"] == bits_of(1.5, 0, 0, 0)
    assert (state["float_registers"]["v2"], state["float_registers"]["v9"]) == (1.5, [3, 4])


def test_halves_and_bfloat16_are_told_apart(work):
    steps = import_log(work, "aarch64")
    [half] = struct.unpack("<H", struct.pack("<e", 1.5))
    assert int(steps["fcvt"]["writes"]["v7"], 16) == half
    assert int(steps["bfcvt"]["writes"]["v8"], 16) == int(bits_of(1.5), 16) >> 16
    assert steps["fcvt"]["float_writes"]["v7"] == steps["bfcvt"]["float_writes"]["v8"] == 1.5


def test_an_arm_d_register_has_lanes_if_the_instruction_says_so(work):
    step = import_log(work, "arm")["vadd.f32"]
    assert (step["float_reads"]["d1"], step["float_writes"]["d2"]) == ([1, 2], [2, 4])


def test_a_write_to_half_of_a_register_shows_all_of_it_and_each_half_has_its_origin(work):
    step = import_log(work, "x86_64")["movhps"]
    assert step["writes"] == {"xmm2": BOXED_ONE + bits_of(1, 2)[2:]}
    for name, maker in (("xmm2", 1), ("xmm2.0", 1), ("XMM2.1", 2)):
        assert ask_one(work, "origin", "--register", name)["hops"][0]["step"] == maker
    assert work.limn("trace", "origin", "out", "--register=xmm2.1").startswith("xmm2[3]=-nan")


@pytest.mark.parametrize(
    "processor, gdb_name",
    [("aarch64", "aarch64"), ("arm", "arm"), ("riscv64", "riscv:rv64"), ("x86_64", "i386:x86-64")],
)
def test_registers_are_listed_in_gdbs_order(work, processor, gdb_name):
    import_log(work, processor)
    table = work.shell(
        f"gdb-multiarch -batch -ex 'set architecture {gdb_name}' -ex 'maint print registers'"
    )
    known_to_gdb = re.findall(r"^ ?(\w+) ", table, re.MULTILINE)
    listed = list(ask_one(work, "state")["registers"])
    shared = [name for name in listed if name in known_to_gdb]
    assert len(shared) >= 15 and shared == sorted(shared, key=known_to_gdb.index)
    assert not any("." in name for name in listed)


def test_the_json_of_a_trace_with_vectors_imports_as_the_same_values(work):
    import_log(work, "aarch64")
    records = ask(work, "show")
    import_records(work, records, "--program=app", directory="again", header={"isa": "aarch64"})
    again = ask(work, "show", directory="again")
    assert [step["writes"] for step in again] == [step["writes"] for step in records]


def test_a_logs_own_wide_registers_are_whole_and_in_the_order_of_their_numbers(work):
    wide = "0x" + "04".ljust(16, "0") + "03".zfill(16) + "02".zfill(16) + "01".zfill(16)
    import_records(work, [{"addr": 0, "writes": {"r10": 1, "acc": wide, "r2": 2}}, {"addr": 4}])
    state = ask_one(work, "state")
    assert json.dumps(state["registers"]) == json.dumps({"acc": wide, "r2": "0x2", "r10": "0x1"})
    assert state["lane_registers"] == {"acc": ["0x1", "0x2", "0x3", "0x400000000000000"]}


def test_a_log_may_give_a_vector_register_word_by_word(work):
    records = [{"addr": 0, "writes": {"v1.1": 7}}, {"addr": 4, "writes": {"v1.0": 5}}]
    import_records(work, records, header={"isa": "aarch64"})
    first, second = ask(work, "show")
    assert (first["writes"], first["lane_writes"]) == ({"v1": None}, {"v1": [None, "0x7"]})
    assert second["writes"] == {"v1": "0x" + "7".zfill(16) + "5".zfill(16)}
