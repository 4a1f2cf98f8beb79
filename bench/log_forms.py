"""Writes the steps of a real run as each simulator would have logged them.

Of these simulators only QEMU can be installed, and the logs that are public are too short to time.
"""
import json
from collections.abc import Callable
from dataclasses import dataclass

RISCV_REGISTERS = """zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7
    s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6""".split()
RISCV_FLOAT_REGISTERS = """ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7
    fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11""".split()

SNITCH_SIGNALS = """source stall exception rs1 rs2 rd is_load is_store is_branch pc_d opa opb
    opa_select opb_select write_rd csr_addr writeback gpr_rdata_1 ls_size ld_result_32 lsu_rd
    retire_load alu_result ls_amo retire_acc acc_pid acc_pdata_32 fpu_offload is_seq_insn""".split()

# A form's text has this wherever the cycle goes, since a long log repeats the steps.
CYCLE = "\0"


@dataclass(frozen=True)
class Access:
    is_store: bool
    address: int
    size: int
    value: int


@dataclass(frozen=True)
class Step:
    address: int
    bits: str  # In hex, with as many digits as the instruction is long.
    text: str
    function: str
    reads: dict[str, int]
    writes: dict[str, int]
    accesses: list[Access]


def number_of(name: str) -> int:
    return (RISCV_FLOAT_REGISTERS if name.startswith("f") else RISCV_REGISTERS).index(name)


def numbered(name: str) -> str:
    return f"{'f' if name.startswith('f') else 'x'}{number_of(name)}"


def spike(step: Step) -> str:
    start = f"0x{step.address:08x} (0x{step.bits})"
    effects = [f" {numbered(name):<3} 0x{value:08x}" for name, value in step.writes.items()]
    for each in step.accesses:
        value = f" 0x{each.value:0{2 * each.size}x}" if each.is_store else ""
        effects.append(f" mem 0x{each.address:08x}{value}")
    return f"core   0: {start} {step.text}\ncore   0: 3 {start}{''.join(effects)}\n"


def ibex(step: Step) -> str:
    values = [f" {numbered(name)}:0x{value:08x}" for name, value in step.reads.items()]
    values += [f" {numbered(name)}=0x{value:08x}" for name, value in step.writes.items()]
    for each in step.accesses:
        kind = "store" if each.is_store else "load"
        values.append(f" PA:0x{each.address:08x} {kind}:0x{each.value:08x}")
    text = step.text.replace(" ", "\t", 1)
    return (
        f"    {CYCLE}000\t  {CYCLE}\t{step.address:08x}\t{step.bits}\t{text}\t{''.join(values)}\n"
    )


def cv32e40p(step: Step) -> str:
    values = [f" {numbered(name):>3}={value:08x}" for name, value in step.writes.items()]
    values += [f" {numbered(name):>3}:{value:08x}" for name, value in step.reads.items()]
    values += [f"  PA:{each.address:08x}" for each in step.accesses]
    start = f" {CYCLE}0ns        {CYCLE} {step.address:08x} {step.bits:0>8}"
    return f"{start} {step.text:>36}{''.join(values)}\n"


def cva6(step: Step) -> str:
    registers = [*step.writes.items(), *step.reads.items()]
    values = [f" {name:<4}:{value:016x}" for name, value in registers]
    values += [f" VA: {each.address:016x} PA: {each.address:014x}" for each in step.accesses]
    start = f" {CYCLE}0ns {CYCLE} M {step.address:08x} 0 {step.bits:0>8}"
    return f"{start} {step.text:<36}{''.join(values)}\n"


def snitch(step: Step) -> str:
    signals = dict.fromkeys(SNITCH_SIGNALS, 0)
    for name, value in step.writes.items():
        signals.update(rd=number_of(name), write_rd=1, writeback=value)
    for each in step.accesses:
        signals.update(alu_result=each.address, is_store=each.is_store, is_load=not each.is_store)
    extras = "".join(f"'{name}': 0x{value:x}, " for name, value in signals.items())
    start = f"      {CYCLE}000 {CYCLE}        3 0x{step.address:08x}"
    return f"{start} DASM({step.bits:0>8}) #; {{{extras}}}\n"


def gem5(step: Step) -> str:
    kind, data, address = "IntAlu", next(iter(step.writes.values()), None), ""
    for each in step.accesses:
        kind, address = "MemWrite" if each.is_store else "MemRead", f" A=0x{each.address:x}"
        data = each.value if each.is_store else data
    values = ("" if data is None else f" D=0x{data:016x}") + address
    place = f"0x{step.address:x} @{step.function}    "
    return f"{CYCLE}000: system.cpu: T0 : {place}: {step.text:<26} : {kind} : {values}\n"


def execlog(step: Step) -> str:
    effects = [
        f", {'store' if each.is_store else 'load'}, 0x{each.address:08x}" for each in step.accesses
    ]
    effects += [f", {name} -> 0x{value:08x}" for name, value in step.writes.items()]
    return f'0, 0x{step.address:x}, 0x{step.bits}, "{step.text}"{"".join(effects)}\n'


def jsonl(step: Step) -> str:
    accesses = [
        {
            "op": "store" if each.is_store else "load",
            "addr": hex(each.address),
            "size": each.size,
            "value": hex(each.value),
        }
        for each in step.accesses
    ]
    writes = {name: hex(value) for name, value in step.writes.items()}
    record = {"addr": hex(step.address), "bits": "0x" + step.bits, "asm": step.text}
    members = json.dumps({**record, "writes": writes, "memory": accesses})
    return f'{{"time": {CYCLE}, {members[1:]}\n'


def cerebras(step: Step) -> str:
    operands = [("Dest", *each) for each in step.writes.items()]
    operands += [(f"Src{index}", *each) for index, each in enumerate(step.reads.items())]
    names = " ".join(f"{role}:R{number_of(name)}" for role, name, _ in operands)
    values = " ".join(f"{role}:{value:08x}" for role, _, value in operands)
    start = f"@{CYCLE} P4.1: Id: 12, Instr: {CYCLE}, Seq: 0, Pipe: 3, Msg:"
    what = f"0x{step.address & 0xFFFF:04x}: T01 {step.text.split()[0].upper()}"
    return f"{start} [IS OP] {what} {names}\n{start} [EX OP] {what} {values}\n"


def tarmac(step: Step) -> str:
    """This one is for AArch64, and the others are for 32-bit RISC-V."""
    lines = [f"IT ({CYCLE}) {step.address:08x} {step.bits} O EL3h_s : {step.text.upper()}"]
    for each in step.accesses:
        kind = f"M{'W' if each.is_store else 'R'}{each.size}"
        lines.append(
            f"{kind} {each.address:08x}:{each.address:012x} {each.value:0{2 * each.size}x}"
        )
    for name, value in step.writes.items():
        lines.append(f"R {name.upper()} {value:0{32 if name.startswith('v') else 16}X}")
    return "".join(f"{CYCLE} clk {line}\n" for line in lines)


RISCV_FORMS: list[Callable[[Step], str]] = [
    execlog,
    spike,
    ibex,
    cv32e40p,
    cva6,
    snitch,
    gem5,
    cerebras,
    jsonl,
]
