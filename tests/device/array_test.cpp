#include "kiln/device/array.hpp"

#include <random>
#include <utility>

#include "kiln/device/test_driver.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln {
namespace {

using testing::fails_with;
using Values = std::vector<int>;

class Arrays : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "TestDevice") device = Device(std::make_shared<internal::TestDriver>());
    if (GetParam() != "Cuda") return;
    device = testing::shared_runtime(Backend::automatic).device();
    if (!device.is_gpu()) GTEST_SKIP() << device.reason();
  }

  Values get(std::span<const int> place, Side side) const {
    if (side == Side::host) return {place.begin(), place.end()};
    Values values(place.size());
    device.copy(values.data(), place.data(), place.size_bytes());
    device.synchronize();
    return values;
  }
  void put(std::span<int> place, Side side, const Values& values) const {
    if (side == Side::host) {
      std::ranges::copy(values, place.begin());
    } else {
      device.copy(place.data(), values.data(), place.size_bytes());
      device.synchronize();
    }
  }

  Device device;
};
INSTANTIATE_TEST_SUITE_P(, Arrays, ::testing::Values("Cpu", "TestDevice", "Cuda"),
                         [](const auto& info) { return info.param; });

TEST_P(Arrays, AreNeverStaleAndMoveOnlyWhenTheyMust) {
  std::mt19937 random(7);
  Values expected{1, 2, 3};
  Array<int> array(device, expected, "numbers");
  std::optional<Side> only_side = Side::device;
  Size moves = 1;
  for (int step = 0; step < 2000; ++step) {
    const Side side = random() % 2 == 0 ? Side::host : Side::device;
    const Size version = array.version();
    enum Access { read, modify, write, zero };
    const auto access = static_cast<Access>(random() % 4);
    if (access <= modify && only_side && *only_side != side) {
      ++moves;
      only_side.reset();
    }
    if (access == read) {
      ASSERT_EQ(get(array.read(side), side), expected);
    } else if (access == zero) {
      array.zero();
      expected = {0, 0, 0};
    } else {
      const std::span place = access == modify ? array.modify(side) : array.write(side);
      if (access == modify) {
        ASSERT_EQ(get(place, side), expected);
      }
      expected[step % 3] = step;
      put(place, side, expected);
    }
    if (access != read) only_side = access == zero ? Side::device : side;
    ASSERT_EQ(array.version() > version, access != read);
    ASSERT_EQ(array.transfers().to_device + array.transfers().to_host, GetParam() == "Cpu" ? 0 : moves);
  }
  device.synchronize();
}

TEST_P(Arrays, GiveBackBorrowedMemoryUpToDate) {
  for (const auto& [lent, used] : {std::pair{Side::host, Side::device}, {Side::device, Side::host}}) {
    const std::shared_ptr<void> memory = device.allocate(2 * sizeof(int), "the caller's", lent);
    const std::span callers(static_cast<int*>(memory.get()), 2);
    put(callers, lent, {4, 5});
    Array<int> array(device, 2, "guest");
    array.borrow(callers, lent);
    EXPECT_EQ(get(array.read(used), used), (Values{4, 5}));
    put(array.modify(used), used, {6, 7});
    EXPECT_TRUE(fails_with([&] { array.borrow(callers, used); }, {"'guest'", "give_back"}));
    EXPECT_TRUE(fails_with([&] { array.give_back(used); }, {"'guest' has borrowed no memory"}));
    EXPECT_EQ(array.give_back(lent).data(), callers.data());
    EXPECT_EQ(get(callers, lent), (Values{6, 7}));
    EXPECT_TRUE(fails_with([&] { array.read(used); }, {"read before they are set"}));
  }
}

TEST_P(Arrays, ReleaseAdoptedMemoryWithTheirLastHandle) {
  std::shared_ptr<int[]> values(new int[2]{8, 9});
  const std::weak_ptr<int[]> watch = values;
  Array<int> array(device, 2, "adopted"), second = array.share();
  array.adopt(std::move(values));
  array = {};
  EXPECT_EQ(get(second.read(Side::device), Side::device), (Values{8, 9}));
  second = {};
  EXPECT_TRUE(watch.expired());
}

TEST_P(Arrays, RefuseMisuseButMayBeEmpty) {
  Array<int> array(device, 2, "heat");
  EXPECT_TRUE(fails_with([&] { array.read(); }, {"'heat' are read before they are set"}));
  EXPECT_TRUE(fails_with([&] { array.modify(Side::device); }, {"'heat' are read before they are set"}));
  EXPECT_TRUE(fails_with([&] { array.assign(Values{1, 2, 3}); }, {"'heat' holds 8 bytes", "12"}));
  EXPECT_TRUE(fails_with([&] { Array<int>(device, -1, "heat"); }, {"negative"}));
  EXPECT_TRUE(Array<int>(device, 0, "none").read(Side::device).empty());
  EXPECT_TRUE(Array<int>().read().empty());
}

}  // namespace
}  // namespace kiln
