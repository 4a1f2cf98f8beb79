#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <span>
#include <sstream>
#include <thread>

namespace {
thread_local unsigned this_core = 0;
thread_local unsigned this_lane = 0;
}  // namespace

#define LIMN_DEVICE_CORE() this_core
#define LIMN_DEVICE_LANE() this_lane
#include "limn/print.hpp"

namespace limn {
namespace {

using Kind = PrintRecord::Kind;

std::string text_of(const PrintBuffers& buffers, const PrintFormat& format = {}) {
  std::ostringstream out;
  buffers.write(out, format);
  return out.str();
}

std::vector<uint64_t> bits_in(const PrintRecord& record) {
  std::vector<uint64_t> bits(record.size());
  for (size_t i = 0; i < bits.size(); ++i) {
    bits[i] = record[i].bits;
  }
  return bits;
}

template <typename T>
uint64_t bits_of(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const void*>(&value), sizeof(T));
  return bits;
}

// Prints the values in every way, from an odd start too, and wants the same bits back.
template <typename T>
bool round_trips(ElementType type, const std::vector<uint64_t>& noise) {
  constexpr size_t most = 120;
  std::array<T, most + 1> values{};
  std::vector<uint64_t> expected;
  const size_t count = std::min(noise.size() + 1, most);
  const size_t start = count % 2;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t bits = (i < noise.size() ? noise[i] * 0x9e3779b97f4a7c15 : ~uint64_t{0}) &
                          (type == ElementType::boolean ? 1 : ~uint64_t{0});
    std::memcpy(static_cast<void*>(&values[start + i]), &bits, sizeof(T));
    expected.push_back(bits_of(values[start + i]));
  }
  PrintBuffers buffers(1);
  limn_print_buffer* out = buffers.core(0);
  LIMN_PRINT(out, "", values[start]);
  LIMN_PRINTF(out, "{} {} {:x}", values[start], uint8_t{7}, values[start + count - 1]);
  LIMN_PRINT_TENSOR(out, "", &values[start], count);
  LIMN_PRINT_STRIDED(out, "", &values[start + count - 1], (1, count), (0, -1));
  const PrintLog log = buffers.decode();
  const std::vector<PrintRecord>& records = log.records();
  return records.size() == 4 && log.warnings().empty() && records[0][0].type == type &&
         records[3][0].type == type && bits_in(records[0]) == std::vector{expected[0]} &&
         bits_in(records[1]) == std::vector<uint64_t>{expected[0], 7, expected.back()} &&
         bits_in(records[2]) == expected &&
         bits_in(records[3]) == std::vector(expected.rbegin(), expected.rend());
}

TEST(Printing, EveryTypeComesBackWithItsBits) {
  enum class Colour : int16_t {};
  EXPECT_TRUE(rc::check([](const std::vector<uint64_t>& noise) {
    using enum ElementType;
    return round_trips<bool>(boolean, noise) && round_trips<int8_t>(i8, noise) &&
           round_trips<uint8_t>(u8, noise) && round_trips<int16_t>(i16, noise) &&
           round_trips<uint16_t>(u16, noise) && round_trips<int32_t>(i32, noise) &&
           round_trips<uint32_t>(u32, noise) && round_trips<int64_t>(i64, noise) &&
           round_trips<uint64_t>(u64, noise) && round_trips<limn_half>(f16, noise) &&
           round_trips<limn_bfloat16>(bf16, noise) && round_trips<float>(f32, noise) &&
           round_trips<double>(f64, noise) && round_trips<const void*>(pointer64, noise) &&
           round_trips<Colour>(i16, noise) && round_trips<limn_fp8_e4m3>(f8e4m3, noise) &&
           round_trips<limn_fp8_e8m0>(f8e8m0, noise);
  }));
}

template <typename T>
bool text_reads_back(ElementType type, uint64_t noise) {
  T value{};
  std::memcpy(&value, &noise, sizeof value);
  const std::string text = Element{type, bits_of(value)}.to_string();
  T read{};
  std::from_chars(text.data(), text.data() + text.size(), read);
  return text.ends_with("nan") || bits_of(read) == bits_of(value);
}

