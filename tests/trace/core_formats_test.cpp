// The tracers of RISC-V cores, gem5 and QEMU's execlog. Each log here is written by the rules in
// the source of the program that emits it.

#include <gtest/gtest.h>

#include "log_collector.h"

namespace limn::trace {
namespace {

constexpr auto faulted = Record::Outcome::faulted;

TEST(Spike, AnInstructionThatTrapsHasItsCauseAndItsAddress) {
  const Collector log = imported(R"(core   0: 0x00000010 (0x00b52023) sw      a1, 0(a0)
core   0: exception trap_store_access_fault, epc 0x00000010
core   0:           tval 0x00000040
core   0: 0x00000100 (0x00000013) nop
core   0: 3 0x00000100 (0x00000013)
)");
  ASSERT_EQ(log.records.size(), 2U);
  EXPECT_EQ(log.records[0].outcome, faulted);
  EXPECT_EQ(log.records[0].cause, "store_access_fault");
  EXPECT_EQ(log.records[0].trap.address, 0x40U);
  EXPECT_TRUE(log.records[1].follows_trap);
}

TEST(Ibex, ArrowsMarkWhatTrapsAndWhereAHandlerStarts) {
  const Collector log = imported(
      "22\t7\t00000084\t00b52023\t-->sw\tx11,0(x10)\t x10:0x00001000 x11:0x00000063 PA:0x00001000\n"
      "24\t8\t00000000\t30200073\t==>mret\t\n");
  EXPECT_EQ(log.records[0].outcome, faulted);
  EXPECT_EQ(log.records[0].assembly, "sw x11,0(x10)");
  EXPECT_TRUE(log.records[1].follows_trap);
}

TEST(Cv32e40p, ItIsToldFromIbexAndHasItsValues) {
  const Collector log = imported(R"(     Time          Cycles PC       Instr    Mnemonic
     76ns               4 00000080 00001597          auipc x11, 0x1000 x11=00001080
     86ns               5 00000084 0005a503             lw x10, 0(x11) x10=0000002a x11:00001080  PA:00001080
)");
  EXPECT_EQ(log.summary.format, "cv32e40p");
  EXPECT_EQ(log.records[0].effects, "write x11/4=1080");
  EXPECT_TRUE(log.records[1].effects.starts_with("write x10/4=2a, read x11/4=1080, load 1080/"));
  EXPECT_EQ(log.records[1].time, 5U);
}

TEST(Cva6, TheFullTracerGivesAResultAndAnExceptionIsAStepOfItsOwn) {
  const Collector log = imported(
      R"(  100ns   10 M 0000000080000000 0 00150513 addi a0, a0, 1 a0  :0000000000000008 a0  :0000000000000007
Exception @       110, PC: 0000000080000004, Cause: Store Access Fault,
				tval: 0000000000000040
  200ns   20 M 0000000080000100 0 00000013 nop
)");
  EXPECT_EQ(log.processor, "riscv64");
  EXPECT_EQ(log.addresses(), (std::vector<Address>{0x80000000, 0x80000004, 0x80000100}));
  EXPECT_EQ(log.records[0].effects, "write result/8=8");
  EXPECT_EQ(log.records[1].outcome, faulted);
  EXPECT_EQ(log.records[2].cause, "Store Access Fault");
  EXPECT_EQ(log.records[2].trap.address, 0x40U);
}

TEST(Cva6, TheMockTracerHasNoValues) {
  const Collector log = imported("   266 0x10000 M (0x00100413) DASM(00100413)\n");
  EXPECT_EQ(log.summary.format, "cva6");
  EXPECT_EQ(log.records[0].bits, 0x00100413U);
  EXPECT_EQ(log.records[0].writes, Writes::none);
}

std::string snitch_line(std::string_view pc, uint32_t bits, std::string_view signals) {
  return fmt::format("  1000 1        3 0x{} DASM({:08x}) #; {{'source': {}, }}\n", pc, bits,
                     signals);
}

TEST(Snitch, ALoadsResultComesFromALaterLine) {
  const Collector log = imported(
      snitch_line("00000100", 0x0005a503, "0x0, 'is_load': 0x1, 'alu_result': 0x1000") +
      snitch_line("00000104", 0x00100613, "0x0, 'write_rd': 0x1, 'writeback': 0x1") +
      snitch_line("00000108", 0x00000013,
                  "0x0, 'stall': 0x1, 'retire_load': 0x1, 'lsu_rd': 0xa, 'ld_result_32': 0x2a"));
  EXPECT_EQ(log.effects(), (Texts{"load 1000/0=?, write a0/4=2a", "write a2/4=1"}));
}

// `frep.o` with 2 in its register runs the next instruction three times.
TEST(Snitch, EachRepeatOfAHardwareLoopIsAStep) {
  constexpr uint32_t fadd = 0x0241f1d3;  // fadd.d ft3, ft3, ft4
  std::string text = snitch_line("00000100", 0x0002808b,
                                 "0x0, 'opa': 0x2, 'fpu_offload': 0x1, 'is_seq_insn': 0x1") +
                     snitch_line("00000104", fadd, "0x0, 'fpu_offload': 0x1");
  for (const int sum : {1, 2, 3}) {
    text += snitch_line("zzzzzzzz", fadd, "0x1, 'acc_q_hs': 0x1, 'use_fpu': 0x1, 'fpu_in_rd': 0x3");
    text +=
        snitch_line("zzzzzzzz", 0,
                    fmt::format("0x1, 'fpr_waddr': 0x3, 'fpr_wdata': {:#x}, 'fpr_we': 0x1", sum));
  }
  const Collector log = imported(text);
  EXPECT_EQ(log.addresses(), (std::vector<Address>{0x100, 0x104, 0x104, 0x104}));
  EXPECT_EQ(log.effects(), (Texts{"", "write ft3/8=1", "write ft3/8=2", "write ft3/8=3"}));
}

TEST(Gem5, ExecGivesTheResultAndTheAccess) {
  const Collector log = imported(
      R"(   500: system.cpu: T0 : 0x100 @main    : c_li a5, 30                : IntAlu :  D=0x000000000000001e
  1000: system.cpu: T0 : 0x102 @main+2    : sw a5, -20(s0)             : MemWrite :  D=0x000000000000001e A=0x7febc
  1500: system.cpu: T0 : 0x106 @main+6    : lw a0, -20(s0)             : MemRead :  D=0x000000000000001e A=0x7febc
)");
  EXPECT_EQ(log.processor, "riscv64");
  EXPECT_EQ(log.effects(),
            (Texts{"write result/8=1e", "store 7febc/0=1e", "load 7febc/0=?, write result/8=1e"}));
  EXPECT_EQ(log.records[0].size, 2);
  EXPECT_EQ(log.records[2].time, 1500U);
  EXPECT_EQ(log.records[2].symbol, "main");
}

TEST(Gem5, TheMicroOperationsOfAnInstructionAreOneStep) {
  const Collector log =
      imported(R"(   500: system.cpu1: T0 : 0x400 @f    : stp x29, x30, [sp, #-16]!
   500: system.cpu1: T0 : 0x400 @f. 0 :   strxi_uop   x29, [ureg0] : MemWrite :  D=0x0000000000000001 A=0x7ff0
  1000: system.cpu1: T0 : 0x400 @f. 1 :   strxi_uop   x30, [ureg0, #8] : MemWrite :  D=0x0000000000000002 A=0x7ff8
  1500: system.cpu1: T0 : 0x404 @f+4    :   add   x29, sp, #0 : IntAlu :  D=0x0000000000007ff0
)");
  EXPECT_EQ(log.processor, "aarch64");
  EXPECT_EQ(log.addresses(), (std::vector<Address>{0x400, 0x404}));
  EXPECT_EQ(log.records[0].effects, "store 7ff0/0=?, store 7ff8/0=?");
  EXPECT_EQ(log.records[0].core.x, 1U);
}

TEST(Gem5, ASymbolInThePlaceOfAnAddressNeedsTheProgram) {
  EXPECT_TRUE(error_of("500: system.cpu T0 : @main+4    : addi a0, a0, 1 : IntAlu :  D=0x1\n")
                  .contains("give the ELF file"));
}

TEST(Execlog, AccessesAndChangedRegistersFollowTheText) {
  const Collector log = imported(
      "0, 0x400, 0xf9400020, \"ldr x0, [x1]\", load, 0x00002000, RAM, x0 -> 0x000000000000002a\n"
      "0, 0x404, 0xf9000420, \"str x0, [x1, #8]\", store, 0x00002008\n"
      "0, 0x408, 0xd65f03c0, \"ret\"\n");
  EXPECT_EQ(log.processor, "aarch64");
  EXPECT_EQ(log.effects(), (Texts{"load 2000/0=?, write x0/8=2a", "store 2008/0=?", ""}));
}

TEST(Logs, TablesThatOnlyResembleATracersAreRefused) {
  for (const std::string_view text : {
           "10 20 00000080 00000013 1234 5678\n",
           "10\t20\t00000080\t00000013\taddi\tx1,x1,1\t x1=12 cycles=3\n",
           "500: system.cpu: Fetch: PC 0x400 is in the cache\n",
           "0, 0x400, 0x13, nop\n",
       }) {
    EXPECT_NE(error_of(text), "no error") << text;
  }
}

}  // namespace
}  // namespace limn::trace
