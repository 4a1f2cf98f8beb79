// The order in which a tile's tasks and handlers run.

#include "sim/grid/tasks.h"

#include <gtest/gtest.h>

#include <array>

#include "limn/device/tile.h"

namespace limn::sim {
namespace {

class TileTasks : public testing::Test {
 protected:
  static constexpr Address first = 0x100;
  static constexpr Address second = 0x200;
  static constexpr Address handler = 0x300;
  static constexpr uint32_t from_west = 1U << LIMN_WEST;

  std::array<debuginfo::DeclaredTask, 3> declared = {{
      {.entry = first, .is_task = true},
      {.entry = second, .status = debuginfo::TaskStatus::active, .is_task = true},
      {.entry = handler, .directions = from_west},
  }};
  Tasks tasks{declared};

  static constexpr uint64_t now = 100;
  static constexpr Arrivals no_words = {never, never, never, never};

  static Arrivals word_from(uint32_t direction, uint64_t time = now) {
    Arrivals arrivals = no_words;
    arrivals[direction] = time;
    return arrivals;
  }

  std::optional<Address> start_next(const Arrivals& arrivals = no_words) {
    const std::optional<Tasks::Choice> choice = tasks.choose(now, arrivals);
    return choice ? std::optional(tasks.start(*choice)) : std::nullopt;
  }
};

TEST_F(TileTasks, ActiveTasksRunOnceEachInTheOrderOfTheSource) {
  tasks.change(first, Tasks::Change::activate);
  tasks.change(first, Tasks::Change::activate);
  EXPECT_EQ(start_next(), first);
  EXPECT_EQ(start_next(), second);
  EXPECT_EQ(start_next(), std::nullopt);
}

TEST_F(TileTasks, ABlockedTaskStaysActiveAndRunsWhenItIsUnblocked) {
  tasks.change(second, Tasks::Change::block);
  EXPECT_EQ(start_next(), std::nullopt);
  EXPECT_EQ(tasks.held_back(no_words), std::vector{second});
  tasks.change(second, Tasks::Change::unblock);
  EXPECT_EQ(start_next(), second);
}

TEST_F(TileTasks, AHandlerRunsFirstButOnlyForItsOwnDirection) {
  EXPECT_EQ(start_next(word_from(LIMN_WEST)), handler);
  tasks.note_word_received();
  EXPECT_EQ(start_next(word_from(LIMN_EAST)), second);
}

TEST_F(TileTasks, AWordThatHasYetToArriveComesAfterATaskAndIsThenWaitedFor) {
  const Arrivals later = word_from(LIMN_WEST, now + 1);
  EXPECT_EQ(start_next(later), second);
  EXPECT_EQ(tasks.choose(now, later).value_or(Tasks::Choice()).start, now + 1);
}

TEST_F(TileTasks, AHandlerThatLeavesItsWordRunsAgainOnlyAfterSomethingElseHas) {
  EXPECT_EQ(start_next(word_from(LIMN_WEST)), handler);
  EXPECT_EQ(start_next(word_from(LIMN_WEST)), second);
  EXPECT_EQ(start_next(word_from(LIMN_WEST)), handler);
  EXPECT_EQ(start_next(word_from(LIMN_WEST)), std::nullopt);
}

TEST_F(TileTasks, ABlockedHandlerHandlesNoDirection) {
  EXPECT_EQ(tasks.handled_directions(), from_west);
  tasks.change(handler, Tasks::Change::block);
  EXPECT_EQ(tasks.handled_directions(), 0U);
  EXPECT_EQ(tasks.held_back(word_from(LIMN_WEST)), std::vector{handler});
}

TEST_F(TileTasks, AnAddressThatWasNotDeclaredIsRefused) {
  EXPECT_FALSE(tasks.change(first + 2, Tasks::Change::activate));
}

}  // namespace
}  // namespace limn::sim