TEST(Printing, TextReadsBackAsTheSameNumber) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    using enum ElementType;
    const uint64_t noise = seed * 0x9e3779b97f4a7c15;
    return text_reads_back<int8_t>(i8, noise) && text_reads_back<uint8_t>(u8, noise) &&
           text_reads_back<int16_t>(i16, noise) && text_reads_back<uint16_t>(u16, noise) &&
           text_reads_back<int32_t>(i32, noise) && text_reads_back<uint32_t>(u32, noise) &&
           text_reads_back<int64_t>(i64, noise) && text_reads_back<uint64_t>(u64, noise) &&
           text_reads_back<float>(f32, noise) && text_reads_back<double>(f64, noise);
  }));
}

TEST(Printing, AnyStringComesBackUpToTheLimit) {
  constexpr size_t limit = LIMN_DEVICE_STRING_LIMIT;
  EXPECT_TRUE(rc::check([](const std::string& piece) {
    const std::string whole = piece + piece + piece + piece;
    PrintBuffers buffers(1);
    LIMN_PRINTF(buffers.core(0), "{} {} {}", whole, 7, std::string_view(whole).substr(0, 3));
    const PrintLog log = buffers.decode();
    const std::vector<PrintArgument> found = log.records().at(0).arguments();
    return found.at(0).text == whole.substr(0, limit) &&
           found[0].is_cut == (whole.size() > limit) && log.records()[0][1].bits == 7 &&
           found.at(2).text == whole.substr(0, 3);
  }));
}

TEST(Printing, AStringsValueIsItsAddressAndAVectorsAreItsComponents) {
  struct Point {
    int16_t x, y, z;
  };
  PrintBuffers buffers(1);
  const char* name = "corner";
  LIMN_PRINTF(buffers.core(0), "{} {:+} {}", name, (Point{1, -2, 3}), 4);
  const PrintLog log = buffers.decode();
  const PrintRecord& record = log.records().at(0);
  EXPECT_EQ(bits_in(record), (std::vector<uint64_t>{bits_of(name), 1, 0xfffe, 3, 4}));
  const PrintArgument point = record.arguments().at(1);
  EXPECT_EQ(std::tuple(point.form, point.type, point.first, point.size),
            std::tuple(PrintArgument::Form::vector, ElementType::i16, 1, 3));
  EXPECT_TRUE(text_of(buffers).ends_with(": corner [+1, -2, +3] 4\n"));
}

void print_rows(limn_print_buffer* out, unsigned count) {
  for (unsigned step = 0; step < count; ++step) {
    std::array<unsigned, 9> row{};
    row.fill((this_lane << 16) | step);
    LIMN_PRINT_TENSOR(out, " row: ", row.data(), 1 + (step % row.size()));
  }
}

// Each lane's rows must be whole, and its first ones in order.
size_t count_sound_rows(const PrintLog& log) {
  std::map<uint32_t, unsigned> steps;
  for (const PrintRecord& record : log.records()) {
    const unsigned step = steps[record.lane()]++;
    EXPECT_EQ(bits_in(record), std::vector<uint64_t>(1 + (step % 9), (record.lane() << 16) | step));
    EXPECT_EQ(record.prefix(), " row: ");
  }
  return log.records().size();
}

