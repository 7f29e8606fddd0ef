#pragma once

#include "kiln/solvers/second_order_stepper.hpp"

namespace kiln::internal {

/// Warns once the steps of a nonlinear M u'' + F(u, t) = 0 have made or lost much energy. The trapezoidal rule takes
/// the work of F along a step from its two ends, so the difference from Simpson's rule stands for the error.
/// Everything here is collective.
class EnergyWatch {
 public:
  EnergyWatch(solvers::SecondOrderStepper& stepper, const Space& space);

  void before_step(const Vector& u) { copy(u, start_); }
  void after_step(const Vector& u, const Vector& v, double time);

 private:
  /// The product of M a + F(u) with a direction.
  double work(const Vector& u, const Vector& a, double time, const Vector& direction);

  solvers::SecondOrderStepper& stepper_;
  Vector zero_, start_, change_, force_;
  double error_ = 0, most_energy_ = 0;
  bool has_warned_ = false;
};

}  // namespace kiln::internal
