#include "trace/store/store.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/host/error.h"
#include "base/host/string_sink.h"
#include "trace/builder.h"
#include "trace/store/chunk_reader.h"
#include "trace/store/whole_value.h"

namespace limn::trace {
namespace {

// One step of a made-up program, which writes one of three registers.
struct Plan {
  uint16_t tile = 0;
  uint8_t site = 0;
  uint64_t value = 0;
  bool is_hidden = false;
};

std::string write_store(std::span<const Plan> plans) {
  StringSink sink;
  Builder builder(sink, "id", {});
  const std::array names = {builder.register_called("a"), builder.register_called("b"),
                            builder.register_called("c")};
  std::map<uint16_t, Builder::Track> tracks;
  for (const Plan& plan : plans) {
    if (!tracks.contains(plan.tile)) {
      tracks.emplace(plan.tile, builder.start_track({.x = plan.tile}, {}));
    }
    const Operand write{.size = 8,
                        .is_float = plan.site % 2 == 0,
                        .name = names[plan.site % 3],
                        .value = plan.value};
    builder.add(tracks.at(plan.tile), {.address = plan.site, .operands = {write}},
                {.time = plan.value, .is_hidden = plan.is_hidden});
  }
  builder.finish();
  return sink.text;
}

// Returns how many of the tile's steps there were, if each was as planned and found the registers
// as all plans before it had left them.
std::optional<size_t> check_tile(const Store& store, uint16_t tile, std::span<const Plan> all) {
  std::vector<Plan> plans;
  std::ranges::copy_if(all, std::back_inserter(plans),
                       [&](const Plan& each) { return each.tile == tile; });
  std::array<RegisterValue, 3> registers{};
  size_t applied = 0;
  size_t count = 0;
  for (const Chunk& chunk : store.trace_of({.x = tile})->chunks) {
    ChunkReader reader(store, chunk);
    for (const Step* step = reader.next(); step != nullptr; step = reader.next(), ++count) {
      for (; applied < step->number; ++applied) {
        const Plan& earlier = plans[applied];
        registers[earlier.site % 3] = {
            .bits = earlier.value,
            .size = 8,
            .format = {earlier.site % 2 == 0 ? ElementType::f64 : ElementType::u64}};
      }
      const Plan& plan = plans[step->number];
      const std::array found = {reader.state().value_of(1), reader.state().value_of(2),
                                reader.state().value_of(3)};
      if (plan.is_hidden || step->site->address != plan.site || step->time != plan.value ||
          step->uses[0].value != plan.value || found != registers) {
        return std::nullopt;
      }
    }
  }
  return count;
}

std::vector<Plan> long_plans() {
  std::vector<Plan> plans;
  plans.reserve(5 * max_chunk_steps);
  for (uint64_t number = 0; number < 5 * max_chunk_steps; ++number) {
    plans.push_back({.tile = static_cast<uint16_t>(number % 2),
                     .site = static_cast<uint8_t>(number % 7),
                     .value = number / 1000,
                     .is_hidden = number % 9000 > 8000});
  }
  return plans;
}

TEST(Store, StepsComeBackWithTheRegistersThatHiddenOnesHaveWritten) {
  EXPECT_TRUE(rc::check([](const std::vector<std::tuple<bool, uint8_t, uint64_t, bool>>& steps) {
    std::vector<Plan> plans = {{.tile = 0}, {.tile = 1}};
    for (const auto& [tile, site, value, is_hidden] : steps) {
      plans.push_back({static_cast<uint16_t>(tile ? 1 : 0), site, value, is_hidden});
    }
    const std::string file = write_store(plans);
    const Store store(as_bytes(file), "file");
    const size_t count = check_tile(store, 0, plans).value() + check_tile(store, 1, plans).value();
    RC_ASSERT(std::cmp_equal(count, std::ranges::count(plans, false, &Plan::is_hidden)));
  }));
}

TEST(Store, AnyStartOfAFileIsReadAsFarAsItGoes) {
  const std::vector<Plan> plans = long_plans();
  const std::string file = write_store(plans);
  std::set<size_t> counts;
  for (size_t size = 15; size <= file.size(); size += size + 200 < file.size() ? 199 : 1) {
    const Store store(as_bytes(file).first(size), "file");
    // The last eight bytes only say where the end block is.
    EXPECT_EQ(store.is_complete(), size >= file.size() - 8);
    if (store.tiles().contains({}) && counts.insert(store.trace_of({})->end_step()).second) {
      EXPECT_TRUE(check_tile(store, 0, plans));
    }
  }
  EXPECT_EQ(counts, (std::set<size_t>{max_chunk_steps, 2 * max_chunk_steps, plans.size() / 2}));
}

// Limn 0.1 wrote it. A call from 0x100 to 0x200 and `a0 = 7` are left out. Then come `a0 += 1`, the
// return, and `a0 += 1`.
TEST(Store, AFileOfVersion1IsRead) {
  constexpr std::string_view digits =
      "4c494d4e5452414301000000103765343332313965636264663835303101920100a8346e4f28b52ffd24d12d"
      "040082481b20b0271dc0924a18526d82623c974bd28d5f84c9a1d6af415d87686fb0246d9952b67bcf5bbb80"
      "4b474ae4bfe284d506a8b0294ec398c457e4f07c295c02b777d4583052fa7fdea0b0295c4d412c0b4b5c74c8"
      "ceaddbf7dc7366e29112fd97472ca8d594863101d7c79c73ed060700460805a88447554052592b454a525b25"
      "98a9330f23529f02340c000000050301040000000000518fe35628b52ffd2427390100081104030101020101"
      "0200010100010002000104840202040700000503030602020e1088041012b102ed77030d003b50579d28b52f"
      "fd240001000099e9d851";
  std::string file;
  for (size_t index = 0; index < digits.size(); index += 2) {
    file += static_cast<char>(std::stoi(std::string(digits.substr(index, 2)), nullptr, 16));
  }
  const Store store(as_bytes(file), "file");
  ASSERT_TRUE(store.is_complete());
  const RegisterId a0 = store.catalog().registers().find("a0").value();
  // Each step's address, depth and `a0`.
  std::vector<std::array<uint64_t, 3>> steps;
  ChunkReader reader(store, store.trace_of({})->chunks.at(0));
  while (const Step* step = reader.next()) {
    steps.push_back(
        {step->site->address, reader.state().calls().depth(), reader.state().value_of(a0).bits});
  }
  EXPECT_EQ(steps, (decltype(steps){{0x204, 1, 7}, {0x208, 1, 8}, {0x104, 0, 8}}));
}

// The entries follow docs/trace-store.md. Version 1 gave a float only its size.
TEST(Store, TheWordsOfAVersion1VectorRegisterAreJoined) {
  const std::vector<std::vector<uint8_t>> entries = {
      {0, 4, 1, 0},                    // The processor is AArch64.
      {1, 4, 'v', '1', '.', '0'},      // Text 1.
      {1, 4, 'v', '1', '.', '1'},      // Text 2.
      {2, 1, 0, 2, 2, 0},              // Registers 1 and 2 have those names.
      {4, 0, 4, 8, 1, 0, 0, 0, 0, 1},  // Site 0 has one slot.
      {2, 0, 8, 0, 0, 2, 0, 0},        // It writes register 2.
      {4, 4, 4, 8, 1, 0, 0, 0, 0, 1},  // Site 1 has one slot.
      {2, 0, 8, 8, 0, 1, 0, 0}};       // It writes a double to register 1.
  std::vector<uint8_t> news;
  for (const std::vector<uint8_t>& entry : entries) {
    news.insert(news.end(), entry.begin(), entry.end());
  }
  Catalog catalog(1);
  ASSERT_TRUE(catalog.read_news(news));
  CoreState state;
  const std::array<uint64_t, 2> values = {0, 0xffffffff3f800000};
  state.enter(catalog.sites()[0], values.data());
  const Step& step = state.enter(catalog.sites()[1], &values[1]);
  std::vector<std::string> seen;
  for_each_operand(catalog, step, [&](const WholeValue& value) {
    seen = {std::string(catalog.registers().name_of(value.use().slot->name)),
            value.to_hex().value(), value.use().as_float().value().to_string()};
  });
  EXPECT_EQ(seen, (std::vector<std::string>{"v1", "0x0000000000000000ffffffff3f800000", "-nan"}));
}

TEST(Store, AChangedByteIsNeverReadAsOtherSteps) {
  const std::vector<Plan> all = long_plans();
  const std::span<const Plan> plans = std::span(all).first(100);
  const std::string file = write_store(plans);
  for (size_t place = 0; place < file.size(); ++place) {
    std::string changed = file;
    changed[place] ^= 0x14;
    try {
      const Store store(as_bytes(changed), "file");
      for (const auto& [tile, entry] : store.tiles()) {
        EXPECT_EQ(check_tile(store, tile.x, plans), plans.size() / 2) << place;
      }
      EXPECT_TRUE(store.tiles().size() == 2 || !store.is_complete()) << place;
    } catch (const Error& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("file"));
    }
  }
}

}  // namespace
}  // namespace limn::trace
