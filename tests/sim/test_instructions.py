"""A tile's instructions against QEMU's, bit for bit. LIMN_SEEDS says how many programs to try."""
import os
import random
import subprocess

import numpy
import pytest

from random_programs import MARCH, QEMU_CPU, random_program
from tiles import build, get, layout_text, put, run

ELF = "out/k_artefacts/k0.elf"


def under_qemu(work, program=ELF):
    return subprocess.run(
        ["qemu-riscv32", "-cpu", QEMU_CPU, program], cwd=work.folder, capture_output=True
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIMN_SEEDS", 3))))
@pytest.mark.per_compiler
def test_random_instructions_give_qemus_results_and_flags(work, seed):
    source, cases = random_program(seed, 4000, reads_flags=seed % 2 == 0)
    build(work, source, grid="memory = '64 KiB'", options=[f"--flag=-march={MARCH}"])
    expected = numpy.frombuffer(under_qemu(work).stdout, numpy.uint32).reshape(len(cases), 3)
    put(work, "writes_out", numpy.int32(0), "--tile", "0,0")
    for options in ([], ["--no-checks"], ["--trace"], ["--no-checks", "--trace"]):
        assert run(work, *options).report["ending"] == "finished"
        results = get(work, "results", "--tile", "0,0")
        for index in numpy.flatnonzero((results != expected).any(axis=1))[:1]:
            shown = [[hex(word) for word in each[index]] for each in (results, expected)]
            pytest.fail(f"{options}: {cases[index]} gave {shown[0]}, and QEMU {shown[1]}")


def random_encodings(count):
    """Returns bits of the opcodes that only calculate, of which many are no instruction."""
    generator = random.Random(1)
    opcodes = [0x13, 0x13, 0x33, 0x33, 0x53, 0x53, 0x53, 0x43, 0x1B, 0x3B, 0x57, 0x0B]
    for _ in range(count):
        rs2 = generator.choice([0, 1, 2, generator.randrange(32)])
        funct7 = generator.choice([generator.randrange(128), generator.randrange(32) * 4, 0x30])
        funct3 = generator.choice([0, 1, generator.randrange(8)])
        rd, rs1 = 10, 11
        yield funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | generator.choice(
            opcodes
        )


def test_what_is_no_instruction_for_llvm_is_illegal_and_the_rest_runs(work):
    encodings = list(random_encodings(3000))
    text = "\n".join(
        " ".join(hex(each) for each in bits.to_bytes(4, "little")) for bits in encodings
    )
    work.write({"bytes": text})
    attributes = ",".join(f"+{each}" for each in "m a f d c zfh zba zbb zbs".split())
    complaints = work.run(
        "llvm-mc-19", "--disassemble", "--triple=riscv32", f"--mattr={attributes}", "bytes"
    ).stderr
    unknown = {
        int(line.split(":")[1]) - 1 for line in complaints.splitlines() if "invalid instr" in line
    }
    # LLVM 19 also takes shifts by 32 or more, which only RV64 has.
    unknown |= {
        at
        for at, bits in enumerate(encodings)
        if bits & 0x200107F == 0x2001013 and bits >> 13 & 1 == 0
    }
    pairs = "".join(f'".4byte {bits:#x}; .4byte 0x8067\\n"' for bits in encodings)
    source = f"""
    extern char pairs[];
    __asm__(".text; .p2align 2; pairs:\\n" {pairs});
    int main(void) {{ ((void (*)(void))((unsigned)pairs + 8 * limn_tile_x()))(); }}
    """
    build(work, source, len(encodings))
    groups = run(work).report["groups"]
    assert all(group["reason"].startswith("illegal instruction") for group in groups)
    illegal = {x + each for group in groups for x, _, w, _ in group["rects"] for each in range(w)}
    assert 500 < len(unknown) < 2500
    assert [hex(encodings[index]) for index in illegal ^ unknown] == []


def test_a_jump_over_data_among_the_instructions_is_followed(work):
    source = """
    int got;
    int main(void) {
      __asm__ volatile("j 1f; .2byte 0xffff; 1: li %0, 1234; j 2f; .2byte 3; 2:" : "=r"(got));
    }
    """
    build(work, source)
    assert run(work, "--trace").report["ending"] == "finished" and get(work, "got") == 1234


@pytest.mark.parametrize("march, lacking", [("rv32imafcv", " v"), ("rv32imc_zicond", "zicond")])
def test_other_extensions_are_refused_at_the_build(work, march, lacking):
    work.write({"k.c": "int main(void) {}", "k.toml": layout_text()})
    refusal = work.refusal("limn", "build", "k.toml", f"--flag=-march={march}")
    assert lacking in refusal and "which a tile lacks" in refusal
    assert not (work / "k.run").exists()


SHORT_FLOATS = """
double wide[COUNT];
_Float16 half[COUNT], from_single[COUNT], from_long[COUNT], product[COUNT];
__bf16 brain[COUNT], brain_product[COUNT];
float widened[COUNT];
long long whole = -1234;
_Float16 from_whole;
int main(void) {
  for (int i = 0; i < COUNT; ++i) {
    half[i] = wide[i], from_single[i] = (float)wide[i], from_long[i] = (long double)wide[i] * 1.0L;
    widened[i] = half[i];
    product[i] = half[i] * half[i / 2];
    brain[i] = wide[i];
    brain_product[i] = brain[i] * brain[i / 2];
  }
  from_whole = whole;
  whole = from_whole * 2;
}
"""


def to_bfloat16(values):
    """Rounds doubles in the range of normal singles to 8 digits, with ties to even."""
    fractions, exponents = numpy.frexp(values)
    return numpy.ldexp(numpy.rint(fractions * 256), exponents - 8)


@pytest.mark.parametrize("march", ["", "rv32imc", "rv32imafc", "rv32imafdc"])
@pytest.mark.per_compiler
def test_half_and_bfloat16_round_as_numpy_does(work, march):
    generator = numpy.random.default_rng(1)
    halves = generator.integers(0, 0x7C00, 300, numpy.uint16)
    ties = (halves.view(numpy.float16) + (halves + 1).view(numpy.float16).astype(float)) / 2
    edges = [0, 2**-25, 2**-24, 65504, 65519.9, 65520, 1e9, 1e-9, numpy.inf, numpy.nan]
    wide = numpy.concatenate([ties, -numpy.nextafter(ties, 0), ties * (1 + 2**-40), edges])
    flags = [f"--flag=-march={march}"] if march else []
    build(work, SHORT_FLOATS, options=[f"--set=COUNT={len(wide)}", *flags])
    put(work, "wide", wide, "--tile", "0,0")
    assert run(work).report["ending"] == "finished"

    def got(name):
        return get(work, name, "--tile", "0,0")

    partners = numpy.arange(len(wide)) // 2
    with numpy.errstate(all="ignore"):
        half, brain = wide.astype(numpy.float16), to_bfloat16(wide)
        expected = {
            "half": half,
            "from_long": half,
            "from_single": wide.astype(numpy.float32).astype(numpy.float16),
            "widened": half.astype(numpy.float32),
            "product": half * half[partners],
            "brain": brain,
            "brain_product": to_bfloat16(brain * brain[partners]),
        }
    for name, values in expected.items():
        numpy.testing.assert_array_equal(got(name), values, name)
    assert (got("from_whole"), got("whole")) == (-1234, -2468)
