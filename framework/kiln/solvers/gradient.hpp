#pragma once

#include <optional>
#include <vector>

#include "kiln/operator/objective.hpp"
#include "kiln/operator/operator.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::solvers {

/// How an objective changes with what the equations, their fixed values and the objective itself depend on, with the
/// solution following. Solver::gradient has done the one solve that this takes, so each derivative costs about one
/// residual. Ask for them before contexts or known fields change. Everything here is collective.
class Gradient {
 public:
  /// A field of a QFunction that nothing here uses is an error.
  double by(const Parameter& parameter);
  /// By each entry of a known field's vector.
  Vector by(const Vector& known) const;

  /// Of the adjoint solve.
  Result result() const { return result_; }

  /// Internal. The weights are those of F in the Lagrangian, which is stationary in the free unknowns.
  Gradient(Operator f, Constraints constraints, Objective objective, const Vector& u, Vector weights, Result result,
           const std::vector<Vector>& null_space);

 private:
  void warn_of_imbalance(const Vector& slope, const Parameter& parameter) const;

  Operator f_;
  Constraints constraints_;
  Objective objective_;
  double time_;
  Vector u_, weights_;
  Result result_;
  std::vector<Vector> null_space_;
  /// The derivative by each fixed value, once it has been needed.
  std::optional<Vector> by_fixed_values_;
};

}  // namespace kiln::solvers
