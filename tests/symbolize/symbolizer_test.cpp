#include "limn/symbolizer.hpp"

#include <gtest/gtest.h>
#include <link.h>

#include <algorithm>
#include <thread>

namespace limn {
namespace {

constexpr const char* this_program = "/proc/self/exe";

struct Mark {
  uint64_t address = 0;
  uint32_t inner_line = 0;
  uint32_t outer_line = 0;
};

uint64_t load_bias() {
  uint64_t bias = 0;
  const auto take_first = [](dl_phdr_info* module, size_t /*size*/, void* result) {
    *static_cast<uint64_t*>(result) = module->dlpi_addr;
    return 1;
  };
  dl_iterate_phdr(take_first, &bias);
  return bias;
}

// An address within the call instruction that came here.
[[gnu::noinline]] void note_call(Mark& mark, uint32_t line) {
  mark.address = reinterpret_cast<uintptr_t>(__builtin_return_address(0)) - 1 - load_bias();
  mark.inner_line = line;
}

[[gnu::always_inline]] inline void inner(Mark& mark, uint32_t caller_line) {
  note_call(mark, __LINE__);
  mark.outer_line = caller_line;  // Coming last, this also rules out a tail call.
}

}  // namespace

// Being static, it has a linkage name that is easy to spell out, and that GCC leaves out of DWARF.
// NOLINTNEXTLINE(misc-use-anonymous-namespace)
[[gnu::noinline]] static Mark make_mark(int /*overload*/) {
  Mark mark;
  inner(mark, __LINE__);
  return mark;
}

namespace {

TEST(Symbolizer, ResolvesItsOwnInlinedCall) {
  const Mark mark = make_mark(0);
  const Result<Symbolizer> symbolizer = Symbolizer::open(this_program);
  ASSERT_TRUE(symbolizer) << symbolizer.error().message;
  const std::vector<Frame> frames = symbolizer->resolve(mark.address);
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_NE(frames[0].function.find("inner"), std::string::npos);
  EXPECT_EQ(frames[0].file, __FILE__);
  EXPECT_EQ(frames[0].line, mark.inner_line);
  EXPECT_TRUE(frames[0].inlined);
  EXPECT_EQ(frames[1].function, "limn::make_mark(int)");
  EXPECT_EQ(frames[1].linkage_name, "_ZN4limnL9make_markEi");
  EXPECT_EQ(frames[1].line, mark.outer_line);
  EXPECT_FALSE(frames[1].inlined);
  EXPECT_EQ(symbolizer->explain(mark.address), "");
}

TEST(Symbolizer, GivesFramesThatOutliveIt) {
  SymbolizerOptions options;
  options.demangle = false;
  const std::vector<Frame> frames =
      Symbolizer::open(this_program, options)->resolve(make_mark(0).address);
  ASSERT_FALSE(frames.empty());
  EXPECT_EQ(frames.back().function, "_ZN4limnL9make_markEi");
}

TEST(Symbolizer, FindsAFunctionByItsSourceName) {
  const Symbolizer symbolizer = Symbolizer::open(this_program).value();
  const auto places = symbolizer.find("limn::make_mark+1");
  ASSERT_TRUE(places) << places.error().message;
  EXPECT_EQ(symbolizer.resolve(places->front()).back().function, "limn::make_mark(int)");
  EXPECT_NE(symbolizer.find("no_such_name").error().message.find("'no_such_name'"),
            std::string::npos);
}

TEST(Symbolizer, ReturnsAnErrorThatNamesTheFileAndTheCause) {
  EXPECT_EQ(Symbolizer::open("/no/such").error().message, "/no/such: no such file");
  EXPECT_EQ(Symbolizer::open(__FILE__).error().message, __FILE__ ": not an ELF, Mach-O or PE file");
}

TEST(Symbolizer, GivesAnErrorACodeAndAPlace) {
  const Error missing = Symbolizer::open("/no/such").error();
  EXPECT_EQ(missing.code.name, "no_such_file");
  EXPECT_EQ(missing.place.file, "/no/such");
  EXPECT_EQ(missing.cause(), "no such file");
  EXPECT_EQ(Symbolizer::open("/").error().code.name, "is_directory");
  EXPECT_EQ(Symbolizer::open(__FILE__).error().code.name, "bad_input");
  EXPECT_EQ(Symbolizer::open(this_program)->find("no_such_name").error().place.file, this_program);
}

TEST(Symbolizer, ExplainsAnAddressThatStillHasItsLoadAddress) {
  const Symbolizer symbolizer = Symbolizer::open(this_program).value();
  EXPECT_TRUE(symbolizer.resolve(0x7f0000001000).empty());
  EXPECT_NE(symbolizer.explain(0x7f0000001000).find("load address"), std::string::npos);
}

TEST(Frame, ReadsAsOneLine) {
  EXPECT_EQ((Frame{"add", "add", "math.h", 25, 3, 0, true}.to_string()),
            "add at math.h:25:3 (inlined)");
  EXPECT_EQ(Frame().to_string(), "??");
}

// Python's debug file is compressed, so threads also meet in the middle of decompressing it.
TEST(Symbolizer, GivesManyThreadsTheAnswersThatOneGets) {
  constexpr const char* python = "/usr/bin/python3";
  const auto ask = [](const Symbolizer& symbolizer, uint64_t start, size_t first) {
    std::vector<std::string> answers(2000);
    for (size_t step = 0; step < answers.size(); ++step) {
      const size_t index = (first + step) % answers.size();
      for (const Frame& frame : symbolizer.resolve(start + (index * 331))) {
        answers[index] += frame.to_string() + "\n";
      }
    }
    return answers;
  };
  SymbolizerOptions no_threads;
  no_threads.use_threads = false;
  const Symbolizer alone = Symbolizer::open(python, no_threads).value();
  const uint64_t start = alone.find(".text")->front().offset;
  const std::vector<std::string> expected = ask(alone, start, 0);
  ASSERT_GT(
      std::ranges::count_if(expected, [](const auto& text) { return text.contains("(inlined)"); }),
      100);

  const Symbolizer shared = Symbolizer::open(python).value();
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (const size_t first : {0, 0, 700, 1400}) {
    threads.emplace_back([&, first] { EXPECT_EQ(ask(shared, start, first), expected); });
  }
}

}  // namespace
}  // namespace limn
