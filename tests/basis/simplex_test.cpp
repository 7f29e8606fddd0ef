// Rules and shape functions on triangles and tetrahedra, against closed forms.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "kiln/basis/elements/element.hpp"
#include "tests/support/errors.hpp"

namespace kiln::internal {
namespace {

double monomial(const LatticePoint& exponents, const double* x, int dimension) {
  double value = 1;
  for (int d = 0; d < dimension; ++d) value *= exponents[d] < 0 ? 0 : std::pow(x[d], exponents[d]);
  return value;
}

TEST(SimplexRules, AreExactToTheirDegree) {
  for (const int dimension : {2, 3}) {
    for (int degree = 1; degree <= max_simplex_rule_degree; ++degree) {
      const CellRule rule = simplex_rule(dimension, degree);
      EXPECT_GT(std::ranges::min(rule.weights), 0);
      EXPECT_GT(std::ranges::min(rule.points), 0);
      for (const LatticePoint& a : CellType::simplex(dimension).lattice(degree)) {
        double sum = 0;
        for (Size p = 0; p < rule.size(); ++p)
          sum += rule.weights[p] * monomial(a, &rule.points[p * dimension], dimension);
        const double exact = std::tgamma(a[0] + 1) * std::tgamma(a[1] + 1) * std::tgamma(a[2] + 1) /
                             std::tgamma(a[0] + a[1] + a[2] + dimension + 1);
        ASSERT_NEAR(sum / exact, 1, 1e-14) << dimension << "D, degree " << degree;
      }
    }
  }
  EXPECT_TRUE(testing::fails_with([] { simplex_rule(3, 17); }, {"degree 1 to 16, not 17"}));
}

TEST(SimplexRules, TreatAllCornersAlike) {
  for (const Size dimension : {2, 3}) {
    for (int degree = 1; degree <= max_simplex_rule_degree; ++degree) {
      const CellRule rule = simplex_rule(static_cast<int>(dimension), degree);
      // No rule integrates this exactly, and it tells the corners apart.
      const auto integral = [&](const std::vector<double>& slopes) {
        double sum = 0;
        for (Size p = 0; p < rule.size(); ++p) {
          double phase = slopes[0];
          for (Size d = 0; d < dimension; ++d) phase += (slopes[1 + d] - slopes[0]) * rule.points[p * dimension + d];
          sum += rule.weights[p] * std::abs(phase);
        }
        return sum;
      };
      std::vector<double> slopes{-3, -1, 2, 7};
      slopes.resize(dimension + 1);
      const double first = integral(slopes);
      while (std::ranges::next_permutation(slopes).found) ASSERT_NEAR(integral(slopes), first, 1e-14);
    }
  }
}

TEST(SimplexElements, ReproducePolynomialsAndTheirGradients) {
  for (const int dimension : {2, 3}) {
    const std::vector<double> points = simplex_rule(dimension, 3).points;
    for (int degree = 1; degree <= Element::max_dense_degree; ++degree) {
      const Element element(CellType::simplex(dimension), degree);
      const std::vector<double> nodes = element.nodes();
      const CellTable table = element.at(points);
      for (const LatticePoint& a : element.cell().lattice(degree)) {
        for (Size entry = 0; entry < Size{table.points} * table.parts; ++entry) {
          const Size p = entry / table.parts, part = entry % table.parts;
          double found = 0;
          for (Size n = 0; n < element.size(); ++n)
            found += table.at(p, part, n) * monomial(a, &nodes[n * dimension], dimension);
          LatticePoint lowered = a;
          const int factor = part == 0 ? 1 : lowered[part - 1]--;
          ASSERT_NEAR(found, factor * monomial(lowered, &points[p * dimension], dimension), 1e-13) << degree;
        }
      }
    }
  }
}

TEST(SimplexElements, HaveLobattoPointsOnEdgesAndInterpolateWell) {
  const Element element(CellType::simplex(3), 6);
  const std::vector<double> nodes = element.nodes(), line = Quadrature::lobatto(7).points;
  for (Size i = 0; i <= 6; ++i) EXPECT_NEAR(nodes[3 * i], (1 + line[i]) / 2, 1e-15);

  const BasisTable table = element.to_even_points(13).table;
  double lebesgue = 0;
  for (Size p = 0; p < table.points; ++p) {
    double sum = 0;
    for (Size n = 0; n < table.functions; ++n) sum += std::abs(table.values[p * table.functions + n]);
    lebesgue = std::max(lebesgue, sum);
  }
  // Evenly spaced nodes have over 13.
  EXPECT_LT(lebesgue, 7.5);
  EXPECT_TRUE(testing::fails_with([] { Element(CellType::simplex(2), 9); }, {"triangles have degree 1 to 8, not 9"}));
}

}  // namespace
}  // namespace kiln::internal
