#include <numeric>

#include "kiln/device/array.hpp"
#include "kiln/kernel/shared_layout.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln {
namespace {

using testing::fails_with;

// Defines the code here, and gives its text to the kernels.
#define SHARED_WITH_KERNELS(name, ...) \
  __VA_ARGS__;                         \
  const std::string name = #__VA_ARGS__ ";\n"

SHARED_WITH_KERNELS(shared_types,
    struct Scratch : kiln::SharedLayout {
      kiln::SharedSlice<char> marks;
      kiln::SharedSlice<double> values;
      constexpr Scratch(int n) : marks(add<char>(3)), values(add<double, 16>(n)) {}
    };
    struct Mixed {
      char tag;
      double values[2];
    });

const Source kernels{
    .name = "launch tests",
    .text = shared_types + R"(
  KILN_KERNEL void ramp(long n, double step, double* x) {
    for (long i : kiln::points(n)) x[i] += OFFSET + step * i;
  }
  namespace nested {
  template <class T, int power> KILN_KERNEL void raise(long n, T* x) {
    for (long i : kiln::points(n)) x[i] = power == 2 ? x[i] * x[i] : x[i] * x[i] * x[i];
  }
  }
  KILN_BOUNDED_KERNEL(128, 1) void reverse(int n, double* x) {
    double* values = kiln::shared(Scratch(n).values);
    x += n * kiln::block_index();
    for (int i : kiln::block_points(3)) kiln::shared(Scratch(n).marks)[i] = 1;
    for (int i : kiln::block_points(n)) values[i] = x[i];
    kiln::barrier();
    const bool aligned = reinterpret_cast<unsigned long>(values) % 16 == 0;
    for (int i : kiln::block_points(n)) x[i] = aligned * kiln::shared(Scratch(n).marks)[2] * values[n - 1 - i];
  }
  KILN_KERNEL void unpack(bool flag, Mixed mixed, short small, float real, double* x) {
    for (long i : kiln::points(1)) x[i] = flag + mixed.tag + mixed.values[1] + small + real;
  }
  KILN_KERNEL void idle() {}
)",
    .defines = {{"OFFSET", "10"}},
    .kernels = {"ramp", "nested::raise<float, 2>", "nested::raise<int, 3>", "reverse", "unpack", "idle"}};

class Launch : public testing::OnBackends {
 protected:
  static Kernel kernel(const std::string& name) { return runtime().jit().compile(kernels).kernel(name); }
  static Array<double> zeros(Size n) {
    Array<double> x(runtime().device(), n, "x");
    x.zero();
    return x;
  }
};
KILN_TEST_ON_BACKENDS(Launch);

TEST_P(Launch, VisitsEachPointOnce) {
  for (const Size n : {0, 1, 257, 100003}) {
    Array<double> x = zeros(n);
    kernel("ramp").launch_over(n, n, 0.5, x.modify(Side::device));
    kernel("ramp").launch({.blocks = 7, .threads = 32}, n, 1.5, x.modify(Side::device));
    const std::span values = x.read();
    for (Size i = 0; i < n; ++i) ASSERT_EQ(values[i], 20 + 2.0 * i);
  }
}

TEST_P(Launch, FindsTemplatesByName) {
  Array<float> reals(runtime().device(), std::vector{1.5F}, "reals");
  Array<int> whole(runtime().device(), std::vector{3}, "whole");
  kernel("nested::raise<float,2>").launch_over(1, Size{1}, reals.modify(Side::device));
  kernel("nested::raise<int, 3>").launch_over(1, Size{1}, whole.modify(Side::device));
  EXPECT_EQ(reals.read()[0], 2.25F);
  EXPECT_EQ(whole.read()[0], 27);
  EXPECT_TRUE(fails_with([] { kernel("rampe"); }, {"no kernel 'rampe'", "Did you mean 'ramp'", "reverse"}));
}

TEST_P(Launch, SharesMemoryWithinBlocksAlsoBeyond48KiB) {
  for (const int n : {5, 7000}) {
    Array<double> x(runtime().device(), Size{3} * n, "x");
    std::iota(x.write().begin(), x.write().end(), 0);
    kernel("reverse").launch({3, 128, Scratch(n).bytes()}, n, x.modify(Side::device));
    const std::span values = x.read();
    for (int i = 0; i < 3 * n; ++i) ASSERT_EQ(values[i], i / n * n + n - 1 - i % n);
  }
}

