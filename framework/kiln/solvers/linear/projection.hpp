#pragma once

#include <memory>
#include <vector>

#include "kiln/linalg/linear_operator.hpp"
#include "kiln/operator/constraints.hpp"
#include "kiln/space/carried.hpp"

namespace kiln::internal {

/// First guesses for a series of solves of A x = b with one symmetric, positive A: the combination of the latest
/// solutions whose error has the least energy, as in Fischer's method. The solutions are kept as they are, with their
/// products in A, so that the oldest can be dropped alone. Everything here is collective.
class Projection {
 public:
  Projection(const Constraints& constraints, int count);

  /// Returns the guess, for the caller to improve in place, and takes A times it from b.
  Vector& guess(const LinearOperator& a, Vector& b);
  /// Puts that vector in the place of the oldest solution.
  void keep(const LinearOperator& a, Vector& scratch);
  /// For a new A.
  void forget();

  Carried carried() const;

 private:
  std::vector<double> best_factors(const std::vector<double>& products) const;

  Constraints constraints_;
  Vector x_;
  std::vector<Vector> solutions_;
  /// [solution][solution]
  std::shared_ptr<std::vector<double>> energies_;
  /// One number: the place of that solution.
  std::shared_ptr<std::vector<double>> oldest_ = std::make_shared<std::vector<double>>(1);
};

}  // namespace kiln::internal
