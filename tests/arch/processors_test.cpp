// The expected numbers are those of each processor's ABI and of <elf.h>. The RISC-V encodings are
// what llvm-mc makes of the text beside them.

#include <elf.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "arch/processor.h"
#include "base/host/element.h"
#include "base/host/text.h"

namespace limn::arch {
namespace {

// Returns a text such as `@a1 fa0:f32 -> v0:f32[]`, where `@` marks an address.
std::string operands_in(const Meaning& meaning) {
  std::vector<std::string> words;
  const auto add = [&](const RegisterOperand& operand) {
    const Format format = operand.format;
    words.push_back(fmt::format("{}{}", operand.is_address ? "@" : "", operand.target->name));
    if (format != Format()) {
      words.back() += fmt::format(":{}{}", name_of(format.type), format.is_vector ? "[]" : "");
    }
  };
  std::ranges::for_each(meaning.reads, add);
  words.emplace_back("->");
  std::ranges::for_each(meaning.writes, add);
  return joined(words, " ");
}

std::string operands_of_text(const Processor& processor, std::string_view text) {
  return operands_in(processor.meaning_of({.text = text}));
}

std::string operands_of_bits(uint32_t bits) {
  return operands_in(riscv64().meaning_of({.bits = bits}));
}

TEST(Processors, EachTableIsConsistent) {
  for (const Processor* processor : all_processors()) {
    SCOPED_TRACE(processor->name);
    const RegisterSet& registers = processor->registers;
    EXPECT_EQ(&processor_called(processor->name), processor);
    EXPECT_EQ(registers.find(processor->stack_pointer) != nullptr, processor->is_known());
    EXPECT_EQ(registers.find(processor->link_register) == nullptr,
              processor->link_register.empty());
    for (const Register& each : registers.all()) {
      EXPECT_EQ(registers.find(each.name), &each);
      for (const std::string& alias : each.aliases) {
        EXPECT_EQ(registers.find(alias), &each) << alias;
      }
      if (each.dwarf_number) {
        EXPECT_EQ(registers.with_dwarf_number(*each.dwarf_number), &each);
      }
    }
  }
}

TEST(Processors, StoredTracesNumberThemInThisOrder) {
  std::vector<std::string_view> names;
  for (const Processor* processor : all_processors().first(6)) {
    names.push_back(processor->name);
  }
  EXPECT_EQ(joined(names, ","), ",riscv32,riscv64,arm,aarch64,x86_64");
}

TEST(Processors, TheyHaveTheirElfMachinesAndOtherNames) {
  EXPECT_EQ(riscv32().elf_machine, EM_RISCV);
  EXPECT_EQ(riscv64().elf_machine, EM_RISCV);
  EXPECT_EQ(processor_called("thumb").elf_machine, EM_ARM);
  EXPECT_EQ(aarch64().elf_machine, EM_AARCH64);
  EXPECT_EQ(x86_64().elf_machine, EM_X86_64);
  EXPECT_EQ(processor_called("mips").elf_machine, EM_NONE);
}

TEST(Processors, RegistersHaveTheDwarfNumbersOfTheAbi) {
  const auto names = [](const Processor& processor, std::initializer_list<uint64_t> numbers) {
    std::vector<std::string_view> found;
    for (const uint64_t number : numbers) {
      found.push_back(processor.registers.name_with_dwarf_number(number));
    }
    return joined(found, ",");
  };
  EXPECT_EQ(names(riscv32(), {0, 2, 18, 31, 32, 42, 63, 64, 96}), "zero,sp,s2,t6,ft0,fa0,ft11,,v0");
  EXPECT_EQ(names(aarch64(), {30, 31, 64, 95, 96}), "x30,sp,v0,v31,");
  EXPECT_EQ(names(arm(), {12, 13, 14, 15, 65, 257}), "r12,sp,lr,pc,s1,d1");
  EXPECT_EQ(names(x86_64(), {1, 2, 3, 7, 15, 17, 67}), "rdx,rcx,rbx,rsp,r15,xmm0,xmm16");
}

TEST(Processors, ARegisterHasOneUsualName) {
  EXPECT_EQ(riscv32().usual_register_name("X08"), "s0");
  EXPECT_EQ(riscv32().usual_register_name("MTVEC"), "mtvec");
  EXPECT_EQ(aarch64().usual_register_name("Q3"), "v3");
  EXPECT_EQ(aarch64().usual_register_name("wzr"), "zero");
  EXPECT_EQ(arm().usual_register_name("R13"), "sp");
  EXPECT_EQ(unknown().usual_register_name("R13"), "R13");
}

TEST(Processors, OnlyRiscvBoxesFloats) {
  for (const Processor* processor : all_processors()) {
    EXPECT_EQ(std::ranges::any_of(processor->registers.all(), &Register::boxes_floats),
              processor->elf_machine == EM_RISCV);
  }
}

TEST(Processors, ArmsFloatRegistersOverlap) {
  std::set<std::string> names;
  const RegisterSet& registers = arm().registers;
  for (const Register* each : registers.overlapping(*registers.find("q1"), 8, 8)) {
    names.insert(each->name);
  }
  EXPECT_EQ(joined(names, ","), "d3,s6,s7");
}

TEST(Meanings, RiscvOperandsComeFromTheBits) {
  EXPECT_EQ(operands_of_bits(0x00c58533), "a1 a2 -> a0");          // add a0, a1, a2
  EXPECT_EQ(operands_of_bits(0x00a53023), "a0 ->");                // sd a0, 0(a0)
  EXPECT_EQ(operands_of_bits(0x00259507), "@a1 -> fa0:f16");       // flh fa0, 2(a1)
  EXPECT_EQ(operands_of_bits(0x4015f553), "fa1:f64 -> fa0:f32");   // fcvt.s.d fa0, fa1
  EXPECT_EQ(operands_of_bits(0x4485f553), "fa1:f32 -> fa0:bf16");  // fcvt.bf16.s fa0, fa1
  EXPECT_EQ(operands_of_bits(0x4065f553), "fa1:bf16 -> fa0:f32");  // fcvt.s.bf16 fa0, fa1
  EXPECT_EQ(operands_of_bits(0x00c5a52f), "@a1 a2 -> a0");         // amoadd.w a0, a2, (a1)
}

std::string operands_with(Extensions extensions, uint32_t bits) {
  return operands_in(riscv32().meaning_of({.bits = bits, .extensions = extensions}));
}

TEST(Meanings, ZcbIsDecoded) {
  EXPECT_EQ(operands_with({}, 0x81c8), "@a1 -> a0");    // c.lbu a0, 1(a1)
  EXPECT_EQ(operands_with({}, 0x9d4d), "a0 a1 -> a0");  // c.mul a0, a1
  const MemoryOperand store =
      riscv32().meaning_of({.bits = 0x8da8}).accesses.at(0);  // c.sh a0, 2(a1)
  EXPECT_EQ(std::tuple(store.is_store, store.offset, store.size), std::tuple(true, 2, 2));
}

TEST(Meanings, ZcmpTakesTheCodesOfAStore) {
  constexpr uint32_t pop_and_return = 0xbe52;  // cm.popret {ra, s0}, 16
  EXPECT_TRUE(riscv32().meaning_of({.bits = pop_and_return}).accesses.at(0).is_store);
  const Meaning pop =
      riscv32().meaning_of({.bits = pop_and_return, .extensions = {.has_pushes = true}});
  EXPECT_EQ(pop.flow, Flow::leave);
  std::set<std::pair<std::string, int64_t>> loads;
  for (const MemoryOperand& access : pop.accesses) {
    loads.emplace(access.data->target->name, access.offset);
  }
  EXPECT_EQ(loads, (std::set<std::pair<std::string, int64_t>>{{"ra", 8}, {"s0", 12}}));
}

TEST(Meanings, ZfinxAndZdinxKeepFloatsInIntegerRegisters) {
  constexpr Extensions zdinx = {.has_floats_in_integers = true};
  EXPECT_EQ(operands_with(zdinx, 0x00c5f553), "a1:f32 a2:f32 -> a0:f32");  // fadd.s a0, a1, a2
  EXPECT_EQ(operands_with(zdinx, 0x02e67553), "a2 a3 a4 a5 -> a0 a1");     // fadd.d a0, a2, a4
}

TEST(Meanings, ARiscvInstructionOfAChipsOwnMayDoAnything) {
  const Meaning meaning = riscv32().meaning_of({.bits = 0x00c5850b});
  EXPECT_EQ(meaning.certainty, Meaning::Writes::uncertain);
  EXPECT_EQ(meaning.flow, Flow::branch);
}

TEST(Meanings, Aarch64OperandsHaveTheFormatsOfTheText) {
  const auto of = [](std::string_view text) { return operands_of_text(aarch64(), text); };
  EXPECT_EQ(of("ldp x0, x1, [sp, #16]"), "@sp -> x0 x1");
  EXPECT_EQ(of("FMLA V0.2D,V1.2D,V2.D[1]"), "v0:f64[] v1:f64[] v2:f64[] -> v0:f64[]");
  EXPECT_EQ(of("bfdot v0.4s, v1.8h, v2.8h"), "v0:f32[] v1:bf16[] v2:bf16[] -> v0:f32[]");
  EXPECT_EQ(of("scvtf v0.4s, v1.4s"), "v1:u32[] -> v0:f32[]");
  EXPECT_EQ(of("ld1 {v0.16b-v2.16b}, [x0]"), "@x0 -> v0:u8[] v1:u8[] v2:u8[]");
  EXPECT_EQ(of("str wzr, [x0]"), "@x0 ->");
}

TEST(Meanings, ArmOperandsHaveTheFormatsOfTheText) {
  const auto of = [](std::string_view text) { return operands_of_text(arm(), text); };
  EXPECT_EQ(of("push {r4-r6, lr}"), "r4 r5 r6 lr @sp ->");
  EXPECT_EQ(of("adds r0, r1"), "r0 r1 -> r0");
  EXPECT_EQ(of("umull r0, r1, r2, r3"), "r2 r3 -> r0 r1");
  EXPECT_EQ(of("vcvt.f64.f32 d0, s2"), "s2:f32 -> d0:f64");
  EXPECT_EQ(of("vcvtb.f16.f32 s0, s1"), "s1:f32 -> s0:f16");
  EXPECT_EQ(of("vadd.i16 d0, d1, d2"), "d1:u16[] d2:u16[] -> d0:u16[]");
}

TEST(Meanings, CallsReturnsAndTrapsAreKnownOnEachProcessor) {
  const auto expect_flows = [](const Processor& processor, std::array<std::string_view, 4> texts) {
    EXPECT_EQ(processor.meaning_of({.text = texts[0]}).flow, Flow::call) << texts[0];
    EXPECT_EQ(processor.meaning_of({.text = texts[1]}).flow, Flow::leave) << texts[1];
    EXPECT_EQ(processor.meaning_of({.text = texts[2]}).flow, Flow::leave_trap) << texts[2];
    EXPECT_TRUE(processor.meaning_of({.text = texts[3]}).is_system_call) << texts[3];
  };
  expect_flows(riscv32(), {"c.jal 0x40", "c.jr ra", "mret", "ecall"});
  expect_flows(arm(), {"blx r3", "pop {r4, pc}", "subs pc, lr, #4", "svc #0"});
  expect_flows(aarch64(), {"blr x8", "ret", "eret", "svc #0"});
  expect_flows(x86_64(), {"notrack callq *%rax", "repz retq", "iretq", "syscall"});
}

TEST(SystemCalls, ReadFillsAsManyBytesAsItReturns) {
  constexpr uint64_t read = 63;
  constexpr uint64_t bad_descriptor = -9;
  const auto stores = [=](uint64_t result) {
    return stores_of_generic_call({.number = read, .arguments = {0, 0x100, 64}, .result = result},
                                  8);
  };
  EXPECT_EQ(stores(5).at(0).begin, 0x100U);
  EXPECT_EQ(stores(5).at(0).size(), 5U);
  EXPECT_TRUE(stores(bad_descriptor).at(0).empty());
}

TEST(SystemCalls, OneThatIsNotKnownMayWriteAnywhere) {
  EXPECT_EQ(stores_of_generic_call({.number = 9999, .result = 0}, 8).at(0).size(), UINT64_MAX);
}

}  // namespace
}  // namespace limn::arch
