#pragma once

#include <vector>

#include "kiln/basis/elements/cell_type.hpp"
#include "kiln/basis/quadrature.hpp"

namespace kiln::internal {

/// Quadrature points that are listed one by one.
struct CellRule {
  std::vector<double> points;  ///< [point][dimension]
  std::vector<double> weights;

  int size() const { return static_cast<int>(weights.size()); }
};

inline constexpr int max_simplex_rule_degree = 16;

/// On the unit line, triangle or tetrahedron, exact to the degree. Its points lie inside, its weights are positive, and
/// it has all of the cell's symmetries, so that no integral depends on the order of the corners.
CellRule simplex_rule(int dimension, int degree);

}  // namespace kiln::internal
