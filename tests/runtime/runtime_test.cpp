#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln {
namespace {

using testing::fails_with;

TEST(ParallelRuntime, WithoutAGpuSaysWhyAndRefusesToPretend) {
  const Device& best = testing::shared_runtime(Backend::automatic).device();
  if (best.is_gpu()) GTEST_SKIP() << "there is a GPU";
  // The reason names what is missing: the driver, a GPU, or the CUDA Toolkit.
  const std::string& reason = best.reason();
  EXPECT_TRUE(reason.find("NVIDIA") != std::string::npos || reason.find("CUDA") != std::string::npos) << reason;
  EXPECT_TRUE(fails_with([] { Runtime({.backend = Backend::cuda}); }, {"Cannot use the CUDA backend", reason}));
}

TEST(ParallelRuntime, WorksOnTheCallersCommunicatorAndLogsFromItsFirstRank) {
  const Communicator world, half = world.split(world.rank() % 2);
  int lines = 0;
  const Runtime runtime(
      {.backend = Backend::cpu, .communicator = half.handle(), .log = Log([&](const auto&...) { ++lines; })});
  runtime.log().notice("hello");
  EXPECT_EQ(runtime.communicator().size(), half.size());
  EXPECT_EQ(lines, half.rank() == 0 ? 1 : 0);
}

TEST(ParallelRuntime, OnCudaReportsSharingAndTakesTheCallersStream) {
  const Runtime& first = testing::shared_runtime(Backend::automatic);
  if (!first.device().is_gpu()) GTEST_SKIP() << first.device().reason();
  std::string notices;
  const Runtime second(
      {.stream = first.device().stream(), .log = Log([&](auto, const auto& line) { notices += line; })});
  EXPECT_EQ(second.device().stream(), first.device().stream());
  EXPECT_EQ(second.device().ranks_per_gpu(), first.device().ranks_per_gpu());
  EXPECT_EQ(notices.find("ranks share one GPU") != std::string::npos,
            second.communicator().rank() == 0 && second.device().ranks_per_gpu() > 1);
}

TEST(Runtime, KeepsOneAttachmentOfEachType) {
  struct Scratch {
    explicit Scratch(const Runtime& runtime) : value(runtime.communicator().size()) {}
    int value;
  };
  const Runtime one({.backend = Backend::cpu}), another({.backend = Backend::cpu});
  Runtime(one).attached<Scratch>().value += 10;
  EXPECT_EQ(one.attached<Scratch>().value, another.attached<Scratch>().value + 10);
}

}  // namespace
}  // namespace kiln
