#pragma once

#include <optional>

#include "kiln/solvers/accuracy/proportions.hpp"
#include "kiln/solvers/linear/linear_solver.hpp"
#include "kiln/space/magnitudes.hpp"

namespace kiln::internal {

/// A cheap, pessimistic estimate of the error J⁻¹ r that a residual stands for. Everything here is collective.
///
/// It is the preconditioned residual, times the most by which the preconditioner may be too stiff for some mode. An
/// iteration never sees a soft mode whose load is under its tolerance, so that factor comes from what makes such modes:
/// slender shapes, contrasts in the diagonal, and a body that is barely held.
class ErrorBound {
 public:
  ErrorBound(const Space& space, bool may_bend, MagnitudeGauge& gauge);

  /// Looks at the Jacobian's diagonal, if that has changed. `excess` does so too.
  void survey_diagonal(LinearSolver& linear);

  /// The largest ratio of a component's bound to what is allowed it. `iterations` are those of the solve that left the
  /// residual.
  double excess(LinearSolver& linear, const Vector& residual, const Magnitudes& allowed, int iterations);

  /// The largest entry of the Jacobian's diagonal in each component, as of the last call.
  const Magnitudes& diagonal() const { return diagonal_; }
  /// Whether J, as of the last call, is so exact in double precision that J⁻¹ r is the error.
  bool is_jacobian_sound() const;

 private:
  double bending(double ordinary_slenderness) const;
  double jacobi_factor(const LinearSolver& linear, int iterations) const;
  double multigrid_factor(const LinearSolver& linear, int iterations) const;

  Space space_;
  bool may_bend_;
  Proportions proportions_;
  MagnitudeGauge& gauge_;
  std::optional<Size> surveyed_version_;
  Magnitudes diagonal_;
  /// Between the diagonal's entries, within one component. Infinite if one is zero.
  double contrast_ = 1;
};

}  // namespace kiln::internal
