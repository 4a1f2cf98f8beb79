#include "query/session.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <thread>

#include "imported_run.h"
#include "query/inquiry.h"
#include "query/memory/memory_reader.h"
#include "query/picture.h"
#include "query/steps/profile.h"
#include "query/steps/step_filter.h"
#include "query/values/origin.h"

namespace limn::query {
namespace {

constexpr TileId only_tile;
constexpr Address counter = 0x2000;
constexpr uint64_t log_length = (2 * trace::max_chunk_steps) + 10;

// Step 0 sets a1 to 42. After it, each odd step stores its own number, and each even one is idle.
// A step's time is ten times its number.
const ImportedRun& counting_run() {
  static const ImportedRun run([] {
    std::string log = R"({"limn_trace": 1, "isa": "riscv32"}
{"time": 0, "addr": "0x100", "asm": "li a1, 42", "function": "start", "writes": {"a1": 42}}
)";
    for (uint64_t step = 1; step < log_length; ++step) {
      log += fmt::format(R"({{"time": {}, "writes": {{}}, )", 10 * step);
      log += step % 2 == 0 ? R"("addr": "0x108", "function": "idle"})"
                           : fmt::format(R"("addr": "0x104", "function": "count", "memory": )"
                                         R"([{{"op": "store", "addr": {}, "value": {}}}]}})",
                                         counter, step);
      log += '\n';
    }
    return log;
  }());
  return run;
}

std::optional<uint64_t> counter_at(Session& session, const When& when) {
  const KnownBytes known = MemoryReader(session, when).read(only_tile, {counter, counter + 4});
  return known.is_whole() ? std::optional(Cursor(known.bytes, ByteOrder::little).sized(4))
                          : std::nullopt;
}

Origin origin_of_a1(Session& session) {
  return origin_of(session.run(), value_in_register(session.run(), {.step = log_length - 1}, "a1"));
}

std::string_view code_thrown_by(const std::function<void()>& ask) {
  try {
    ask();
  } catch (const Error& error) {
    return error.code.name;
  }
  return "";
}

TEST(Session, MemoryIsReadJustBeforeAStepOrATime) {
  Session session(counting_run().path());
  EXPECT_EQ(counter_at(session, {.kind = When::Kind::step, .number = 1}), std::nullopt);
  EXPECT_EQ(counter_at(session, {.kind = When::Kind::step, .number = 7}), 5);
  EXPECT_EQ(counter_at(session, {.kind = When::Kind::step, .number = 8, .tile = only_tile}), 7);
  EXPECT_EQ(counter_at(session, {.kind = When::Kind::time, .number = 71}), 7);
  EXPECT_EQ(counter_at(session, {.kind = When::Kind::end}), log_length - 1);
}

TEST(Session, AMissingPartCostsOnlyItsOwnQuestions) {
  Session session(counting_run().path());
  EXPECT_EQ(session.find_prints(), nullptr);
  EXPECT_EQ(code_thrown_by([&] { session.prints(); }), "no_prints");
  EXPECT_EQ(session.trace_of(only_tile).step_count(), log_length);
  Session gone(counting_run().path() + "-gone");
  EXPECT_EQ(code_thrown_by([&] { gone.run(); }), "no_run_directory");
}

TEST(Session, AFilterChoosesStepsByFunctionAndRange) {
  Session session(counting_run().path());
  std::vector<uint64_t> found;
  StepFinder(session.run(), {.steps = {2, 8}, .functions = {"count"}})
      .for_each(only_tile, [&](const Step& step) {
        found.push_back(step.number);
        return true;
      });
  EXPECT_EQ(found, (std::vector<uint64_t>{3, 5, 7}));
  EXPECT_FALSE(StepFinder(session.run(), {.functions = {"other"}}).has_any_site());
}

TEST(Session, SeveralReadersAskAtOnce) {
  Session session(counting_run().path());
  const auto read = [&](uint64_t first) {
    for (uint64_t step = first; step < log_length; step += trace::max_chunk_steps / 2) {
      EXPECT_EQ(counter_at(session, {.kind = When::Kind::step, .number = step}), step - 1);
      const TileState state = session.run().state_at(only_tile, step);
      EXPECT_TRUE(session.kernels().find_code(only_tile, *state.step.step().site));
    }
    EXPECT_EQ(origin_of_a1(session).hops.back().step.step().number, 0U);
    EXPECT_EQ(profile_of(session.run(), {&only_tile, 1}).functions[0].count, log_length / 2);
  };
  std::vector<std::jthread> readers;
  for (const uint64_t first : {2, 4, 6, 8}) {
    readers.emplace_back(read, first);
  }
}

TEST(Inquiry, ACancelledQuestionLeavesTheSessionSound) {
  Session session(counting_run().path());
  {
    const Inquiry inquiry([](uint64_t /*steps_read*/) { return false; });
    EXPECT_EQ(code_thrown_by([&] { origin_of_a1(session); }), "cancelled");
    EXPECT_EQ(code_thrown_by([&] { profile_of(session.run(), {&only_tile, 1}); }), "cancelled");
  }
  EXPECT_EQ(origin_of_a1(session).hops.back().step.step().number, 0U);
}

TEST(Inquiry, ItLearnsOfStepsAndCancelsOnlyItsOwnThread) {
  Session session(counting_run().path());
  uint64_t steps = 0;
  const Inquiry inquiry([&](uint64_t steps_read) {
    steps = steps_read;
    return false;
  });
  EXPECT_EQ(code_thrown_by([&] { session.run().state_at(only_tile, 0); }), "cancelled");
  EXPECT_EQ(steps, session.trace_of(only_tile).chunks[0].summary.count);
  const std::jthread other([&] { EXPECT_EQ(code_thrown_by([&] { origin_of_a1(session); }), ""); });
}

TEST(Picture, ShadesSpreadEvenlyAndANanOutweighsItsCell) {
  std::vector<Mean> cells(5);
  cells[0].add(-1);
  cells[1].add(2);
  cells[1].add(4);
  cells[2].add(1);
  cells[3].add(1);
  cells[3].add(std::numeric_limits<double>::quiet_NaN());
  const Picture picture = shade(5, cells);
  EXPECT_EQ(picture.range, std::pair(-1.0, 3.0));
  EXPECT_EQ(picture.cells, (std::vector<uint8_t>{first_shade, 255, (first_shade + 255) / 2,
                                                 non_finite_cell, absent_cell}));
}

}  // namespace
}  // namespace limn::query
