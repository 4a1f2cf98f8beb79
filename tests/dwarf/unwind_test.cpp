#include "dwarf/unwind.h"

#include <gtest/gtest.h>

#include <map>
#include <vector>

// The bytes are written from DWARF 5, sections 2.5, 6.4 and 7.24, for a 32-bit target.
namespace limn::dwarf {
namespace {

using Data = std::vector<uint8_t>;

constexpr size_t ra = 1;
constexpr size_t sp = 2;
constexpr size_t s0 = 8;

struct Core final : Target {
  Core() { registers.set(sp, 0x1000); }

  std::optional<uint64_t> read(Address address, uint8_t /*size*/) override {
    return words.contains(address) ? std::optional(words[address]) : std::nullopt;
  }
  std::optional<uint64_t> constant_register(uint64_t number) override {
    return number == 46 ? std::optional<uint64_t>(4) : std::nullopt;
  }

  std::map<Address, uint64_t> words;
  Registers registers;
};

Computed run(const Data& expression) {
  Core core;
  core.words[0x1008] = 77;
  return evaluate(Cursor(expression, ByteOrder::little), {core.registers, core, 4}, std::nullopt);
}

TEST(Expression, ComputesWithTheWidthOfAnAddress) {
  EXPECT_EQ(run({0x72, 8, 0x06}), 77);  // breg2 8; deref
  EXPECT_EQ(run({0x92, 46, 0, 0x38, 0x1e, 0x72, 0, 0x22}),
            0x1020);                                     // bregx 46; lit8; mul; breg2; plus
  EXPECT_EQ(run({0x30, 0x31, 0x1c}), 0xffffffff);        // 0 - 1
  EXPECT_EQ(run({0x09, 0xf8, 0x31, 0x26}), 0xfffffffc);  // -8 shra 1
  EXPECT_EQ(run({0x09, 0xf8, 0x31, 0x25}), 0x7ffffffc);  // -8 shr 1
  EXPECT_EQ(run({0x09, 0xf8, 0x32, 0x1b, 0x19}), 4);     // abs(-8 / 2)
  EXPECT_EQ(run({0x09, 0xff, 0x30, 0x2d}), 1);           // -1 < 0
  EXPECT_EQ(run({0x31, 0x32, 0x33, 0x17}), 2);           // 1 2 3 rot is 3 1 2
  EXPECT_EQ(run({0x31, 0x32, 0x33, 0x17, 0x15, 2}), 3);
  EXPECT_EQ(run({0x33, 0x31, 0x1c, 0x12, 0x28, 0xfa, 0xff}), 0);  // Counts down from 3.
}

TEST(Expression, NamesWhatStopsIt) {
  EXPECT_EQ(run({0x73, 0}).error(), Obstacle::unknown_register);
  EXPECT_EQ(run({0x72, 0, 0x06}).error(), Obstacle::unreadable_memory);
  // Empty; too few values; division by zero; an endless loop; cut short; unknown.
  for (const Data& bad : std::vector<Data>{{},
                                           {0x31, 0x22},
                                           {0x31, 0x30, 0x1b},
                                           {0x2f, 0xfd, 0xff},
                                           {0x0c, 1},
                                           {0x31, 0x31, 0xe0}}) {
    EXPECT_EQ(run(bad).error(), Obstacle::malformed);
  }
}

void add_word(Data& data, uint32_t word) {
  for (int shift = 0; shift < 32; shift += 8) {
    data.push_back(word >> shift);
  }
}

void add_function(Data& section, uint32_t begin, uint32_t size, const Data& instructions) {
  for (const uint32_t word : {static_cast<uint32_t>(12 + instructions.size()), 0U, begin, size}) {
    add_word(section, word);
  }
  section.insert(section.end(), instructions.begin(), instructions.end());
}

// Version 4, 4-byte addresses, factors 2 and -4, the return address in `ra`, and the CFA at `sp`.
Data debug_frame(const Data& instructions) {
  Data section = {14, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 4, 0, 4, 0, 2, 0x7c, ra, 0x0c, sp, 0};
  add_function(section, 0, 0x400, {0x0e, 99});  // The linker discarded this one.
  add_function(section, 0x100, 0x40, instructions);
  return section;
}

std::optional<FrameRules> rules_in(const Data& section, Address address) {
  const auto description = scan_frame_descriptions(
      {.bytes = section, .address_size = 4, .is_debug_frame = true}, address);
  return description ? rules_at(*description, address) : std::nullopt;
}

TEST(CallFrames, EachRowHoldsFromItsAddressToTheNext) {
  const Data section = debug_frame({0x41, 0x0e, 16,                   // 0x102: the CFA is sp + 16.
                                    0x42, 0x81, 1, 0x88, 2,           // 0x106: ra and s0 are saved.
                                    0x44, 0x0a, 0xc1, 0xc8, 0x0e, 0,  // 0x10e: an early return.
                                    0x41, 0x0b});                     // 0x110: back in the body.
  struct Case {
    Address address;
    uint64_t return_address;
    uint64_t caller_sp;
  };
  for (const Case& each : {Case{0x101, 5, 0x1000},
                           {0x102, 5, 0x1010},
                           {0x106, 0x234, 0x1010},
                           {0x10f, 5, 0x1000},
                           {0x13f, 0x234, 0x1010}}) {
    Core core;
    core.words = {{0x100c, 0x234}, {0x1008, 88}};
    core.registers.set(ra, 5);
    EXPECT_EQ(unwind(*rules_in(section, each.address), sp, core.registers, core),
              each.return_address);
    EXPECT_EQ(core.registers.get(sp), each.caller_sp);
    EXPECT_EQ(core.registers.get(s0),
              each.return_address == 5 ? std::nullopt : std::optional<uint64_t>(88));
  }
  EXPECT_FALSE(rules_in(section, 0x400));
}

TEST(CallFrames, ExpressionsFindTheFrameAndItsRegisters) {
  // The CFA is the word at sp, `ra` is saved at CFA + 4, and s0 is CFA + 1.
  const Data section =
      debug_frame({0x0f, 3, 0x72, 0, 0x06, 0x10, ra, 2, 0x23, 4, 0x16, s0, 2, 0x23, 1});
  Core core;
  core.words = {{0x1000, 0x2000}};
  EXPECT_EQ(unwind(*rules_in(section, 0x100), sp, core.registers, core).error(),
            Obstacle::unreadable_memory);
  core.words[0x2004] = 0x234;
  EXPECT_EQ(unwind(*rules_in(section, 0x100), sp, core.registers, core), 0x234);
  EXPECT_EQ(core.registers.get(s0), 0x2001);
}

TEST(CallFrames, AnUndefinedReturnAddressEndsTheStack) {
  const Data section = debug_frame({0x07, ra});
  Core core;
  EXPECT_EQ(unwind(*rules_in(section, 0x100), sp, core.registers, core), 0);
}

TEST(CallFrames, MalformedInstructionsGiveNoRules) {
  for (const Data& bad : std::vector<Data>{{0x0b}, Data(9, 0x0a), {0x3f, 0}, {0x0e}, {0x0f, 9}}) {
    EXPECT_FALSE(rules_in(debug_frame(bad), 0x100));
  }
}

}  // namespace
}  // namespace limn::dwarf
