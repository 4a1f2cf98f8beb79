"""Small instruction logs in each format, as seeds for the fuzzer."""

import gzip

QEMU_RISCV = b"""\
----------------
IN: main
0x00010074:  1141              addi                    sp,sp,-16

Trace 0: 0x7f00000000c0 [00000000/00010074/00107600/00000201] main
 pc       00010074
 x0/zero  00000000 x2/sp    408007f0
 f0/ft0   0000000000000000
Trace 1: 0x7f0000000180 [00000000/00010076/00107600/00080201] main
Trace 0: 0x7f0000000180 [00000000/00010076/00107600/00080201] main
 pc       00010076
 x0/zero  00000000 x2/sp    408007e0
 f0/ft0   0000000000000000
riscv_cpu_do_interrupt: hart:0, async:0, cause:7, epc:0x00010076, tval:0x40, desc=store_fault
--- SIGSEGV {si_signo=SIGSEGV, si_code=2, si_addr=0x4000} ---
Stopped execution of TB chain before 0x7f0000000180 [00010076] main
"""

QEMU_OTHERS = b"""\
Trace 0: 0x7f00 [00000000/00400580/00000001/00000201]
 PC=0000000000400580 X00=0000000000000001  SP=0000005500800670
PSTATE=40000000 -Z-- EL0t     FPCR=00000000
Q00=0000000000000000:0000000000000001
Z01[3-2]=0000000000000000:0000000000000000
   [1-0]=0000000000000000:0000000000000002
Trace 1: 0x7f00 [00000480/000200f8/00000000/00000201]
R00=00000000 R13=408007e0 R15=000200f8
s00=00000000 s01=00000001 d00=0000000100000000
FPSCR: 00000000
IN:
0x00401540:  48 b8 01 02 03 04 05 06  movabsq  $1, %rax
0x00401548:  07 08

Trace 2: 0x7f00 [00000000/00401540/1040c0b3/00000201]
RAX=0000000000000000 R8 =0000000000000008
RIP=0000000000401540 RFL=00000202 [-------]
XMM00=0000000000000000 0000000000000001
"""

SPIKE = b"""\
(spike) core   0: >>>>  main
core   0: 0x80000000 (0x00028503) lb      a0, 0(t0)
core   0: 3 0x80000000 (0x00028503) x10 0xffffff80 mem 0x00001000
core   1: 3 0x80000004 (0x00a29023) c773_mtvec 0x00001000 mem 0x00001000 0xff80
core   0: 3 0x80000008 (0x02056087) e32 m1 l1 v1  0x00000000000000020000000000000001 mem 0x00001000
core   0: exception trap_machine_ecall, epc 0x8000000c
core   0:           tval 0x00000000
core   0: Executed 3 times
3 0x80000100 (0x4285) x 5 0x00000001
"""

TARMAC_IT = b"""\
0 clk cpu0 R CONTROL 00000002
1 clk cpu0 IT (1) 00008000:000000008000_NS e5d10000 A usr : LDRB     r0,[r1,#0]
1 clk cpu0 MR1 00002000:000000002000 3a
1 clk cpu0 R r13_svc 00001000
1 clk cpu0 E 00008004 00000003 CoreEvent_SVC
1 clk cpu0 R R14 (SVC) 00008004
2 clk cpu0 IS (2) 00000008 d001 T svc_s : BEQ      {pc}+6
3 cyc cpu1 IT (00002000:00000006) 00002000 6008 T16 STR r0,[r1]
3 cyc cpu1 MNW4___D 20000000 78563412
"""

TARMAC_ES = b"""\
Tarmac Text Rev 3t
  5 tic ES  EXC Reset
  5 tic ES  (0000000000001000:a90087e0) O el1h_s:         STP      x0,x1,[sp,#8]
            ST 0000000000002010 ..##.... ........ 00000000 000000bb    S:0000002010    NM
               0000000000002000 00000000 000000aa ........ ........    S:0000002000    NM
            R SP_EL1 0000000000002000
            R Q1 -------- -------- 00000002 --------
            R V1<127:64> 0000000000000003
            R d2 3ff00000_00000000
  6 tic ES  (0000000000001004:--------) O el0t_s:  CCFAIL B.NE     {pc}+8
"""

IBEX = b"""\
Time\tCycle\tPC\tInsn\tDecoded instruction\tRegister and memory contents
130\t61\t00000150\t00044783\tlbu\tx15,0(x8)\t x8:0x00001000 x15=0x0000002a PA:0x00001000 load:0x2a
132\t62\t00000154\tc01c\tc.sw\tx15,0(x8)\t x15:0xxxxxxxxx PA:0x00001000 store:0x0000002a
"""

