#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kiln/linalg/linear_operator.hpp"
#include "kiln/solvers/eigen/blocks.hpp"

namespace kiln::internal {

/// Knyazev's locally optimal block preconditioned conjugate gradients, for the lowest eigenvalues of A x = value M x
/// with both symmetric and positive definite. The vectors stay on the device, and the host waits once an iteration.
/// Everything here is collective.
///
/// The basis is [X P W]: the approximations, their last changes, and their preconditioned residuals. The error of a
/// pair is the square of its relative residual, in the preconditioner's norm. That has no unit, and with a good
/// preconditioner is about the relative error of the value.
class Lobpcg {
 public:
  struct Problem {
    const LinearOperator &a, &m, &preconditioner;
  };
  struct Round {
    int iterations = 0;
    /// The largest among the wanted pairs when the round began, which is measured afresh, and in its last iteration.
    double error = 0, last_error = 0;
  };

  /// The first `wanted` are to converge. The others speed that up, and keep a cluster of values from being cut.
  Lobpcg(std::vector<Vector> guesses, int wanted);

  /// Starts from the present vectors. Call it first, and whenever A has changed. False if A or M is not definite.
  bool restart(const Problem& problem);
  /// Iterates until the wanted pairs seem to meet the tolerance. Nothing if A or M turns out not to be definite.
  std::optional<Round> iterate(const Problem& problem, double tolerance, int most_iterations);

  /// Ascending.
  const std::vector<double>& values() const { return values_; }
  /// Orthonormal in A.
  std::span<Vector> vectors() { return std::span(basis_).first(count_); }

 private:
  void find_images(const Problem& problem, int first, int last);
  std::vector<double> residual_scales(const Problem& problem);
  void add_directions(const Problem& problem, const std::vector<int>& active);
  /// Returns what was queued before it.
  std::optional<std::vector<double>> improve(const std::vector<int>& active);

  int count_, wanted_;
  int size_ = 0;  ///< Of the basis that is in use.
  std::vector<Vector> basis_, a_basis_, m_basis_, spare_;
  std::vector<double> values_;
  QueuedProducts products_;
};

}  // namespace kiln::internal
