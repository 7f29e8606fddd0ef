#include "kiln/solvers/nonlinear/adjoint.hpp"

#include <algorithm>
#include <limits>

#include "kiln/solvers/krylov/monitor.hpp"

namespace kiln::internal {
namespace {

using solvers::Ending;

[[noreturn]] void fail(const std::string& reason) { throw SolveError("The adjoint solve failed: {}", reason); }

}  // namespace

LinearSolver& Adjoint::solver_at(const Vector& u) {
  LinearSolver& forward = equations_.linearize(u);
  if (forward.jacobian().is_symmetric()) return forward;
  if (!transposed_) transposed_.emplace(forward.jacobian().transposed(), equations_.options, equations_.f.is_linear());
  if (!transposed_->is_stale()) return *transposed_;
  const bool keeps = transposed_->is_built() && !u.runtime().options().reproducible;
  keeps && !transposed_->is_due_for_rebuild() ? transposed_->update() : transposed_->rebuild();
  transposed_->fix_norm();
  return *transposed_;
}

void Adjoint::warn_unless_solved(const Vector& u) const {
  equations_.linear().remove_imbalance(equations_.evaluate(u));
  const double norm = equations_.norm_of(equations_.residual);
  const double reached = std::max(equations_.target(), equations_.result.residual * equations_.first_norm());
  if (norm <= 100 * reached || equations_.is_round_off(norm, u)) return;
  u.runtime().log().warning("The gradient may be wrong: u does not solve the equations as they are now. Solve again.");
}

void Adjoint::correct(LinearSolver& linear, Vector& residual, Vector& x, double reduction,
                      solvers::Result& result) const {
  Vector kept = like(residual, "adjoint residual");
  copy(residual, kept);
  for (;; copy(kept, residual)) {
    x.zero();
    const Ending ending = linear.solve(residual, x, {reduction, equations_.options.max_iterations});
    result.linear_iterations += ending.iterations;
    if (ending.reason == Ending::Reason::converged) return;
    if (linear.falls_back(ending)) continue;
    solvers::Options used = equations_.options;
    used.preconditioner = linear.preconditioner().kind();
    fail(explain(ending, ending.reduction, used));
  }
}

// As in a solve, a small residual proves little. So rough solves for the error follow, until that is small too.
solvers::Result Adjoint::solve(const Vector& u, const Vector& b, Vector& x) {
  LinearSolver& linear = solver_at(u);
  warn_unless_solved(u);
  const auto region = u.runtime().time("adjoint");
  Vector residual = like(b, "adjoint residual"), change = like(b, "adjoint correction");
  copy(b, residual);
  equations_.constraints.fill(residual);
  const double first = linear.norm_of(residual);
  if (linear.remove_imbalance(residual) > quadrature_error * first) {
    fail("the problem is singular, and the objective depends on what it leaves open, such as a pressure's mean.");
  }
  solvers::Result result;
  const double tolerance = equations_.options.tolerance, allowed = std::max(100 * tolerance, 1e-7);
  correct(linear, residual, x, tolerance, result);

  // Fields differ in their units, which the measure of round-off takes out.
  const auto size_of = [&](const Vector& values) {
    return equations_.f.space().has_fields() ? linear.round_off(values) : std::ranges::max(gauge_.largest(values));
  };
  for (double earlier = std::numeric_limits<double>::infinity(); first > 0;) {
    linear.jacobian().apply(x, residual);
    axpby(1, b, -1, residual);
    equations_.constraints.fill(residual);
    linear.remove_imbalance(residual);
    result.residual = linear.norm_of(residual) / first;
    correct(linear, residual, change, 0.1, result);
    axpby(1, change, 1, x);
    const double error = size_of(change) / size_of(x);
    if (!(error > allowed)) break;
    if (error > earlier / 2) {
      u.runtime().log().warning("The gradient may be wrong: its adjoint is uncertain by {:.1e} of its size.", error);
      break;
    }
    earlier = error;
  }
  return result;
}

}  // namespace kiln::internal
