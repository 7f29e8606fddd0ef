// Each test makes a mistake that the plain CPU would hide, and expects the test device to show it.
#include "kiln/device/test_driver.hpp"

#include <cmath>

#include "kiln/device/array.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln {
namespace {

class TestDevice : public ::testing::Test {
 protected:
  void add(double term, std::span<double> to) const {
    internal::run_on_cpu(device, [=] { to[0] += term; });
  }

  const Device device{std::make_shared<internal::TestDriver>()};
  Array<double> x{device, std::vector{1.0, 2.0}, "x"};
};

TEST_F(TestDevice, PoisonsNewCopies) {
  Array<double> fresh(device, 1, "fresh");
  add(1, fresh.write(Side::device));
  EXPECT_TRUE(std::isnan(fresh.read()[0]));
}

TEST_F(TestDevice, PoisonsAStaleHostCopy) {
  const std::span<const double> kept = x.read();
  add(1, x.modify(Side::device));
  EXPECT_TRUE(std::isnan(kept[1]));
  EXPECT_EQ(x.read()[1], 2);
}

TEST_F(TestDevice, ShowsAWriteThatShouldBeAModify) {
  x.modify()[0] = 5;
  add(1, x.write(Side::device));
  EXPECT_TRUE(std::isnan(x.read()[0]));
}

TEST_F(TestDevice, WorksOnlyWhenTheHostWaitsAndOnlyUpToAnEvent) {
  const PinnedBuffer<double> staged(device, 2, "staged");
  const Event first_copied = device.event();
  const Size waits = testing::host_waits(device);
  device.copy(staged.data(), x.read(Side::device).data(), sizeof(double));
  first_copied.record();
  device.copy(staged.data() + 1, x.read(Side::device).data() + 1, sizeof(double));
  EXPECT_TRUE(std::isnan(staged.data()[0]));
  first_copied.wait();
  EXPECT_EQ(staged.data()[0], 1);
  EXPECT_TRUE(std::isnan(staged.data()[1]));
  device.synchronize();
  EXPECT_EQ(staged.data()[1], 2);
  EXPECT_EQ(testing::host_waits(device), waits + 1);
}

TEST_F(TestDevice, ReplaysTheArgumentsThatWereRecorded) {
  double term = 10;
  const Recording recording = device.record([&] { add(term, x.modify(Side::device)); });
  term = 1000;
  recording.replay();
  recording.replay();
  EXPECT_EQ(x.read()[0], 21);
}

TEST_F(TestDevice, RefusesToWaitOrTransferInARecording) {
  EXPECT_TRUE(testing::fails_with<Error>([&] { device.record([&] { device.synchronize(); }); }, {"may not wait"}));
  EXPECT_TRUE(testing::fails_with<Error>([&] { device.record([&] { x.read(); }); }, {"nor move an array"}));
  EXPECT_EQ(x.read()[0], 1);
}

TEST_F(TestDevice, CrashesOnAPointerToTheWrongSide) {
  if (!internal::TestDriver::guards_memory()) GTEST_SKIP() << "this processor has no memory protection keys";
  const auto by_kernel = [&](Side side) {
    add(1, x.modify(side));
    device.synchronize();
  };
  const auto by_host = [&](Side side) { x.modify(side)[0] += 1; };
  by_kernel(Side::device);
  by_host(Side::host);
  EXPECT_EQ(x.read()[0], 3);
  EXPECT_DEATH(by_kernel(Side::host), "");
  EXPECT_DEATH(by_host(Side::device), "");
}

// Without this, the other suites could lose the test device and still pass.
TEST(Environment, ChoosesTheTestDeviceOrThePlainCpu) {
  const Device& cpu = testing::shared_runtime(Backend::cpu).device();
  const bool is_asked_for = std::string(std::getenv("KILN_TEST_DEVICE")) == "1";
  EXPECT_EQ(testing::has_own_memory(cpu), is_asked_for);
  EXPECT_EQ(cpu.description().find("test device") != std::string::npos, is_asked_for);
  EXPECT_FALSE(testing::has_own_memory(Device()));
}

}  // namespace
}  // namespace kiln
