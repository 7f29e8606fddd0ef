#include "kiln/planner/planner.hpp"

#include <gtest/gtest.h>

#include <random>

namespace kiln::internal {
namespace {

std::unique_ptr<const Planner> planner_with(RuntimeOptions options) {
  options.backend = Backend::cpu;
  return Planner::of(Runtime(options));
}

/// Two kernels, of which the second stores its tangent and is the faster.
class Pair : public Candidates {
 public:
  explicit Pair(Size points) : points_(points) {}

  std::size_t size() const override { return 2; }
  std::vector<Source> sources(const Target& target) const override {
    if (target.is_gpu) return {};
    return {Source{.text = text_}};
  }
  bool stores_tangent(std::size_t candidate) const override { return candidate == 1; }
  Size points() const override { return points_; }
  Choice fastest() override {
    ++timings;
    return {1, 5};
  }
  Size bytes_for_timing() const override { return 4096; }
  void make(const Choice& choice) override { made.emplace_back(choice.candidate, choice.cells); }

  int timings = 0;
  std::vector<std::pair<std::size_t, int>> made;

 private:
  Size points_;
  /// The cache outlives the test, so each pair has a text that no earlier run has timed.
  std::string text_ = fmt::format("// {} {}", std::random_device()(), std::random_device()());
};

using Made = std::vector<std::pair<std::size_t, int>>;

TEST(Planner, TimesALargeProblemOnceAndASmallOneNever) {
  Pair small(1000), large(100'000'000);
  planner_with({})->choose(small);
  EXPECT_EQ(small.timings, 0);
  EXPECT_EQ(small.made, (Made{{0, 0}}));
  planner_with({})->choose(large);
  planner_with({})->choose(large);
  EXPECT_EQ(large.timings, 1);
  EXPECT_EQ(large.made, (Made{{1, 5}, {1, 5}}));
}

TEST(Planner, LeavesNothingToTimingInReproducibleMode) {
  const TangentTraits straight{.numbers = 6, .is_curved = false}, curved{.numbers = 6, .is_curved = true};
  for (const char* architecture : {"", "sm_90"}) {
    const auto planner = planner_with({.reproducible = true, .also_compile_for = architecture});
    EXPECT_FALSE(planner->compares_kernels());
    EXPECT_EQ(planner->order(straight), TangentOrder::recomputed_only);
    EXPECT_EQ(planner->order(curved), TangentOrder::stored_only);
  }
  EXPECT_EQ(planner_with({})->order(straight), TangentOrder::stored_first);
}

TEST(Planner, ForecastsAGpusMemoryWithoutTiming) {
  const Runtime runtime({.backend = Backend::cpu, .also_compile_for = "sm_90"});
  Pair large(100'000'000);
  Planner::of(runtime)->choose(large);
  EXPECT_EQ(large.timings, 0);
  EXPECT_EQ(large.made, (Made{{1, 0}, {0, 0}}));
  EXPECT_GE(runtime.device().peak_bytes(), large.bytes_for_timing());
}

TEST(Planner, ForecastsTheChoicesOfALargerMesh) {
  EXPECT_EQ(planner_with({})->optimisation(1000, true, 1), Optimisation::quick);
  EXPECT_EQ(planner_with({})->optimisation(1e6, false, 100), Optimisation::full);
  EXPECT_EQ(planner_with({.reproducible = true})->optimisation(1e6, false, 100), Optimisation::quick);
  EXPECT_EQ(planner_with({.compile_for_scale = 1000})->optimisation(1000, true, 1), Optimisation::full);
  const auto is_ill_conditioned = [] { return true; };
  EXPECT_FALSE(planner_with({})->wants_multigrid(100, is_ill_conditioned));
  EXPECT_TRUE(planner_with({})->wants_multigrid(100'000, is_ill_conditioned));
  EXPECT_FALSE(planner_with({})->wants_multigrid(100'000, [] { return false; }));
  EXPECT_TRUE(planner_with({.also_compile_for = "sm_90"})->wants_multigrid(100, is_ill_conditioned));
}

TEST(Planner, FactorisesOnlyWhatIsSmallAndIllConditioned) {
  const auto is_ill_conditioned = [] { return true; };
  EXPECT_TRUE(planner_with({})->wants_direct(1000, 1e5, is_ill_conditioned));
  EXPECT_FALSE(planner_with({})->wants_direct(1000, 1e5, [] { return false; }));
  EXPECT_FALSE(planner_with({})->wants_direct(1000, 1e7, is_ill_conditioned));
  EXPECT_FALSE(planner_with({})->wants_direct(10'000, 1e5, is_ill_conditioned));
  EXPECT_FALSE(planner_with({.compile_for_scale = 1000})->wants_direct(1000, 1e5, is_ill_conditioned));
}

}  // namespace
}  // namespace kiln::internal
