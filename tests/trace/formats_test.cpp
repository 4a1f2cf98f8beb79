// The formats other than QEMU's. The logs here are written by each format's rules.

#include <gtest/gtest.h>

#include "log_collector.h"

namespace limn::trace {
namespace {

TEST(Spike, TheTwoLinesOfAnInstructionAreMerged) {
  const Collector log = imported(R"((spike) core   1: >>>>  main
core   1: 0x0000000080000000 (0x00028503) lb      a0, 0(t0)
core   1: 3 0x0000000080000000 (0x00028503) x10 0xffffffffffffff80 mem 0x0000000000001000
(spike) core   1: 0x0000000080000004 (0x00a29023) sh      a0, 0(t0)
ok core   1: 3 0x0000000080000004 (0x00a29023) mem 0x0000000000001000 0xff80
core   1: 3 0x0000000080000008 (0x30529073) c773_mtvec 0x0000000000001000
3 0x000000008000000c (0x4285) x 5 0x0000000000000001
)");
  EXPECT_EQ(log.processor, "riscv64");
  EXPECT_EQ(log.effects(), (Texts{"write x10/8=ffffffffffffff80, load 1000/0=?",
                                  "store 1000/2=ff80", "write mtvec/8=1000", "write x5/8=1"}));
  EXPECT_EQ(log.records[0].assembly, "lb a0, 0(t0)");
  EXPECT_EQ(log.records[0].core.x, 1U);
  EXPECT_EQ(log.records[3].size, 2);
  EXPECT_EQ(log.summary.skipped_lines, 0U);
}

TEST(Spike, AnExceptionMarksTheHandlerAndRepeatsAreCounted) {
  const Collector log = imported(R"(core   0: 0x00000010 (0x00000073) ecall
core   0: exception trap_machine_ecall, epc 0x00000010
core   0: 0x00000100 (0x0000006f) j       pc + 0x0
core   0: exception interrupt #7, epc 0x00000100
core   0: Executed 3 times
core   0: 0x00000200 (0x00000013) nop
)");
  EXPECT_EQ(log.addresses(), (std::vector<Address>{0x10, 0x100, 0x100, 0x100, 0x200}));
  EXPECT_TRUE(log.records[1].follows_trap);
  EXPECT_FALSE(log.records[2].follows_trap);
  EXPECT_TRUE(log.records[4].follows_trap);
  EXPECT_EQ(log.records[4].writes, Writes::none);
}

TEST(Spike, AVectorIsSplitAndItsLoadsHaveNoValues) {
  const Collector log = imported(
      "core   0: 3 0x00000010 (0x02056087) e32 m1 l2 v1  0x00000004000000030000000200000001 "
      "mem 0x00001000 mem 0x00001004\n");
  EXPECT_EQ(log.records[0].effects,
            "write v1/8=200000001, write v1[1]/8=400000003, load 1000/4=?, load 1004/4=?");
}

TEST(Tarmac, FastModelsLinesGiveRegistersAndMemory) {
  const Collector log = imported(R"(0 clk R r1 00002000
0 clk SIGNAL: SIGNAL=Reset STATE=N
7 clk IT (1) 00008000:000000008000_NS e5d10000 A svc_s : LDRB     r0,[r1,#0]
7 clk MR1 00002000:000000002000 3a
7 clk R r0 0000003a
done8 clk IS (2) 00008004 d001 T svc_s : BEQ      {pc}+6
9 clk IT (3) 00008006 ed810b00 T svc_s : VSTR     d0,[r1]
9 clk MW8 00002000 00000001_00000002
9 clk MW4 00002008 (ABORTED)
9 clk R s1 3f800000
)");
  EXPECT_EQ(log.processor, "arm");
  EXPECT_EQ(log.effects(), (Texts{"state r1/4=2000, load 2000/1=3a, write r0/4=3a", "",
                                  "store 2000/8=100000002, write s1/4f=3f800000"}));
  EXPECT_EQ(log.records[1].time, 8U);
  EXPECT_EQ(log.records[1].size, 2);
  EXPECT_EQ(log.records[0].assembly, "LDRB r0,[r1,#0]");
  EXPECT_EQ(log.summary.skipped_lines, 0U);
}

TEST(Tarmac, AChangeOfModeBringsInItsStackPointerAndLinkRegister) {
  const Collector log = imported(R"(1 clk IT (1) 00008000 e1a0d000 A usr : MOV sp,r0
1 clk R r13 00001000
1 clk R r13_svc 00002000
2 clk IT (2) 00008004 ef000000 A usr : SVC #0
2 clk E 00008004 00000003 CoreEvent_SVC
2 clk R r14_svc 00008008
3 clk IT (3) 00000008 e1b0f00e A svc : MOVS pc,lr
4 clk IT (4) 00008008 e320f000 A usr : NOP
)");
  EXPECT_EQ(log.effects(),
            (Texts{"write sp/4=1000, write sp_svc/4=2000", "", "state sp/4=2000, state lr/4=8008",
                   "state sp/4=1000, state lr/4=?"}));
  EXPECT_TRUE(log.records[2].follows_trap);
}

TEST(Tarmac, AThreadUsesTheProcessStackOnceControlSaysSo) {
  const Collector log = imported(R"(1 clk IT (1) 00008000 f3808809 T thread : MSR PSP,r0
1 clk R r13_process 00001000
2 clk IT (2) 00008004 f3818814 T thread : MSR CONTROL,r1
2 clk R CONTROL 00000002
3 clk IT (3) 00008008 bf00 T thread : NOP
)");
  EXPECT_EQ(log.effects(), (Texts{"write psp/4=1000", "write control/4=2", "state sp/4=1000"}));
}

TEST(Tarmac, PicturesOfMemoryGiveTheBytesThatWereAccessed) {
  const Collector log = imported(R"(Tarmac Text Rev 3t
   5 tic ES  EXC Reset
   5 tic ES  (0000000000001000:a90087e0) O el1h_s:         STP      x0,x1,[sp,#8]
             ST 0000000000002010 ........ ........ 00000000 000000bb    S:0000002010    NM
                0000000000002000 00000000 000000aa ........ ........    S:0000002000    NM
             LD 0000000000003000 ..##.... ........ 1234.... ........    S:0000003000    NM
             R SP_EL1 0000000000002000
   6 tic ES  (0000000000001004:54000041) O el1t_s:  CCFAIL B.NE     {pc}+8
)");
  EXPECT_EQ(log.processor, "aarch64");
  EXPECT_EQ(log.effects(), (Texts{"store 2010/8=bb, store 2008/8=aa, load 3006/2=1234, "
                                  "load 300e/1=?, write sp/8=2000",
                                  "state sp/8=?"}));
  EXPECT_FALSE(log.records[0].follows_trap);
  EXPECT_EQ(log.records[1].assembly, "B.NE {pc}+8");
}

TEST(Tarmac, PartialValuesAreMergedWithWhatIsKnown) {
  const std::string step = "1 ns IT (1) 00001000 d503201f O EL3h_s : OP\n";
  const Collector log = imported(step + "R Q1 -------- -------- -------- 00000001\n" + step +
                                 "R Q1 -------- -------- 00000002 --------\n" + step +
                                 "R V1<127:64> 0000000000000003\nR X2 --------\n" + step +
                                 "R s1 3f800000\nR W3 00000004\n");
  EXPECT_EQ(log.effects(),
            (Texts{"write v1/8=?", "write v1/8=200000001", "write v1[1]/8=3, write x2/8=?",
                   "write v1/4f=3f800000, write v1[1]/8=0, write x3/8=4"}));
}

TEST(Tarmac, EachCpuKeepsItsOwnInstruction) {
  const Collector log = imported(R"(1 clk cpu0 IT (1) 00008000 2001 T thread : MOVS r0,#1
1 clk cpu3 IT (1) 00009000 2002 T thread : MOVS r0,#2
1 clk cpu0 R r0 00000001
1 clk cpu3 R r0 00000002
)");
  EXPECT_EQ(log.effects(), (Texts{"write r0/4=1", "write r0/4=2"}));
  EXPECT_EQ(log.records[1].core.x, 3U);
}

TEST(Tarmac, CortexMDataIsInMemorysOrder) {
  const Collector log = imported(R"(30 cyc IT (00002000:00000006) 00002000     6008 T16 STR r0,[r1]
30 cyc MNW4___D 20000000 78563412
30 cyc MNR4O__I 00002004 00bf00bf
)");
  EXPECT_EQ(log.effects(), Texts{"store 20000000/4=12345678"});
  EXPECT_EQ(log.records[0].assembly, "STR r0,[r1]");
}

TEST(Ibex, TheOpcodeSaysWhetherAnAccessIsALoadOrAStore) {
  const Collector log = imported(
      "Time\tCycle\tPC\tInsn\tDecoded instruction\tRegister and memory contents\n"
      "  130\t  61\t00000150\t00044783\tlbu\tx15,0(x8)\t  x8:0x00001000 x15=0x0000002a "
      "PA:0x00001000 store:0x00000000\n"
      "  132 ns\t  62\t00000154\t00f41023\tsh\tx15,0(x8)\t  x8:0x00001000 x15:0x1234002a "
      "PA:0x00001000 store:0x1234002a load:0x00000000\n"
      "hi  134\t  63\t00000158\t8082\tc.jr\tx1\t  x1:0xxxxxxxxx  x0=0x00000000\n");
  EXPECT_EQ(log.effects(),
            (Texts{"read x8/4=1000, write x15/4=2a, load 1000/1=2a",
                   "read x8/4=1000, read x15/4=1234002a, store 1000/2=2a", "read x1/4=?"}));
  EXPECT_EQ(log.records[0].assembly, "lbu x15,0(x8)");
  EXPECT_EQ(log.records[1].time, 62U);
  EXPECT_EQ(log.records[2].size, 2);
  EXPECT_EQ(log.summary.skipped_lines, 0U);
}

std::string cerebras(int cycle, int instruction, const std::string& message) {
  return "@" + std::to_string(cycle) + " P4.1: Id: 12, Instr: " + std::to_string(instruction) +
         ", Seq: 0, Pipe: 3, Msg: " + message + "\n";
}

TEST(Cerebras, EachElementIsARecordWithTheIssuedNames) {
  const Collector log = imported(
      "@0 dimX=8, dimY=3\n" + cerebras(1, 7, "[IS OP] 0x021c: T01 FADDS Dest:[DDS1] Src0:R13,R12") +
      cerebras(2, 8, "[IS OP] | 0x021e: T01 ADD16 Dest:addr16(01a4) Src0:R2 Src1:imm(0001)") +
      cerebras(3, 0, "[EX OP] IDLE") +
      cerebras(4, 7, "[EX OP] 0x021c: T01 FADDS Dest:3f800000 Src0:40000000 [     ] U0") +
      cerebras(5, 7, "[EX OP] 0x021c: T01 FADDS Dest:40400000 Src0:40000000 [     ] U0") +
      cerebras(6, 8, "[EX OP] | 0x021e: T01 ADD16 Dest:0003 Src0:0002 Src1:0001") +
      cerebras(7, 9, "[EX OP] 0x0220: T11.UT3 FS2XP16 Dest:0001 Src0:3f800000"));
  EXPECT_EQ(log.effects(),
            (Texts{"read r13,r12/4f=40000000, write [dds1]/4f=3f800000",
                   "read r13,r12/4f=40000000, write [dds1]/4f=40400000",
                   "read r2/2=2, store 348/2=3", "read src0/4f=3f800000, write dest/2=1"}));
  EXPECT_EQ(log.records[0].core, (Core{.x = 4, .y = 1, .is_on_grid = true}));
  EXPECT_EQ(log.records[0].address, 0x21cU);
  EXPECT_EQ(log.records[0].assembly, "FADDS Dest:[DDS1] Src0:R13,R12");
  EXPECT_EQ(log.records[1].time, 5U);
  EXPECT_EQ(log.records[3].task, 11U);
  EXPECT_TRUE(log.summary.has_private_memory);
  EXPECT_EQ(log.summary.skipped_lines, 0U);
}

TEST(Cerebras, AMicrothreadKeepsItsNamesWhileOthersIssue) {
  std::string contents = cerebras(1, 1, "[IS OP] 0x0010: T01.UT3 MOV32 Dest:[DDS1]");
  for (int instruction = 2; instruction < 500; ++instruction) {
    contents += cerebras(2, instruction, "[IS OP] 0x0012: T01 NOP");
  }
  contents += cerebras(3, 1, "[EX OP] 0x0010: T01.UT3 MOV32 Dest:00000005");
  EXPECT_EQ(imported(contents).effects(), Texts{"write [dds1]/4=5"});
}

TEST(JsonLines, EveryKeyIsRead) {
  const Collector log = imported(
      R"({"limn_trace": 1, "isa": "riscv32", "private_memory": true})"
      "\nhello\nglued"
      R"({"tile": [2, 3], "time": 19, "addr": "0x104", "bits": "0x0005a503", "asm": "lw a0, 0(a1) ",)"
      R"( "function": "f", "task": 4, "trap": true, "state": {"sp": 16}, "reads": {"a1": null},)"
      R"( "writes": {"h": {"value": "0x3c00", "size": 2, "float": true}}, "mine": [],)"
      R"( "memory": [{"op": "load", "addr": "0x2000", "size": 16, "value": "0x20000000000000001"}],)"
      R"( "receives": [{"peer": [1, 3], "value": 7}], "sends": [{"peer": [3, 3]}]})"
      "\n"
      R"({"core": 5, "addr": 8})");
  EXPECT_EQ(log.effects(),
            (Texts{"state sp/4=10, read a1/4=?, receive 1.3/4=7, load 2000/8=1, load 2008/8=2, "
                   "write h/2f=3c00, send 3.3/4=?",
                   ""}));
  const Collected& first = log.records[0];
  EXPECT_EQ(first.core, (Core{.x = 2, .y = 3, .is_on_grid = true}));
  EXPECT_EQ(first.time, 19U);
  EXPECT_EQ(first.size, 4);
  EXPECT_EQ(first.task, 4U);
  EXPECT_EQ(first.symbol, "f");
  EXPECT_TRUE(first.follows_trap);
  EXPECT_EQ(log.records[1].core, Core{.x = 5});
  EXPECT_EQ(log.records[1].writes, Writes::none);
  EXPECT_EQ(log.processor, "riscv32");
  EXPECT_TRUE(log.summary.has_private_memory);
  EXPECT_EQ(log.summary.skipped_lines, 1U);
}

TEST(JsonLines, AWrongRecordIsAnErrorWithItsLine) {
  const auto error = [](const std::string& line) {
    return error_of("{\"addr\": 4}\n" + line + "\n");
  };
  EXPECT_EQ(error(R"({"pc": 8})"), "log:2: the key 'addr' is missing");
  EXPECT_TRUE(error(R"({"addr": 8)").starts_with("log:2: "));
  EXPECT_TRUE(error(R"({"limn_trace": 2})").contains("reads version 1"));
  EXPECT_TRUE(error(R"({"addr": 8, "writes": {"a0": "42"}})").starts_with("log:2: writes.a0: "));
  EXPECT_EQ(error(R"({"addr": 8, "memory": [{"op": "load", "addr": 0, "size": 1, "value": 256}]})"),
            "log:2: memory[0].value: it does not fit in 1 byte");
}

}  // namespace
}  // namespace limn::trace
