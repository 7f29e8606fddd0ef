#include "kiln/device/array.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln {
namespace {

using testing::fails_with;

using Devices = testing::OnBackends;
KILN_TEST_ON_BACKENDS(Devices);

TEST_P(Devices, CountTheirMemory) {
  const Device device(runtime().communicator(), GetParam());
  Array<double> small(device, 10, "small");
  EXPECT_EQ(device.bytes_in_use(), 0);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(small.write(Side::device).data()) % 64, 0);
  Array<double>(device, 1000, "brief").zero();
  EXPECT_EQ(device.bytes_in_use(), 80);
  EXPECT_EQ(device.peak_bytes(), 8080);
}

TEST_P(Devices, SayWhatDidNotFitInMemory) {
  Array<double> huge(runtime().device(), Size{1} << 45, "the tangent");
  EXPECT_TRUE(fails_with<Error>([&] { huge.zero(); }, {"Out of", "'the tangent' needs 256", "TiB", "lower degree"}));
}

TEST_P(Devices, CopyThroughPinnedBuffersBeforeAnEvent) {
  const Device& device = runtime().device();
  const PinnedBuffer<int> staged(device, 3, "staged");
  const Array<int> values(device, std::vector{4, 5, 6}, "values");
  const Event arrived = device.event();
  device.copy(staged.data(), values.read(Side::device).data(), staged.span().size_bytes());
  arrived.record();
  arrived.wait();
  EXPECT_EQ(std::vector(staged.data(), staged.data() + 3), (std::vector{4, 5, 6}));
}

TEST(DeviceOnCuda, HasTheLimitsOfItsArchitectureAndRefusesToWaitInARecording) {
  const Device& gpu = testing::shared_runtime(Backend::automatic).device();
  if (!gpu.is_gpu()) GTEST_SKIP() << gpu.reason();
  const GpuLimits table = GpuLimits::of(gpu.architecture());
  for (const auto limit : {&GpuLimits::shared_bytes_per_block, &GpuLimits::shared_bytes_per_multiprocessor,
                           &GpuLimits::threads_per_multiprocessor, &GpuLimits::blocks_per_multiprocessor,
                           &GpuLimits::threads_per_block, &GpuLimits::registers_per_multiprocessor}) {
    EXPECT_EQ(gpu.limits().*limit, table.*limit);
  }
  EXPECT_TRUE(fails_with<Error>([&] { gpu.record([&] { gpu.synchronize(); }); }, {"may not wait"}));
  EXPECT_NO_THROW(gpu.synchronize());
}

}  // namespace
}  // namespace kiln
