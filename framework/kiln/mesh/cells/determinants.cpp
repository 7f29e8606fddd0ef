#include "kiln/mesh/cells/determinants.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <limits>

#include "kiln/basis/elements/cell_rules.hpp"

namespace kiln::internal {

DenseDeterminants::DenseDeterminants(const Element& geometry) {
  const CellType& cell = geometry.cell();
  const CellRule rule = cell_rule(cell, cell.kind, Quadrature::exact_to(volume_degree(cell, geometry.degree())));
  weights_ = rule.weights;
  table_ = geometry.at(rule.points);
}

DenseDeterminants::DenseDeterminants(const Element& geometry, int points) : DenseDeterminants(geometry) {
  if (geometry.degree() == 1 && geometry.cell().is_simplex()) return;  // It is the same everywhere.
  table_ = geometry.at(Element(geometry.cell(), std::min(points - 1, Element::max_dense_degree)).fold_samples());
  weights_.assign(table_.points, geometry.cell().volume / table_.points);
}

Determinants DenseDeterminants::of(std::span<const double> nodes) const {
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
