#include "kiln/linalg/vector_loop.hpp"

#include <algorithm>
#include <cmath>

#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln {
namespace {

using testing::fails_with;

constexpr const char* functions = R"(
  void relax(double rate, float target, double& u) { u += rate * (target - u); }
  auto moments(double x) { return Vec{1.0, x, x * x}; }
  // With a branch, g++ fuses other products in a vectorised loop than in its remainder.
  double mix(double a, double x, double& y) {
    const double q = a * x;
    y = x > 0 ? q - x * y : x * y + y;
    return x * y;
  })";

using Relax = VectorLoop<void(double, const FloatVector&, Vector&)>;
using Moments = VectorLoop<std::array<double, 3>(const Vector&)>;
template <class Result>
using Mix = VectorLoop<Result(double, const Vector&, Vector&)>;

// This rank's part of the vector value(0), value(1), ... Of several ranks, the first gets nothing.
template <class T = double>
BasicVector<T> part_of(const Runtime& runtime, Size count, const auto& value) {
  const int size = runtime.communicator().size(), rank = runtime.communicator().rank();
  const auto start = [&](int r) { return size == 1 ? count * r : count * std::max(r - 1, 0) / (size - 1); };
  BasicVector<T> part(runtime, start(rank + 1) - start(rank));
  Size index = start(rank);
  for (T& entry : part.write()) entry = value(index++);
  return part;
}

double itself(Size i) { return static_cast<double>(i); }

using ParallelVectorLoops = testing::OnBackends;

TEST_P(ParallelVectorLoops, ChangeOnlyTheVectorsThatAreNotConst) {
  FloatVector target = part_of<float>(runtime(), 1001, [](Size i) { return 5 * itself(i); });
  Vector u = part_of(runtime(), 1001, itself);
  const Size version = target.version();
  Relax(runtime(), functions, "relax")(0.25, target, u);
  EXPECT_TRUE(std::ranges::equal(u.read(), part_of(runtime(), 1001, [](Size i) { return 2 * itself(i); }).read()));
  EXPECT_EQ(target.version(), version);
}

TEST_P(ParallelVectorLoops, SumOverAllRanks) {
  const Moments moments(runtime(), functions, "moments");
  // The largest has more entries than a GPU has threads, and every sum is exact.
  for (const Size count : {0, 1, 7, 290'001}) {
    const std::array expected{itself(count), itself(count * (count - 1) / 2),
                              itself((count - 1) * count * (2 * count - 1) / 6)};
    EXPECT_EQ(moments(part_of(runtime(), count, itself)), expected) << count;
  }
}

TEST_P(ParallelVectorLoops, KeepTheirBitsWhereverAnEntryLies) {
  constexpr Size count = 1003;
  const auto value = [](Size i) { return std::sin(itself(i)); };
  const Runtime& ranks = reproducible_runtime();
  const Runtime alone = runtime_with({.communicator = MPI_COMM_SELF, .reproducible = true});

  Vector y = part_of(ranks, count, value);
  Mix<void>(ranks, functions, "mix")(0.3, part_of(ranks, count, value), y);
  const Mix<void> mix_alone(alone, functions, "mix");
  const Vector one_by_one = part_of(ranks, count, [&](Size i) {
    Vector entry = part_of(alone, 1, [&](Size) { return value(i); });
    mix_alone(0.3, entry, entry);
    return entry.read()[0];
  });
  EXPECT_TRUE(std::ranges::equal(y.read(), one_by_one.read()));

  const auto total = [](const Runtime& runtime, const auto& entries) {
    Vector changed = part_of(runtime, count, entries);
    return Mix<double>(runtime, functions, "mix")(0.3, part_of(runtime, count, entries), changed);
  };
  EXPECT_EQ(total(ranks, value), total(alone, [&](Size i) { return value(count - 1 - i); }));
  EXPECT_NEAR(total(ranks, value), dot(part_of(ranks, count, value), y), 1e-10);
}

TEST_P(ParallelVectorLoops, NameTheirMistakes) {
  EXPECT_TRUE(fails_with([&] { return Relax(runtime(), functions, "relx"); }, {"relx"}));
  EXPECT_TRUE(fails_with([&] { return Moments(runtime(), "auto two(double x) { return Vec{x, x}; }", "two"); },
                         {"as many terms"}));
  EXPECT_TRUE(fails_with(
      [&] { return VectorLoop<void(const Vector&)>(runtime(), "void f(double& x) { x = 0; }", "f"); }, {"const"}));

  const Relax relax(runtime(), functions, "relax");
  FloatVector three(runtime(), 3), foreign(reproducible_runtime(), 4);
  Vector four(runtime(), 4);
  EXPECT_TRUE(fails_with([&] { return relax(1, three, four); }, {"relax needs vectors of one size"}));
  EXPECT_TRUE(fails_with([&] { return relax(1, foreign, four); }, {"another runtime"}));
}

KILN_TEST_ON_BACKENDS(ParallelVectorLoops);

TEST(VectorLoops, CompileForAGpuThatIsNotThere) {
  if (!testing::shared_runtime(Backend::cpu).jit().can_compile_for_gpu()) GTEST_SKIP() << "There is no GPU compiler";
  const Runtime runtime({.backend = Backend::cpu, .reproducible = true, .also_compile_for = "sm_90"});
  const Relax relax(runtime, functions, "relax");
  const Moments moments(runtime, functions, "moments");
  EXPECT_EQ(runtime.jit().counts().compiled + runtime.jit().counts().cached, 4);
}

}  // namespace
}  // namespace kiln
