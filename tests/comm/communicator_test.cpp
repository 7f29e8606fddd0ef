#include "kiln/comm/communicator.hpp"

#include "tests/support/errors.hpp"

namespace kiln {

TEST(ParallelCommunicator, SumsAndScans) {
  const Communicator world;
  const Size n = world.size(), rank = world.rank();
  EXPECT_EQ(world.sum(rank), n * (n - 1) / 2);
  EXPECT_EQ(world.sum_before(2), 2 * rank);
  EXPECT_EQ(world.max(0.5 * rank), 0.5 * (n - 1));
}

TEST(ParallelCommunicator, ExchangesListsOfAnyLength) {
  const Communicator world;
  std::vector<std::vector<int>> outgoing(world.size());
  std::vector<int> expected;
  for (int r = 0; r < world.size(); ++r) {
    outgoing[r].assign(r, world.rank());
    expected.insert(expected.end(), r, r);
  }
  const auto incoming = world.all_to_all(outgoing);
  for (int r = 0; r < world.size(); ++r) EXPECT_EQ(incoming[r], std::vector<int>(world.rank(), r));
  EXPECT_EQ(world.all_gather(std::vector<int>(world.rank(), world.rank())), expected);
}

TEST(ParallelCommunicator, AnErrorOnOneRankReachesAll) {
  const Communicator world;
  const auto fail_on_last = [&] {
    if (world.rank() == world.size() - 1) throw InputError("element {} is inverted", 7);
  };
  EXPECT_TRUE(testing::fails_with([&] { world.agree(fail_on_last); }, {"element 7 is inverted"}));
}

}  // namespace kiln
