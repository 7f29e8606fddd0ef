#include "kiln/solvers/implicit_stepper.hpp"

#include <cmath>
#include <numbers>

#include "kiln/core/error.hpp"

namespace kiln::solvers {

ImplicitStepper::ImplicitStepper(const Operator& f, const Constraints& constraints, const Options& options,
                                 Stages* stages)
    : f_(f),
      stage_(f.space().vector("stage")),
      history_(f.space().vector("history")),
      solver_(f, constraints, options),
      stages_(stages) {
  solver_.options().progress = false;
  solver_.options().has_kinks = stages != nullptr;
}

void ImplicitStepper::look_ahead(const Vector& u, double step) {
  f_.set_rate(1 / step, history_);
  solver_.look_ahead(u);
}

// Both stages have the rate (U - known) / (gamma step), and so one Jacobian. The second is the result.
Result ImplicitStepper::advance(Vector& u, double time, double step) {
  if (!(step > 0 && std::isfinite(step))) throw InputError("A time step must be positive and finite, but is {}.", step);
  constexpr double gamma = 1 - 1 / std::numbers::sqrt2, carried = (1 - gamma) / gamma;
  static_assert(carried - Stages::carried < 1e-14 && Stages::carried - carried < 1e-14);
  // A state at points goes from the step's start to its end in one go, so two stages would gain no order, and would
  // lose what the form conserves between it and u.
  const bool has_two_stages = !f_.has_point_state();
  const double first_length = has_two_stages ? gamma * step : step, shift = 1 / first_length;
  result_ = {};
  try {
    copy(u, stage_);
    axpby(-shift, u, 0, history_);
    f_.set_rate(shift, history_);
    if (stages_ != nullptr) {
      copy(u, stages_->start);
      copy(u, stages_->first);
    }
    result_ = solver_.solve(stage_, time + first_length);
    if (has_two_stages) {
      combine(-shift * (1 - carried), u, -shift * carried, stage_, history_);
      if (stages_ != nullptr) copy(stage_, stages_->first);
      result_ += solver_.solve(stage_, time + step);
    }
    f_.commit(stage_);
    copy(stage_, u);
    has_advanced_ = true;
    return result_;
  } catch (const SolveError& error) {
    result_ += solver_.result();
    throw SolveError("In the step from t = {:g} to {:g}: {}", time, time + step, error.what());
  }
}

}  // namespace kiln::solvers
