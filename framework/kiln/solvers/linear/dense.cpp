#include "kiln/solvers/linear/dense.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace kiln::internal {

namespace {

// Eigen's matrices are [column][row], so it sees ours transposed.
using View = Eigen::Map<const Eigen::MatrixXd>;

std::vector<double> entries(const Eigen::MatrixXd& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

}  // namespace

Eigensystem eigensystem(const std::vector<double>& k, const std::vector<double>& m) {
  const Eigen::Index size = std::ssize(m);
  const Eigen::VectorXd scales = Eigen::Map<const Eigen::VectorXd>(m.data(), size).cwiseSqrt().cwiseInverse();
  const Eigen::MatrixXd scaled = scales.asDiagonal() * View(k.data(), size, size) * scales.asDiagonal();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(scaled);
  return {entries(solver.eigenvalues()), entries(solver.eigenvectors().transpose() * scales.asDiagonal())};
}

std::vector<double> generalized_inverse(const std::vector<double>& matrix, int size) {
  // With a unit diagonal, only a true null space falls under the threshold, and not a soft material.
  const View view(matrix.data(), size, size);
  const Eigen::VectorXd scales =
      view.diagonal().unaryExpr([](double d) { return d == 0 ? 1 : 1 / std::sqrt(std::abs(d)); });
  const Eigen::MatrixXd scaled = scales.asDiagonal() * view * scales.asDiagonal();
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> factors;
  factors.setThreshold(1e-11).compute(scaled);
  const Eigen::MatrixXd inverse = factors.pseudoInverse();
  return entries(scales.asDiagonal() * inverse * scales.asDiagonal());
}

}  // namespace kiln::internal
