#include "kiln/mesh/cells/determinants.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <limits>

namespace kiln::internal {

SimplexDeterminants::SimplexDeterminants(const Element& geometry) {
  const int dimension = geometry.cell().dimension;
  const CellRule rule =
      simplex_rule(dimension, std::clamp(dimension * (geometry.degree() - 1), 1, max_simplex_rule_degree));
  weights_ = rule.weights;
  table_ = geometry.at(rule.points);
}

SimplexDeterminants::SimplexDeterminants(const Element& geometry, int points) : SimplexDeterminants(geometry) {
  if (geometry.degree() == 1) return;  // It is the same everywhere.
  table_ = geometry.at(Element(geometry.cell(), std::min(points - 1, Element::max_simplex_degree)).nodes());
  weights_.assign(table_.points, geometry.cell().volume / table_.points);
}

Determinants SimplexDeterminants::of(std::span<const double> nodes) const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const int dimension = table_.parts - 1;
  Determinants found{infinity, -infinity, 0};
  for (int p = 0; p < table_.points; ++p) {
    Eigen::Matrix3d jacobian = Eigen::Matrix3d::Identity();
    for (int d = 0; d < dimension; ++d) {
      const double* slopes = &table_.entries[table_.place(p, 1 + d, 0)];
      for (int c = 0; c < dimension; ++c) {
        // Relative to the first node, which keeps a mesh far from the origin accurate.
        double sum = 0;
        for (Size n = 1; n < table_.functions; ++n) sum += slopes[n] * (nodes[n * dimension + c] - nodes[c]);
        jacobian(c, d) = sum;
      }
    }
    const double value = jacobian.determinant();
    found = {std::min(found.least, value), std::max(found.most, value), found.integral + weights_[p] * value};
  }
  return found;
}

}  // namespace kiln::internal