TEST(Printing, LanesThatShareABufferTearNothingAndLoseNothingUncounted) {
  constexpr unsigned lanes = 6;
  constexpr unsigned rows = 3000;
  for (const size_t bytes : {size_t{1} << 20, size_t{200'000}}) {
    PrintBuffers buffers(1, bytes);
    {
      std::vector<std::jthread> threads;
      threads.reserve(lanes);
      for (unsigned lane = 0; lane < lanes; ++lane) {
        threads.emplace_back([&, lane] {
          this_lane = lane;
          print_rows(buffers.pool(), rows);
        });
      }
    }
    const PrintLog log = buffers.decode();
    EXPECT_EQ(count_sound_rows(log) + log.losses().dropped_records, lanes * rows);
    EXPECT_EQ(log.losses().dropped_records != 0, bytes == 200'000);
    EXPECT_EQ(log.losses().damaged_places, 0);
  }
}

PrintLog log_of_rows(size_t bytes) {
  PrintBuffers buffers(1, bytes);
  print_rows(buffers.core(0), 1000);
  LIMN_PRINT(buffers.core(0), " late: ", 1);
  return buffers.decode();
}

TEST(Printing, TheSizeThatAWarningNamesIsJustEnough) {
  const PrintLog log = log_of_rows(PrintBuffers::default_bytes_per_core);
  const PrintLosses& losses = log.losses();
  EXPECT_EQ(count_sound_rows(log) + losses.dropped_records, 1001);
  EXPECT_EQ(
      log.warnings(),
      std::vector{
          "core 0: " + std::to_string(losses.dropped_records) +
          " records were dropped from a buffer of 16384 bytes, starting at buffers_test.cpp:" +
          std::to_string(log.records()[0].line()) + "; " + std::to_string(losses.bytes_needed) +
          " bytes a core would have been enough"});
  EXPECT_EQ(log_of_rows(losses.bytes_needed).records().size(), 1001);
  EXPECT_EQ(log_of_rows(losses.bytes_needed - 4).losses().dropped_records, 1);
}

TEST(Printing, ATensorThatCouldNeverFitIsCountedAndLeavesRoomForTheRest) {
  PrintBuffers buffers(1);
  const float one = 1;
  LIMN_PRINT_STRIDED(buffers.core(0), "", &one, (1LL << 40, 1LL << 40), (0, 0));
  LIMN_PRINT_TENSOR(buffers.core(0), "", &one, -1, 3);
  LIMN_PRINT_TENSOR(buffers.core(0), "", &one, 1 << 30, 0);
  const PrintLog log = buffers.decode();
  EXPECT_EQ(log.records().size(), 2);
  EXPECT_GT(log.losses().bytes_needed, uint64_t{1} << 33);
  EXPECT_TRUE(text_of(buffers).contains("f32[-1, 3] has a negative length\n"));
}

TEST(Printing, EachAssertIsRecordedInAFullBufferAndRepeatsAreCounted) {
  for (const size_t bytes : {0, 1000}) {
    PrintBuffers buffers(2, bytes);
    limn_print_buffer* out = buffers.core(1);
    print_rows(out, 100);
    for (int i = 0; i < 500; ++i) {
      LIMN_DEVICE_ASSERT(out, i < 0, "often");
    }
    LIMN_DEVICE_ASSERT(out, bytes == 1, "once");
    const uint32_t line = __LINE__ - 1;
    const PrintLog log = buffers.decode();
    const PrintRecord& last = log.records().back();
    EXPECT_EQ(std::tuple(last.core(), last.line(), last.prefix(), last.condition()),
              std::tuple(1, line, "once", "bytes == 1"));
    EXPECT_EQ(std::ranges::count(log.records(), Kind::failed_assert, &PrintRecord::kind) +
                  log.losses().dropped_asserts,
              501);
    EXPECT_EQ(log.losses().damaged_places, 0);
  }
}

using Senders = std::vector<std::pair<uint32_t, uint32_t>>;

Senders senders_of(const PrintLog& log, Kind kind) {
  Senders senders;
  for (const PrintRecord& record : log.records()) {
    if (record.kind() == kind) {
      senders.emplace_back(record.core(), record.lane());
    }
  }
  return senders;
}

void run_grid(PrintBuffers& buffers, unsigned lanes, const std::function<void()>& kernel) {
  for (this_core = buffers.cores(); this_core-- > 0;) {
    for (this_lane = 0; this_lane < lanes; ++this_lane) {
      kernel();
    }
  }
  this_core = 0;
  this_lane = 0;
}

TEST(Printing, OnlySelectedCoresAndLanesPrintButAllReportFailedAsserts) {
  PrintBuffers buffers(1000, 256, 3);
  buffers.select_cores(" 7, 500-501");
  buffers.select_lanes("2");
  for (int launch = 0; launch < 2; ++launch) {
    buffers.clear();
    run_grid(buffers, 4, [&] {
      LIMN_PRINT(buffers.pool(), " x: ", 1);
      LIMN_DEVICE_ASSERT(buffers.pool(), (this_core * 4) + this_lane != 13, "no buffer is left");
    });
    const PrintLog log = buffers.decode();
    EXPECT_EQ(senders_of(log, Kind::value), (Senders{{7, 2}, {500, 2}, {501, 2}}));
    EXPECT_EQ(senders_of(log, Kind::failed_assert), (Senders{{3, 1}}));
    EXPECT_EQ(log.records()[0].prefix(), "no buffer is left");
    EXPECT_TRUE(log.warnings().empty());
  }
}

TEST(Printing, CoresThatFindNoBufferAreCounted) {
  PrintBuffers buffers(1000, 256, 100);
  run_grid(buffers, 2, [&] { LIMN_PRINT(buffers.pool(), " x: ", this_core); });
  const PrintLog log = buffers.decode();
  EXPECT_EQ(log.records().size(), 200);
  EXPECT_EQ(log.losses().dropped_records, 1800);
  EXPECT_EQ(log.losses().buffers_needed, 900);
  EXPECT_TRUE(std::ranges::all_of(
      log.records(), [](const PrintRecord& each) { return each[0].bits == each.core(); }));
}

TEST(Printing, CoresThatAreAPoolsSizeApartAllGetBuffers) {
  PrintBuffers buffers(100'000, 256, 500);
  run_grid(buffers, 1, [&] { LIMN_PRINT(this_core % 500 == 0 ? buffers.pool() : nullptr, "", 1); });
  EXPECT_EQ(buffers.decode().records().size(), 200);
}

TEST(Printing, CheckFiniteRecordsOnlyBadValuesWithTheirIndex) {
  PrintBuffers buffers(1);
  const std::array<double, 3> wide = {1e308, -HUGE_VAL, 0};
  const std::array<limn_half, 3> halves = {{{0x7bff}, {0x7f80 >> 1}, {0x7c01}}};
  const std::array<limn_bfloat16, 2> brains = {{{0x7f80}, {0x7c00}}};
  LIMN_CHECK_FINITE(buffers.core(0), "", wide.data(), 3);
  LIMN_CHECK_FINITE(buffers.core(0), "", halves.data(), 3);
  LIMN_CHECK_FINITE(buffers.core(0), "", brains.data(), 2);
  std::string found;
  const PrintLog log = buffers.decode();
  for (const PrintRecord& record : log.records()) {
    found += record[0].to_string() + "@" + std::to_string(*record.index()) + " ";
  }
  EXPECT_EQ(found, "-inf@1 nan@2 inf@0 ");
}

TEST(Printing, DamageToAnyWordCostsOneRecordAndNeverGivesAWrongOne) {
  constexpr unsigned rows = 12;
  PrintBuffers buffers(1);
  print_rows(buffers.core(0), rows);
  const PrintLog whole = buffers.decode();
  limn_word* words = reinterpret_cast<limn_word*>(buffers.core(0)) + LIMN_DETAIL_OVERHEAD;
  for (limn_word& word : std::span(words, buffers.core(0)->used)) {
    const limn_word was = word;
    for (const limn_word junk : {0U, was ^ 1, was ^ 0x10, was ^ 0x80000000, ~0U}) {
      word = junk;
      const PrintLog log = buffers.decode();
      EXPECT_EQ(log.losses().damaged_places, junk == was ? 0 : 1);
      EXPECT_GE(log.records().size(), rows - 1);
      for (const PrintRecord& record : log.records()) {
        EXPECT_EQ(bits_in(record), bits_in(whole.records().at(record[0].bits)));
      }
    }
    word = was;
  }
}

TEST(Printing, DamageThatWouldCancelInAPlainSumIsSeenToo) {
  const std::vector<std::function<void(limn_word*)>> faults = {
      [](limn_word* words) { std::fill_n(words, 4, 0); },
      [](limn_word* words) { std::fill_n(words + 512, 512, 0); },
      [](limn_word* words) { std::swap(words[1], words[600]); },
      [](limn_word* words) { std::swap_ranges(words, words + 8, words + 512); },
      [](limn_word* words) {
        words[3] ^= 1U << 31;
        words[11] ^= 1U << 31;
      },
  };
  std::vector<float> values(512, 2);
  values.resize(1024, 1);
  for (const auto& fault : faults) {
    PrintBuffers buffers(1);
    limn_print_buffer* out = buffers.core(0);
    LIMN_PRINT_TENSOR(out, "", values.data(), values.size());
    ASSERT_EQ(buffers.decode().records().size(), 1);
    fault(reinterpret_cast<limn_word*>(out) + LIMN_DETAIL_OVERHEAD + out->used - values.size());
    EXPECT_EQ(buffers.decode().losses().damaged_places, 1);
  }
}

TEST(Printing, ABadValueIsRecordedEvenIfPrintsHaveTakenAllBuffers) {
  PrintBuffers buffers(1000, 256, 10);
  run_grid(buffers, 1, [&] {
    const float value = this_core <= 500 ? HUGE_VALF : 0;
    LIMN_PRINT(buffers.pool(), " noise: ", 1);
    LIMN_CHECK_FINITE(buffers.pool(), " value: ", &value, 1);
  });
  const PrintLog log = buffers.decode();
  const Senders found = senders_of(log, Kind::non_finite);
  EXPECT_EQ(found.at(found.size() - 1).first, 500);
  EXPECT_EQ(found.size() + log.losses().dropped_non_finite, 501);
}

TEST(Printing, ARecordThatWasCutOffIsReportedAndThoseAfterItAreDecoded) {
  PrintBuffers buffers(1);
  limn_print_buffer* out = buffers.core(0);
  LIMN_PRINT(out, " a: ", 1);
  limn_detail_room(out, 10);
  LIMN_PRINT(out, " b: ", 2);
  const PrintLog log = buffers.decode();
  EXPECT_EQ(log.records().size(), 2);
  EXPECT_TRUE(log.warnings().at(0).starts_with("core 0: 40 bytes at ") &&
              log.warnings()[0].contains("never finished"));
}

TEST(Printing, AKernelThatWritesOverAHeaderIsFoundOut) {
  PrintBuffers buffers(2);
  print_rows(buffers.core(1), 5);
  std::memset(buffers.core(1), 0, sizeof(limn_print_buffer));
  const PrintLog log = buffers.decode();
  EXPECT_EQ(count_sound_rows(log), 5);
  EXPECT_TRUE(log.warnings().at(0).contains("wrote over"));
  buffers.clear();
  EXPECT_EQ(text_of(buffers), "");
}

TEST(Printing, WaitingEndsAtTheTimeLimitAndShowsWhatThereIs) {
  PrintBuffers buffers(1);
  LIMN_PRINT(buffers.core(0), " so far: ", -1);
  std::ostringstream out;
  const KernelState state =
      buffers.wait([] { return KernelState(); }, {std::chrono::milliseconds(20), &out});
  EXPECT_EQ(state.status, KernelState::Status::timed_out);
  EXPECT_TRUE(out.str().ends_with(
      ": so far: -1\nwarning: the kernel did not finish: it passed its time limit of 20 ms\n"));
  EXPECT_EQ(WaitOptions().time_limit, std::chrono::seconds(30));
}

TEST(Printing, RunGivesEachCoreItsBufferAndReportsAnException) {
  PrintBuffers buffers(3);
  const auto kernel = [](limn_print_buffer* out, size_t core) {
    LIMN_PRINT(out, "", core);
    LIMN_PRINT(out, "", std::string("ab").at(core));
  };
  const KernelState state = buffers.run(kernel, {.output = nullptr});
  EXPECT_TRUE(state.status == KernelState::Status::failed &&
              state.reason.starts_with("core 2 threw"));
  EXPECT_EQ(senders_of(buffers.decode(), Kind::value),
            (Senders{{0, 0}, {0, 0}, {1, 0}, {1, 0}, {2, 0}}));
}

TEST(Printing, WrongArgumentsAreRefused) {
  PrintBuffers buffers(100, 16, 4);
  const std::vector<std::function<void()>> mistakes = {
      [] { PrintBuffers(0); },
      [] { PrintBuffers(1, SIZE_MAX); },
      [] { PrintBuffers(1'000'000); },
      [] { PrintBuffers(2).core(2); },
      [&] { buffers.core(0); },
      [&] { buffers.select_cores("100"); },
      [&] { buffers.select_lanes("3-1"); },
      [&] { buffers.select_lanes("1,3,5,7,9,11,13,15,17,19,21,23,25,27,29,31,33"); },
  };
  for (const std::function<void()>& mistake : mistakes) {
    EXPECT_THROW(mistake(), std::invalid_argument);
  }
  EXPECT_THROW(buffers.save("/nonexistent/run.limnprint"), std::runtime_error);
  EXPECT_EQ(PrintLog::load("/nonexistent").error().message, "/nonexistent: no such file");
}

}  // namespace
}  // namespace limn
