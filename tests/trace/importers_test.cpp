// What holds for all logs, and QEMU's format. The logs here have the layout of QEMU 7.2's.

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <sstream>
#include <thread>

#include "log_collector.h"
#include "trace/import/log_lines.h"
#include "trace/import/log_words.h"
#include "trace/import/read_log.h"

namespace limn::trace {
namespace {

std::string digits(uint64_t value, int width = 8) {
  std::ostringstream out;
  out.width(width);
  out.fill('0');
  out << std::hex << value;
  return out.str();
}

std::string qemu_trace(Address pc, int cpu = 0, const std::string& symbol = "main") {
  return "Trace " + std::to_string(cpu) + ": 0x7f93740000c0 [00000000/" + digits(pc) +
         "/00107600/00000201] " + symbol + "\n";
}

std::string riscv_dump(Address pc, uint32_t ra, uint32_t tp) {
  return " pc       " + digits(pc) + "\n x0/zero  00000000 x1/ra    " + digits(ra) +
         "\n x4/tp    " + digits(tp) + "\n";
}

std::string qemu_step(Address pc, uint32_t ra, uint32_t tp) {
  return qemu_trace(pc) + riscv_dump(pc, ra, tp);
}

std::string repeated(const std::string& text, size_t count) {
  std::string all;
  while (count-- > 0) {
    all += text;
  }
  return all;
}

TEST(LogWords, OnlyHexDigitsMakeAHexNumber) {
  EXPECT_EQ(hex_value("0123456789abcDEF"), 0x0123456789abcdefU);
  EXPECT_EQ(hex_value("10000000000000000"), std::nullopt);
  for (size_t place = 0; place < 9; ++place) {
    for (int code = 0; code < 256; ++code) {
      std::string text = "0f9aF09A0";
      text[place] = static_cast<char>(code);
      ASSERT_EQ(hex_value(text).has_value(), std::isxdigit(code) != 0) << place << ' ' << code;
    }
  }
}

TEST(Logs, AnUnknownLogIsRefusedWithTheFormatsNames) {
  EXPECT_EQ(error_of("hello\n"),
            "log: it is not an instruction log in a known format (qemu, execlog, gem5, spike, "
            "tarmac, ibex, cv32e40p, cva6, snitch, cerebras, jsonl)");
  EXPECT_EQ(error_of(""), "log: it is empty");
  EXPECT_EQ(error_of(qemu_trace(4), "ibex"), "log: it has no instructions in the format ibex");
  EXPECT_TRUE(error_of(qemu_trace(4), "vcd").contains("no format 'vcd'"));
}

TEST(Logs, ProgramOutputIsSkippedAndCounted) {
  const Collector log =
      imported(qemu_trace(4) + "{\"addr\": 1}\nresult: " + qemu_trace(8) + "bye\n");
  EXPECT_EQ(log.summary.format, "qemu");
  EXPECT_EQ(log.addresses(), (std::vector<Address>{4, 8}));
  EXPECT_EQ(log.summary.skipped_lines, 2U);
  EXPECT_EQ(log.summary.first_skipped_line, 2U);
}

TEST(Logs, ALogIsRecognisedAfterMegabytesOfOutput) {
  const Collector log = imported(repeated(std::string(999, '.') + "\n", 3000) + qemu_trace(4));
  EXPECT_EQ(log.records.size(), 1U);
  EXPECT_EQ(log.summary.skipped_lines, 3000U);
}

TEST(Logs, ALineOverTheLimitIsSkippedWhole) {
  const std::string line = std::string(3 * max_line_size, '.') + qemu_trace(6);
  const Collector log = imported(qemu_trace(4) + line + qemu_trace(8));
  EXPECT_EQ(log.addresses(), (std::vector<Address>{4, 8}));
  EXPECT_EQ(log.summary.skipped_lines, 1U);
  EXPECT_EQ(log.summary.warnings.size(), 1U);
}

TEST(Logs, WindowsEncodingsAreRead) {
  std::string text;
  for (const char each : repeated(qemu_step(4, 1, 2) + qemu_step(8, 3, 2), 500)) {
    text += each == '\n' ? "\r\n" : std::string(1, each);
  }
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char each : text) {
    little += {each, '\0'};
    big += {'\0', each};
  }
  for (const std::string& contents : {text, "\xef\xbb\xbf" + text, little, big}) {
    const Collector log = imported(contents);
    ASSERT_EQ(log.records.size(), 1000U);
    EXPECT_EQ(log.records[998].symbol, "main");
    EXPECT_EQ(log.records[998].effects, "write x1/4=3");
    EXPECT_EQ(log.summary.skipped_lines, 0U);
  }
}

TEST(Logs, APipeIsReadWithProgress) {
  const std::string contents = repeated(qemu_trace(4), 50000);
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const std::jthread writer([&] {
    EXPECT_EQ(write(ends[1], contents.data(), contents.size()), std::ssize(contents));
    close(ends[1]);
  });
  Collector sink;
  std::vector<uint64_t> progress;
  read_log("/dev/fd/" + std::to_string(ends[0]), "", sink,
           [&](uint64_t bytes) { progress.push_back(bytes); });
  close(ends[0]);
  EXPECT_EQ(sink.records.size(), 50000U);
  EXPECT_GT(progress.size(), 2U);
  EXPECT_EQ(progress.back(), contents.size());
}

TEST(Logs, ACutValueIsNeverReadAsAShorterOne) {
  const Texts logs = {
      qemu_step(4, 0x11223344, 0x11223344) + qemu_step(8, 0x11223344, 0x11223344),
      repeated("core   0: 3 0x00000004 (0x00000013) x5  0x11223344\n", 2),
      repeated("1 clk IT (1) 00000004 e3a00001 A svc : MOV\n1 clk R r0 11223344\n", 2),
      repeated("10\t5\t00000004\t00000013\tnop\t x5=0x11223344\n", 2),
      repeated("@1 P1.1: Instr: 1, Msg: [EX OP] 0x0004: T01 MOV32 Dest:11223344\n", 2),
      repeated(R"({"addr": 4, "writes": {"r": 287454020}})"
               "\n",
               2)};
  for (const std::string& log : logs) {
    for (size_t size = log.size() / 2; size <= log.size(); ++size) {
      for (const Collected& record : imported(log.substr(0, size)).records) {
        for (const Operand& operand : record.operands) {
          ASSERT_EQ(operand.value, 0x11223344U) << log.substr(0, size);
        }
      }
    }
  }
}

TEST(Qemu, TraceLinesGiveCpusAddressesAndSymbols) {
  const Collector log = imported(qemu_trace(0x10) + qemu_trace(0x14, 12, "") + qemu_trace(0x10));
  EXPECT_EQ(log.addresses(), (std::vector<Address>{0x10, 0x14, 0x10}));
  EXPECT_EQ(log.records[0].symbol, "main");
  EXPECT_EQ(log.records[1].symbol, "");
  EXPECT_EQ(log.records[1].core.x, 12U);
  EXPECT_EQ(log.records[0].writes, Writes::none);
}

TEST(Qemu, ALogOfBlocksIsRefusedWithTheCure) {
  const std::string error =
      error_of("hi\nTrace 0: 0x7f00 [00000000/00010584/00207600/00000200] \n");
  EXPECT_TRUE(error.starts_with("log:2: QEMU logged blocks")) << error;
  EXPECT_TRUE(error.contains("-singlestep"));
}

TEST(Qemu, ChangesBetweenDumpsAreTheEarlierInstructionsWrites) {
  const Collector log = imported(qemu_step(4, 1, 2) + qemu_step(8, 5, 2) + qemu_step(12, 5, 2) +
                                 "X=1234\n" + qemu_step(16, 5, 7));
  EXPECT_EQ(log.processor, "riscv32");
  EXPECT_EQ(log.effects(),
            (Texts{"state x1/4=1, state x4/4=2, write x1/4=5", "", "write x4/4=7", ""}));
  EXPECT_EQ(log.records[2].writes, Writes::changes);
  EXPECT_EQ(log.records[3].writes, Writes::none);
  EXPECT_EQ(log.summary.skipped_lines, 1U);
}

TEST(Qemu, ACutDumpLeavesWritesUnknown) {
  const std::string contents = qemu_step(4, 1, 2) + qemu_step(8, 1, 0x1234);
  const Collector log = imported(contents.substr(0, contents.size() - 3));
  EXPECT_EQ(log.records[0].writes, Writes::none);
}

TEST(Qemu, DumpsFindTheirThreadsWhenLinesInterleave) {
  const Collector log =
      imported(qemu_step(4, 1, 0xaaaa) + qemu_trace(8) + qemu_trace(4, 1) +
               riscv_dump(4, 1, 0xbbbb) + riscv_dump(8, 1, 0xaaaa) + qemu_trace(12) +
               qemu_trace(12, 1) + riscv_dump(12, 3, 0xbbbb) + riscv_dump(12, 2, 0xaaaa));
  ASSERT_EQ(log.records.size(), 5U);
  EXPECT_EQ(log.records[1].core.x, 1U);
  EXPECT_EQ(log.records[1].effects, "state x1/4=1, state x4/4=bbbb, write x1/4=3");
  EXPECT_EQ(log.records[2].effects, "write x1/4=2");
}

TEST(Qemu, ADamagedDumpAmongThreadsIsSkipped) {
  const Collector log =
      imported(qemu_step(4, 1, 2) + qemu_trace(8) + qemu_trace(4, 1) + " pc       0000output\n");
  EXPECT_EQ(log.records.size(), 3U);
  EXPECT_EQ(log.summary.skipped_lines, 1U);
}

TEST(Qemu, AnInstructionThatWasStoppedDidNotRun) {
  const std::string stop = "Stopped execution of TB chain before 0x7f00 [00000008] main\n";
  EXPECT_EQ(imported(qemu_trace(4) + qemu_trace(8) + stop + qemu_trace(64)).addresses(),
            (std::vector<Address>{4, 64}));
  const Collector log =
      imported(qemu_step(4, 1, 2) + qemu_step(8, 1, 2) + stop + qemu_step(64, 9, 2));
  EXPECT_EQ(log.addresses(), (std::vector<Address>{4, 64}));
  EXPECT_EQ(log.records[1].effects, "state x1/4=9, state x4/4=2");
}

TEST(Qemu, ListingsGiveBitsAndText) {
  const Collector log = imported(
      "----------------\nIN: f\n0x00000004:  f241 2234  movw     r2, #0x1234\n\n" + qemu_trace(4) +
      "IN: \n0x00000008:  48 b8 01 02 03 04 05 06  movabsq  $1, %rax\n0x00000010:  07 08\n\n" +
      qemu_trace(8) + qemu_trace(4) + qemu_trace(32));
  EXPECT_EQ(log.records[2].bits, 0xf2412234U);
  EXPECT_EQ(log.records[2].assembly, "movw r2, #0x1234");
  EXPECT_EQ(log.records[1].size, 10);
  EXPECT_EQ(log.records[1].bits, std::nullopt);
  EXPECT_EQ(log.records[3].assembly, "");
  EXPECT_EQ(log.summary.skipped_lines, 0U);
}

TEST(Qemu, VectorRegistersAreSplitIntoWords) {
  const auto group = [](uint64_t value) { return digits(value, 16); };
  const Collector arm = imported(qemu_trace(4) + " PC=" + group(4) + " X00=" + group(1) +
                                 "\nQ01=" + group(3) + ":" + group(2) + "\nZ02[3-2]=" + group(7) +
                                 ":" + group(6) + "\n   [1-0]=" + group(5) + ":" + group(4) + "\n");
  EXPECT_EQ(arm.records[0].effects,
            "state x0/8=1, state v1/8=2, state v1[1]/8=3, state v2/8=4, state v2[1]/8=5");
  const Collector x86 =
      imported(qemu_trace(4) + "RAX=" + group(1) + " R8 =" + group(8) + "\nRIP=" + group(4) +
               "\nYMM03=" + group(5) + " " + group(4) + " " + group(3) + " " + group(2) + "\n");
  EXPECT_EQ(x86.records[0].effects,
            "state rax/8=1, state r8/8=8, state xmm3/8=2, state xmm3[1]/8=3, state ymm3h/8=4, "
            "state ymm3h[1]/8=5");
}

}  // namespace
}  // namespace limn::trace
