#include "kiln/basis/elements/least_squares.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "kiln/basis/elements/cell_rules.hpp"

namespace kiln::internal {

Resampling least_squares(const Element& element, const Quadrature& quadrature) {
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const bool is_product = element.cell().is_product;
  const CellType& cell = is_product ? CellType::cube(1) : element.cell();
  const CellRule rule =
      is_product ? CellRule{quadrature.points, quadrature.weights} : cell_rule(cell, cell.kind, quadrature);
  const int degree = std::min(element.degree(), is_product ? rule.size() - 1 : quadrature.degree() / 2);
  const auto nodes = static_cast<int>(cell.node_count(element.degree()));

  Matrix at_points = Matrix::Ones(rule.size(), 1), at_nodes = Matrix::Ones(nodes, 1);
  if (degree > 0) {
    const Element fitted(cell, degree);
    at_points = Matrix::Map(fitted.to_points(rule.points).table.values.data(), rule.size(), fitted.size());
    at_nodes = Matrix::Map(fitted.to_nodes(element.degree()).table.values.data(), nodes, fitted.size());
  }
  const Matrix weighted = at_points.transpose() * Eigen::VectorXd::Map(rule.weights.data(), rule.size()).asDiagonal();
  const Matrix mass = weighted * at_points, table = at_nodes * mass.ldlt().solve(weighted);
  return {{nodes, rule.size(), {table.data(), table.data() + table.size()}}, is_product ? element.cell().dimension : 1};
}

}  // namespace kiln::internal
