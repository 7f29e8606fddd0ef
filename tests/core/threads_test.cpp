#include "tests/support/threads.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <latch>
#include <set>

#include "kiln/core/background.hpp"
#include "kiln/core/error.hpp"
#include "tests/support/errors.hpp"

namespace kiln::internal {
namespace {

TEST(Threads, ALoopVisitsEachIndexOnce) {
  for (const int count : {1, 5}) {
    const testing::ScopedThreads threads(count);
    std::vector<int> visits;
    resize_in_parallel(visits, 2'500'001);
    parallel_for("count", std::ssize(visits), [&](Size i) { ++visits[i]; });
    EXPECT_EQ(std::ranges::count(visits, 1), 2'500'001);
  }
}

TEST(Threads, ResultsOfPiecesComeInOrder) {
  const testing::ScopedThreads threads(5);
  const auto ends = [](Size begin, Size end) { return std::pair(begin, end); };
  using Pieces = std::vector<std::pair<Size, Size>>;
  EXPECT_EQ(results_of_ranges("ends", 10, ends, 4), (Pieces{{0, 4}, {4, 8}, {8, 10}}));
  EXPECT_EQ(results_of_ranges("ends", 0, ends), Pieces{});
}

TEST(Threads, ALoopUsesAllThatItMayAndNoMore) {
  const testing::ScopedThreads threads(3);
  std::latch all_there(3);
  std::vector<std::thread::id> ids(200);
  for_tasks("meet", 200, [&](Size i) {
    if (i < 3) all_there.arrive_and_wait();
    ids[i] = std::this_thread::get_id();
  });
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 3);
}

TEST(Threads, TheFirstTasksErrorIsPassedOn) {
  const testing::ScopedThreads threads(4);
  const auto fail_from_seven = [](Size i) {
    if (i >= 7) throw InputError("task {}.", i);
  };
  EXPECT_TRUE(testing::fails_with([&] { for_tasks("fail", 100, fail_from_seven); }, {"task 7."}));
}

TEST(Threads, BackgroundWorkRunsOnASpareCoreOrWhenItIsNeeded) {
  const auto id = [] { return std::this_thread::get_id(); };
  {
    const testing::ScopedThreads threads(1);
    EXPECT_EQ(Background().start(id).get(), id());
  }
  const testing::ScopedThreads threads(2);
  Background background;
  std::latch begun(1);
  const auto result = background.start([&] {
    begun.count_down();
    return id();
  });
  begun.wait();
  EXPECT_NE(result.get(), id());
}

}  // namespace
}  // namespace kiln::internal
