// The threads that run a layout's regions.

#include "sim/grid/crew.h"

#include <gtest/gtest.h>

#include <array>
#include <stdexcept>

namespace limn::sim {
namespace {

TEST(Crew, EachJobOfARoundIsDoneOnceAndSeesTheRoundsBefore) {
  constexpr size_t rounds = 2000;
  Crew crew(4);
  std::array<size_t, 4> counts{};
  for (size_t round = 0; round < rounds; ++round) {
    const std::array<size_t, 3> jobs = {0, 1 + (round % 2), 3};
    crew.run(jobs, [&](size_t job) { ++counts[job]; });
  }
  EXPECT_EQ(counts, (std::array{rounds, rounds / 2, rounds / 2, rounds}));
}

TEST(Crew, AFailureReachesTheCallerOnceTheOtherJobsAreDone) {
  Crew crew(2);
  const std::array<size_t, 2> jobs = {0, 1};
  bool is_done = false;
  const auto work = [&](size_t job) {
    if (job == 1) {
      throw std::runtime_error("failed");
    }
    is_done = true;
  };
  EXPECT_THROW(crew.run(jobs, work), std::runtime_error);
  EXPECT_TRUE(is_done);
}

}  // namespace
}  // namespace limn::sim
