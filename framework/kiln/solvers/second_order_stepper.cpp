#include "kiln/solvers/second_order_stepper.hpp"

#include <array>
#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/kernel/loops/nodes.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/krylov.hpp"

namespace kiln::solvers {
namespace {

void require_step(double step) {
  if (!(step > 0 && std::isfinite(step))) throw InputError("A time step must be positive and finite, but is {}.", step);
}

}  // namespace

SecondOrderStepper::SecondOrderStepper(const Operator& f, const Operator& inertia, const Constraints& constraints,
                                       const Options& options)
    : inertia_(inertia),
      whole_(f + inertia),
      constraints_(constraints),
      next_(f.space().vector("next step")),
      history_(f.space().vector("history")),
      fixed_velocity_(like(next_, "fixed velocities")),
      fixed_acceleration_(like(next_, "fixed accelerations")),
      fixed_(next_.runtime().device(), constraints.fixed(), "fixed unknowns"),
      solver_(whole_, constraints, options) {
  if (!inertia.is_linear()) throw InputError("The inertia must be linear.");
  solver_.options().progress = false;
}

void SecondOrderStepper::look_ahead(const Vector& u, double step) {
  whole_.set_rate(4 / (step * step), history_);
  solver_.look_ahead(u);
}

Result SecondOrderStepper::start(Vector& u, Vector& v, Vector& a, double time, double step) {
  require_step(step);
  constraints_.impose(u, time);
  // Forward differences, since fixed values need not be defined at earlier times.
  constexpr std::array slope{3.0, -1.5, 1.0 / 3}, curvature{-5.0, 4.0, -1.0};
  const double interval = step / 16;
  fixed_velocity_.zero();
  a.zero();
  for (int k = 0; k < std::ssize(slope); ++k) {
    find_change(u, time + (k + 1) * interval, next_);
    axpby(slope[k] / interval, next_, 1, fixed_velocity_);
    axpby(curvature[k] / (interval * interval), next_, 1, a);
  }
  copy_fixed(fixed_velocity_, v);

  Vector& force = next_;
  residual(u, a, time, force);
  scale(-1, force);
  constraints_.fill(force);
  if (norm(force) == 0) return {};
  // A mass matrix is well conditioned, so its diagonal is preconditioner enough.
  inertia_.set_rate(1, history_);
  const Jacobian mass = inertia_.jacobian({.constraints = constraints_});
  Vector free_part = whole_.space().vector("acceleration");
  Options options = solver_.options();
  options.name = "the solve for the first acceleration";
  const Result result = cg(mass, Jacobi(mass.diagonal()), force, free_part, options);
  axpby(1, free_part, 1, a);
  return result;
}

Result SecondOrderStepper::advance(Vector& u, Vector& v, Vector& a, double time, double step) {
  require_step(step);
  const double shift = 4 / (step * step);
  // Fixed unknowns take central differences about the step's end. Under the trapezoidal rule, their velocity and
  // acceleration would ring for ever after a kink in their values.
  find_change(u, time + step, next_);
  find_change(u, time + 2 * step, fixed_velocity_);
  combine(1 / (step * step), fixed_velocity_, -2 / (step * step), next_, fixed_acceleration_);
  scale(1 / (2 * step), fixed_velocity_);
  axpby(1, u, 1, next_);
  combine(1, fixed_acceleration_, -shift, next_, fixed_acceleration_);

  // The new acceleration is shift u + history.
  combine(1, u, step, v, next_);
  combine(-shift, next_, -1, a, history_);
  copy_fixed(fixed_acceleration_, history_);
  whole_.set_rate(shift, history_);
  Result result;
  try {
    result = solver_.solve(next_, time + step);
    whole_.commit(next_);
  } catch (const SolveError& error) {
    throw SolveError("In the step from t = {:g} to {:g}: {}", time, time + step, error.what());
  }
  copy(next_, u);
  axpby(step / 2, a, 1, v);
  combine(shift, u, 1, history_, a);
  axpby(step / 2, a, 1, v);
  copy_fixed(fixed_velocity_, v);
  return result;
}

void SecondOrderStepper::residual(const Vector& u, const Vector& a, double time, Vector& result) {
  copy(a, history_);
  whole_.set_time(time);
  whole_.set_rate(0, history_);
  whole_.apply(u, result);
}

void SecondOrderStepper::find_change(const Vector& u, double time, Vector& change) const {
  copy(u, change);
  constraints_.impose(change, time);
  axpby(-1, u, 1, change);
}

void SecondOrderStepper::copy_fixed(const Vector& from, Vector& to) const {
  internal::require_same_size("The second-order stepper", from.size(), to.size());
  const Index* entries = internal::in(fixed_);
  const kernel::CopyNodes<double> move{
      fixed_.size(), {internal::in(from), entries, 1, 0}, {internal::inout(to), entries, 1, 0}, 1};
  internal::for_each(to.runtime(), fixed_.size(), move);
}

}  // namespace kiln::solvers