CV32E40P = b"""\
Time Cycles PC Instr Mnemonic
76ns 4 00000080 00001597 auipc x11, 0x1000 x11=00001080
86ns 5 00000084 0005a503 (C) lw x10, 0(x11) x10=0000002a x11:00001080  PA:00001080
"""

CVA6 = b"""\
100ns 10 M 0000000080000000 0 00150513 addi a0, a0, 1 a0  :0000000000000008
Exception @ 110, PC: 0000000080000004, Cause: Store Access Fault,
tval: 0000000000000040
266 0x10000 M (0x00100413) DASM(00100413)
Exception Cause: 2, DASM(00000000) PC=0000000000010004
"""

SNITCH = b"""\
1 1 3 0x00000100 DASM(0005a503) #; {'source': 0x0, 'is_load': 0x1, 'alu_result': 0x1000, }
2 2 3 0x00000104 DASM(0002808b) #; {'source': 0x0, 'opa': 0x1, 'fpu_offload': 0x1, \
'is_seq_insn': 0x1, 'retire_load': 0x1, 'lsu_rd': 0xa, 'ld_result_32': 0x2a, }
3 3 3 0x00000108 DASM(0241f1d3) #; {'source': 0x0, 'fpu_offload': 0x1, }
4 4 3 0xzzzzzzzz DASM(0241f1d3) #; {'source': 0x1, 'acc_q_hs': 0x1, 'use_fpu': 0x1, }
5 5 3 0xzzzzzzzz DASM(0241f1d3) #; {'source': 0x1, 'acc_q_hs': 0x1, 'fpr_we': 0x1, }
"""

GEM5 = b"""\
500: system.cpu: T0 : 0x100 @main    : c_li a5, 30 : IntAlu :  D=0x000000000000001e
900: system.cpu: T0 : 0x102 @main+2    : sw a5, -20(s0) : MemWrite :  D=0x1e A=0x7febc
950: system.cpu1: T0 : 0x400 @f. 0 : amoadd_w_uop a0, a1, (a2) : MemRead :  D=0x1 A=0x7ff0
O3PipeView:fetch:1000:0x00000106:0:1:addi a0, a0, 1
O3PipeView:retire:2000:store:0
"""

EXECLOG = b"""\
0, 0x400, 0x5a503, "lw a0,0(a1)", load, 0x00002000, RAM, a0 -> 0x0000002a
1, 0x404, 0xa5a423, "sw a0,8(a1)", store, 0x00002008
"""

CEREBRAS = b"""\
@0 dimX=8, dimY=3
@1 P4.1: Id: 12, Instr: 7, Seq: 0, Pipe: 3, Msg: [IS OP] 0x021c: T01.UT3 FADDS Dest:addr32(1a4) \
Src0:R13,R12 Src1:imm(0001)
@2 P4.1: Id: 12, Instr: 0, Seq: 0, Pipe: 6, Msg: [EX OP] IDLE
@4 P4.1: Id: 12, Instr: 7, Seq: 0, Pipe: 6, Msg: [EX OP] | 0x021c: T01.UT3 FADDS Dest:3f800000 \
Src0:40000000 Src1:0001 [     ] U0
"""

JSON_LINES = b"""\
{"limn_trace": 1, "isa": "riscv32", "private_memory": true}
{"tile": [2, 3], "time": 19, "addr": "0x104", "bits": "0x0005a503", "asm": "lw", "task": 4}
{"core": 1, "addr": 8, "size": 2, "function": "f", "trap": true, "state": {"sp": 16}}
{"addr": 8, "reads": {"a1": null}, "writes": {"h": {"value": "0x3c00", "size": 2, "float": true}}}
{"addr": 8, "memory": [{"op": "load", "addr": "0x2000", "size": 16, "value": "0x1"}]}
{"addr": 8, "receives": [{"peer": [1, 3], "value": 7}], "sends": [{"peer": 3}]}
"""


def _zstd_frame(data):
    """A frame with a 128 KiB window and one block that is stored as it is (RFC 8878)."""
    last_raw_block = len(data) << 3 | 1
    return b"\x28\xb5\x2f\xfd\x00\x38" + last_raw_block.to_bytes(3, "little") + data


SEEDS = [
    QEMU_RISCV,
    QEMU_OTHERS,
    SPIKE,
    TARMAC_IT,
    TARMAC_ES,
    IBEX,
    CV32E40P,
    CVA6,
    SNITCH,
    GEM5,
    EXECLOG,
    CEREBRAS,
    JSON_LINES,
    gzip.compress(SPIKE, mtime=0) * 2,
    _zstd_frame(IBEX),
    IBEX.decode().replace("\n", "\r\n").encode("utf-16"),
]
