#include "kiln/kernel/loops/sums.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace kiln::kernel {
namespace {

double binned(const std::vector<double>& terms, std::size_t groups = 1) {
  std::vector<BinnedSum> sums(groups);
  for (std::size_t i = 0; i < terms.size(); ++i) sums[i % groups].add(terms[i]);
  for (std::size_t group = 1; group < groups; ++group) sums[0].merge(sums[group]);
  return sums[0].value();
}

TEST(BinnedSum, IgnoresOrderAndGroupingAndIsAccurate) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const int centre = static_cast<int>(random() % 1600) - 800, spread = 1 + static_cast<int>(random() % 150);
    std::vector<double> terms(100);
    long double exact = 0, largest = 0;
    for (double& term : terms) {
      term = std::ldexp(std::normal_distribution()(random), centre + static_cast<int>(random() % spread));
      exact += term;
      largest = std::max<long double>(largest, std::abs(term));
    }
    const double first = binned(terms);
    EXPECT_LE(std::abs(first - exact), 100 * std::ldexp(largest, -56) + std::ldexp(std::abs(exact), -52));
    std::shuffle(terms.begin(), terms.end(), random);
    EXPECT_EQ(binned(terms, 1 + random() % 120), first);
  }
}

TEST(BinnedSum, KeepsSingleNumbersOfAnySize) {
  using Limits = std::numeric_limits<double>;
  for (const double term : {0.0, 0.1, -3.0, Limits::max(), Limits::min(), -Limits::denorm_min()}) {
    EXPECT_EQ(binned({term}), term);
  }
  EXPECT_EQ(binned({}), 0);
}

TEST(BinnedSum, ShowsWhatIsNotFinite) {
  const double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(binned({1, infinity, 1e308}, 2), infinity);
  EXPECT_EQ(binned({-infinity, 1}), -infinity);
  EXPECT_EQ(binned({1e308, 1e308}), infinity);
  EXPECT_TRUE(std::isnan(binned({infinity, 1, -infinity}, 3)));
  EXPECT_TRUE(std::isnan(binned({1, std::nan(""), 2})));
}

}  // namespace
}  // namespace kiln::kernel
