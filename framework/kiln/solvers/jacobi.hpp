#pragma once

#include <optional>

#include "kiln/linalg/linear_operator.hpp"

namespace kiln::solvers {

/// Divides by a diagonal. Conjugate gradients folds this into its own loops.
class Jacobi : public LinearOperator {
 public:
  /// No preconditioner at all.
  Jacobi() = default;
  /// Takes over the vector.
  explicit Jacobi(Vector diagonal);

  void apply(const Vector& x, Vector& y) const override;
  void apply_add(const Vector& x, Vector& y) const override;

  const std::optional<Vector>& inverse() const { return inverse_; }

 private:
  std::optional<Vector> inverse_;
};

}  // namespace kiln::solvers