TEST_P(Launch, PassesArgumentsOfAnySize) {
  Array<double> x = zeros(1);
  kernel("idle").launch({});
  kernel("unpack").launch_over(1, true, Mixed{2, {0, 30}}, short{400}, 0.5F, x.modify(Side::device));
  EXPECT_EQ(x.read()[0], 433.5);
}

TEST_P(Launch, RefusesWrongArgumentsAndShapes) {
  const Kernel ramp = kernel("ramp");
  double* const none = nullptr;
  EXPECT_TRUE(fails_with([&] { ramp.launch_over(1, Size{0}, 1.0); }, {"ramp takes 3 arguments", "given 2"}));
  EXPECT_TRUE(fails_with([&] { ramp.launch_over(1, 0, 1.0, none); }, {"Argument 1", "has 4 bytes", "has 8"}));
  const Outcome<> refused = ramp.try_launch({.blocks = Size{1} << 31}, Size{0}, 1.0, none);
  EXPECT_FALSE(refused);
  EXPECT_NE(refused.failure.find("2147483648 blocks"), std::string::npos);
  EXPECT_TRUE(ramp.try_launch_over(1, Size{0}, 1.0, none));
}

TEST_P(Launch, ReplaysARecordingWithoutHavingRunIt) {
  Array<double> x = zeros(2);
  const Kernel ramp = kernel("ramp");
  const Recording twice = runtime().device().record([&] {
    for (const double step : {1.0, 2.0}) ramp.launch_over(2, Size{2}, step, x.modify(Side::device));
  });
  for (int i = 0; i < 3; ++i) twice.replay();
  EXPECT_EQ(x.read()[1], 3 * 23);
}

TEST(LaunchOnCuda, AgreesWithTheAssemblerAndKnowsWhatFits) {
  const Runtime& runtime = testing::shared_runtime(Backend::automatic);
  if (!runtime.device().is_gpu()) GTEST_SKIP() << runtime.device().reason();
  const Kernel reverse = runtime.jit().compile(kernels).kernel("reverse");
  const KernelAttributes reported =
      runtime.jit().precompile({kernels}, runtime.device().architecture())[0].attributes[3];
  EXPECT_EQ(reverse.attributes().registers, reported.registers);
  EXPECT_EQ(reverse.attributes().max_threads, 128);
  const int most = runtime.device().limits().shared_bytes_per_block - reverse.attributes().static_shared_bytes;
  EXPECT_GT(reverse.blocks_per_multiprocessor(128, 0), 1);
  EXPECT_EQ(reverse.blocks_per_multiprocessor(128, most), 1);
  EXPECT_EQ(reverse.blocks_per_multiprocessor(128, most + 1), 0);
  EXPECT_TRUE(fails_with([&] { reverse.launch({1, 256}, 0, std::span<double>()); }, {"256 threads", "128 threads"}));
}

TEST(Precompile, DescribesKernelsWithoutAGpu) {
  Jit& jit = testing::shared_runtime(Backend::cpu).jit();
  if (!jit.can_compile_for_gpu()) GTEST_SKIP() << "no GPU compiler";
  const Binary binary = jit.precompile({kernels}, "sm_90")[0];
  EXPECT_TRUE(binary.image.starts_with("\177ELF"));
  EXPECT_EQ(binary.parameter_sizes,
            (std::vector<std::vector<int>>{{8, 8, 8}, {8, 8}, {8, 8}, {4, 8}, {1, 24, 2, 4, 8}, {}}));
  EXPECT_GT(binary.attributes[0].registers, binary.attributes[5].registers);
  EXPECT_EQ(binary.attributes[0].max_threads, 1024);
  EXPECT_EQ(binary.attributes[3].max_threads, 128);
  EXPECT_TRUE(fails_with([&] { jit.precompile({kernels}, "sm90"); }, {"Did you mean 'sm_90'"}));
}

}  // namespace
}  // namespace kiln
