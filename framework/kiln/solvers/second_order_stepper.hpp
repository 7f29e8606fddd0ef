#pragma once

#include "kiln/solvers/solver.hpp"

namespace kiln::solvers {

/// Advances M u'' + F(u, t) = 0 by the trapezoidal rule, which is Newmark's method of average acceleration. It is of
/// second order. If F is linear, it is stable for any step, and keeps the energy exactly. A step depends on nothing but
/// its arguments, so a run can be resumed from u, its two derivatives and the time. Everything is collective.
class SecondOrderStepper {
 public:
  /// `inertia` is M u'': a linear term in at.u_t, which here stands for the second derivative. The stepper sets its
  /// rate. Its solves log no progress.
  SecondOrderStepper(const Operator& f, const Operator& inertia, const Constraints& constraints,
                     const Options& options = {});

  /// Finds the acceleration a that fits u, before steps of about this length. Fixed unknowns get their own value,
  /// velocity and acceleration.
  Result start(Vector& u, Vector& v, Vector& a, double time, double step);
  /// From `time` to time + step, where it commits any state at points. It reads the fixed values up to one step
  /// further. A SolveError names the step's times, and leaves the vectors as they were.
  Result advance(Vector& u, Vector& v, Vector& a, double time, double step);

  /// M a + F(u), which at fixed unknowns is the reaction.
  void residual(const Vector& u, const Vector& a, double time, Vector& result);

  /// Internal: starts to compile what steps of about this length are likely to need.
  void look_ahead(const Vector& u, double step);

  const Solver& solver() const { return solver_; }
  Solver& solver() { return solver_; }

 private:
  /// Sets `change` to how far the fixed values at this time are from u's, and elsewhere to zero.
  void find_change(const Vector& u, double time, Vector& change) const;
  void copy_fixed(const Vector& from, Vector& to) const;

  Operator inertia_, whole_;
  Constraints constraints_;
  Vector next_, history_, fixed_velocity_, fixed_acceleration_;
  Array<Index> fixed_;
  Solver solver_;
};

}  // namespace kiln::solvers
