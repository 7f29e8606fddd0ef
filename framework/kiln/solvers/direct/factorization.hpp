// Sparse factorisations on the host, by SuiteSparse. Its headers stay behind this one.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kiln/solvers/algebraic/local_matrix.hpp"

namespace kiln::internal {

/// Cholesky's for a symmetric positive definite matrix, and otherwise LU. A singular matrix is shifted a little, so
/// that the result is always fit to precondition with.
class Factorization {
 public:
  /// The diagonal only sets the scales of the unknowns, so it need not be the matrix's own.
  Factorization(const LocalMatrix& matrix, std::vector<double> diagonal, bool is_symmetric, bool is_singular);
  ~Factorization();

  bool is_positive_definite() const;
  /// Overwrites b with the solution.
  void solve(std::span<double> b) const;

 private:
  struct Factors;
  std::vector<double> scales_;
  std::unique_ptr<Factors> factors_;
};

}  // namespace kiln::internal
