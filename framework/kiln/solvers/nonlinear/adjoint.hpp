#pragma once

#include <optional>

#include "kiln/solvers/nonlinear/equations.hpp"
#include "kiln/space/magnitudes.hpp"

namespace kiln::internal {

/// Solves with the transposed Jacobian of some equations. A symmetric one shares their preconditioner. Everything here
/// is collective.
class Adjoint {
 public:
  explicit Adjoint(Equations& equations) : equations_(equations), gauge_(equations.f.space()) {}

  /// Sets x so that Jᵀ x = b at the free unknowns, for the Jacobian at u, and to zero at the fixed ones.
  solvers::Result solve(const Vector& u, const Vector& b, Vector& x);

 private:
  LinearSolver& solver_at(const Vector& u);
  void warn_unless_solved(const Vector& u) const;
  /// Sets x to what reduces the residual so far, which it uses up.
  void correct(LinearSolver& linear, Vector& residual, Vector& x, double reduction, solvers::Result& result) const;

  Equations& equations_;
  MagnitudeGauge gauge_;
  std::optional<LinearSolver> transposed_;
};

}  // namespace kiln::internal
