// Rules and shape functions on prisms and pyramids, against closed forms.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "kiln/basis/elements/cell_rules.hpp"

namespace kiln::internal {
namespace {

const std::array both{&CellType::of(CellKind::prism), &CellType::of(CellKind::pyramid)};

double monomial(const LatticePoint& exponents, const double* x) {
  double value = 1;
  for (int d = 0; d < 3; ++d) value *= exponents[d] < 0 ? 0 : std::pow(x[d], exponents[d]);
  return value;
}

double exact_integral(const CellType& cell, const LatticePoint& exponents) {
  const auto [a, b, c] = exponents;
  if (cell.kind == CellKind::prism) return std::beta(a + 1, b + 2) / ((b + 1) * (c + 1));
  return std::beta(c + 1, a + b + 3) / ((a + 1) * (b + 1));
}

TEST(PrismsAndPyramids, RulesAreExactToTheirDegree) {
  for (const CellType* cell : both) {
    for (int degree = 1; degree <= max_simplex_rule_degree; ++degree) {
      const CellRule rule = cell_rule(*cell, cell->kind, Quadrature::exact_to(degree));
      EXPECT_GT(std::ranges::min(rule.weights), 0);
      for (const LatticePoint& a : CellType::simplex(3).lattice(degree)) {
        double sum = 0;
        for (Size p = 0; p < rule.size(); ++p) sum += rule.weights[p] * monomial(a, &rule.points[3 * p]);
        ASSERT_NEAR(sum / exact_integral(*cell, a), 1, 1e-13) << cell->plural << ", degree " << degree;
      }
    }
  }
}

TEST(PrismsAndPyramids, ReproducePolynomialsAndTheirGradients) {
  // The last is a pyramid's apex.
  const std::vector points{0.1, 0.3, 0.5, 0.45, 0.4, 0.05, 0.0, 0.2, 0.8, 0.0, 0.0, 1.0};
  for (const CellType* cell : both) {
    for (int degree = 1; degree <= Element::max_dense_degree; ++degree) {
      const Element element(*cell, degree);
      const std::vector<double> nodes = element.nodes();
      const CellTable table = element.at(points);
      for (const LatticePoint& a : CellType::simplex(3).lattice(degree)) {
        for (Size entry = 0; entry < Size{table.points} * table.parts; ++entry) {
          const Size p = entry / table.parts, part = entry % table.parts;
          double found = 0;
          for (Size n = 0; n < element.size(); ++n) found += table.at(p, part, n) * monomial(a, &nodes[3 * n]);
          LatticePoint lowered = a;
          const int factor = part == 0 ? 1 : lowered[part - 1]--;
          ASSERT_NEAR(found, factor * monomial(lowered, &points[3 * p]), 1e-12)
              << cell->plural << ", degree " << degree;
        }
      }
    }
  }
}

// Only then is a function continuous across the face, whatever lies beyond it.
TEST(PrismsAndPyramids, OnEachFaceAreATriangleOrAQuadrilateral) {
  constexpr int degree = 5;
  for (const CellType* cell : both) {
    const Element element(*cell, degree);
    for (const int face : cell->faces) {
      const CellType::Entity& entity = cell->entities[face];
      const CellType& flat = CellType::of(entity.kind);
      const auto place = [&](double s, double t) {
        const auto corner = [&](int k) { return cell->corners[entity.corners[k]]; };
        std::array<double, 3> x{};
        for (int d = 0; d < 3; ++d) x[d] = (1 - s - t) * corner(0)[d] + s * corner(1)[d] + t * corner(2)[d];
        return x;
      };
      const auto by_size = [](std::vector<double> values, Size count) {
        std::ranges::sort(values, std::greater(), [](double value) { return std::abs(value); });
        values.resize(count);
        return values;
      };
      const std::array at = flat.is_product ? std::array{-0.54, 0.22} : std::array{0.23, 0.61};
      const auto expected = by_size(Element(flat, degree).to_points(at).table.values, element.size());
      const auto found = by_size(element.to_points(place(0.23, 0.61)).table.values, element.size());
      for (Size n = 0; n < element.size(); ++n) ASSERT_NEAR(found[n], expected[n], 1e-13) << cell->plural << face;
    }
  }
}

}  // namespace
}  // namespace kiln::internal
