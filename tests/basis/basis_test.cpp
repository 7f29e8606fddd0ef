#include "kiln/basis/basis.hpp"

#include <cmath>

#include "kiln/basis/quadrature.hpp"
#include "tests/support/errors.hpp"

namespace kiln {
namespace {

void expect_exact_to(const Quadrature& rule, int degree) {
  for (int n = 0; n <= degree; ++n) {
    double sum = 0;
    for (int i = 0; i < rule.size(); ++i) sum += rule.weights[i] * std::pow(rule.points[i], n);
    EXPECT_NEAR(sum, n % 2 == 0 ? 2.0 / (n + 1) : 0, 2e-15) << rule.size() << " points, degree " << n;
  }
}

TEST(Quadrature, IntegratesPolynomialsExactly) {
  for (int n = 1; n <= Quadrature::max_points; ++n) expect_exact_to(Quadrature::gauss(n), 2 * n - 1);
  for (int n = 2; n <= Quadrature::max_points; ++n) expect_exact_to(Quadrature::lobatto(n), 2 * n - 3);
  EXPECT_TRUE(testing::fails_with([] { Quadrature::lobatto(1); }, {"2 to 32", "not 1"}));
}

TEST(Basis, ReproducesPolynomialsAndTheirSlopes) {
  const std::vector points{-1.0, -0.3, 0.8};
  for (int degree = 1; degree <= 16; ++degree) {
    const Basis basis = Basis::lobatto(degree);
    const BasisTable table = basis.at(points);
    for (int q = 0; q < 3; ++q) {
      double value = 0, slope = 0;
      for (int i = 0; i <= degree; ++i) {
        value += table.values[q * (degree + 1) + i] * std::pow(basis.nodes()[i], degree);
        slope += table.derivatives[q * (degree + 1) + i] * std::pow(basis.nodes()[i], degree);
      }
      EXPECT_NEAR(value, std::pow(points[q], degree), 1e-14);
      EXPECT_NEAR(slope, degree * std::pow(points[q], degree - 1), 1e-12);
    }
  }
}

TEST(Basis, InterpolatesInEveryDirection) {
  std::vector<double> corners, result(27), work;
  for (int corner = 0; corner < 8; ++corner) corners.push_back(corner);
  internal::interpolate(Basis::lobatto(1).at(std::vector{-1.0, 0.0, 1.0}), 3, 1, corners.data(), result.data(), work);
  for (int i = 0; i < 27; ++i) {
    const int twice = i % 3 + 2 * (i / 3 % 3) + 4 * (i / 9);
    EXPECT_DOUBLE_EQ(result[i], 0.5 * twice);
  }
}

}  // namespace
}  // namespace kiln
