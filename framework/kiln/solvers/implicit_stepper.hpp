#pragma once

#include "kiln/operator/stages.hpp"
#include "kiln/solvers/solver.hpp"

namespace kiln::solvers {

/// Advances F(u, at.u_t, t) = 0 by a two-stage, diagonally implicit Runge-Kutta method: second order, and L-stable.
/// An operator with a state at points gets backward Euler steps instead. A step depends on nothing else but its
/// arguments, so a run can be resumed from u and the time. Everything is collective.
class ImplicitStepper {
 public:
  /// It sets the operator's time and rate. Its solves log no progress. If the operator reads `stages`, it keeps them
  /// up to date; they must outlive it.
  ImplicitStepper(const Operator& f, const Constraints& constraints, const Options& options = {},
                  Stages* stages = nullptr);

  /// From `time` to time + step, where it commits any state at points. A SolveError names the step's times, and leaves
  /// u as it was.
  Result advance(Vector& u, double time, double step);

  /// Of the last step, also if it failed.
  Result result() const { return result_; }
  /// Internal: starts to compile what steps of about this length are likely to need.
  void look_ahead(const Vector& u, double step);
  /// Internal: whether any step has been taken.
  bool has_advanced() const { return has_advanced_; }

  const Solver& solver() const { return solver_; }
  Solver& solver() { return solver_; }

 private:
  Operator f_;
  Vector stage_, history_;
  Solver solver_;
  Stages* stages_;
  Result result_;
  bool has_advanced_ = false;
};

}  // namespace kiln::solvers
