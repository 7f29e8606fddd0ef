#include "kiln/linalg/vector.hpp"

#include <cmath>
#include <random>

#include "kiln/kernel/loops/nodes.hpp"
#include "kiln/kernel/loops/sums.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/exchange.hpp"
#include "kiln/linalg/loop.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln {
namespace {

// Entry i of the whole vector is f(i). The last of several ranks holds none.
template <class F>
Vector spread(const Runtime& runtime, Size size, const F& f) {
  const int rank = runtime.communicator().rank(), holders = std::max(1, runtime.communicator().size() - 1);
  const Size first = size * rank / holders;
  Vector x(runtime, rank < holders ? size * (rank + 1) / holders - first : 0);
  const std::span<double> values = x.write();
  for (Size i = 0; i < x.size(); ++i) values[i] = f(static_cast<double>(first + i));
  return x;
}

using ParallelVectors = testing::OnBackends;

TEST_P(ParallelVectors, ReduceToKnownSums) {
  for (const Size n : {0, 1, 33, 513, 700001}) {
    const Vector x = spread(runtime(), n, [](double i) { return i; });
    Vector ones = like(x);
    fill(ones, 1);
    EXPECT_EQ(sum(x), n * (n - 1) / 2);
    EXPECT_EQ(dot(x, ones), n * (n - 1) / 2);
    EXPECT_EQ(norm(ones), std::sqrt(n));
  }
}

TEST_P(ParallelVectors, CombineEntryByEntry) {
  const Vector x = spread(runtime(), 1001, [](double i) { return i; });
  Vector y = like(x), z = like(x);
  axpby(2, x, 0, y);
  axpby(1, x, 3, y);
  scale(0.5, y);
  combine(1, x, 2, y, z);
  FloatVector rounded(runtime(), x.size());
  copy(z, rounded);
  multiply(rounded, rounded, rounded);
  copy(rounded, y);
  invert(z);
  for (Size i = 0; i < x.size(); ++i) {
    const double expected = 8 * x.read()[i];
    ASSERT_EQ(y.read()[i], expected * expected);
    ASSERT_EQ(z.read()[i], expected == 0 ? 0 : 1 / expected);
  }
}

TEST_P(ParallelVectors, ReproducibleSumsHaveTheBitsOfASerialOne) {
  const auto entry = [](double i) { return std::sin(i) * std::exp(30 * std::cos(1e-4 * i)); };
  const Size n = 300007;
  kernel::BinnedSum serial{};
  for (Size i = n - 1; i >= 0; --i) serial.add(entry(i) * entry(i));
  const Vector x = spread(reproducible_runtime(), n, entry);
  EXPECT_EQ(dot(x, x), serial.value());
  EXPECT_TRUE(std::isnan(sum(spread(reproducible_runtime(), 99, [](double i) { return std::sqrt(i - 1); }))));
}

TEST(ListsOfTerms, AreAddedFromLeftToRightInBatchesOfAnySize) {
  std::mt19937 random(5);
  const auto value_of = [](int term) { return std::sin(term) * std::exp(term % 30); };
  for (int count = 0; count <= 25; ++count) {
    std::vector<int> terms(count);
    double expected = 0;
    for (int& term : terms) expected += value_of(term = std::uniform_int_distribution(-999, 999)(random));
    EXPECT_EQ(kernel::sum_in_order<1>(terms.data(), count, value_of), expected);
    EXPECT_EQ(kernel::sum_in_order<8>(terms.data(), count, value_of), expected);
  }
}

TEST_P(ParallelVectors, RefuseWrongSizes) {
  Vector x(runtime(), 3), y(runtime(), 4);
  EXPECT_TRUE(testing::fails_with([&] { copy(x, y); }, {"copy", "3 and 4"}));
  EXPECT_TRUE(testing::fails_with([&] { dot(x, y); }, {"dot", "3 and 4"}));
}

TEST_P(ParallelVectors, PassRoundARing) {
  internal::prepare_loops(runtime());
  const int rank = runtime().communicator().rank(), size = runtime().communicator().size();
  const int previous = (rank + size - 1) % size, width = 2;
  internal::Exchange<float> ring(runtime(), {{(rank + 1) % size, rank + 1}}, {{previous, previous + 1}}, width);
  const Size sent = Size{width} * (rank + 1), bytes_before = runtime().attached<internal::Traffic>().bytes;
  FloatVector got(runtime(), Size{width} * (previous + 1));
  for (int round = 0; round < 3; ++round) {
    internal::for_each(runtime(), sent, kernel::Fill<float>{10.F * round + rank, ring.outgoing()});
    ring.start();
    ring.finish();
    internal::for_each(runtime(), got.size(), kernel::ScaledCopy<float, float>{1, ring.incoming(), internal::out(got)});
    for (const float value : got.read()) EXPECT_EQ(value, 10 * round + previous);
  }
  // A lone rank's values stay on its device.
  EXPECT_EQ(runtime().attached<internal::Traffic>().bytes - bytes_before, size == 1 ? 0 : 3 * sent * 4);
}

KILN_TEST_ON_BACKENDS(ParallelVectors);

TEST(Loops, CompileForAGpu) {
  if (!testing::shared_runtime(Backend::cpu).jit().can_compile_for_gpu()) GTEST_SKIP() << "no GPU compiler";
  for (const bool reproducible : {false, true}) {
    const Runtime runtime({.backend = Backend::cpu, .reproducible = reproducible, .also_compile_for = "sm_90"});
    const Vector x(runtime, 1);
    const auto modules = [&] { return runtime.jit().counts().compiled + runtime.jit().counts().cached; };
    EXPECT_EQ(modules(), 6);
    internal::prepare_sparse_loops(runtime);
    EXPECT_EQ(modules(), 9);
  }
}

}  // namespace
}  // namespace kiln
