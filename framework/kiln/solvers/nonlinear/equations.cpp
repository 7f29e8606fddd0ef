#include "kiln/solvers/nonlinear/equations.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/operator/terms/operator_state.hpp"
#include "kiln/solvers/krylov/monitor.hpp"

namespace kiln::internal {

namespace {

// Evaluating F loses up to this many times what rounding u does.
constexpr double round_off_margin = 100;

std::shared_ptr<Vector> copy_of(const Vector& original) {
  auto kept = std::make_shared<Vector>(like(original, "preconditioner's state"));
  copy(original, *kept);
  return kept;
}

}  // namespace

Equations::Equations(const Operator& f, const Constraints& constraints, solvers::Options options)
    : f(f),
      constraints(constraints),
      options(std::move(options)),
      residual(f.space().runtime(), f.space().size(), "residual") {
  check(this->options);
  if (!(constraints.space() == f.space()))
    throw InputError("The constraints belong to another space than the operator.");
}

void Equations::begin(const Vector& u, double time) {
  check(options);
  require_same_size("A solve", residual.size(), u.size());
  f.set_time(time);
  result = {};
  first_round_off_.reset();
}

Vector& Equations::evaluate(const Vector& u) {
  f.apply(u, residual);
  scale(-1, residual);
  constraints.fill(residual);
  return residual;
}

LinearSolver& Equations::linearize(const Vector& u) {
  if (!linear_) {
    linear_.emplace(f.jacobian(u, {.constraints = constraints}), options);
  } else if (!f.is_linear()) {
    linear_->jacobian().linearize_at(u);
  }
  if (linear_->update(forgets_set_up()) && keeps_set_up_) note_set_up(u);
  if (!first_round_off_) first_round_off_ = linear_->round_off(u);
  return *linear_;
}

// A reproducible solve may take nothing from earlier ones that a resumed run would lack.
bool Equations::forgets_set_up() const {
  const bool starts_solve = !first_round_off_;
  return starts_solve && residual.runtime().options().reproducible && !set_up_point();
}

void Equations::note_set_up(const Vector& u) {
  const Operator::State& state = f.state();
  set_up_point_ = {state.clock.time, state.clock.shift};
  if (f.is_linear()) return;
  set_up_point_->u = copy_of(u);
  set_up_point_->history = copy_of(*state.history);
}

void Equations::keep_set_up(const std::optional<SetUpPoint>& earlier) {
  keeps_set_up_ = residual.runtime().options().reproducible;
  // The deck may have become nonlinear since.
  if (!keeps_set_up_ || !earlier || !(f.is_linear() || (earlier->u && earlier->history))) return;
  const Vector u = f.is_linear() ? f.space().vector() : earlier->u->share();
  f.set_rate(earlier->shift, f.is_linear() ? u : *earlier->history);
  begin(u, earlier->time);
  linearize(u);
}

std::optional<SetUpPoint> Equations::set_up_point() const {
  return linear_ && !linear_->has_fallen_back() ? set_up_point_ : std::nullopt;
}

double Equations::balance(double norm) {
  const double imbalance = linear_->remove_imbalance(residual);
  if (imbalance == 0) return norm;
  constexpr double quadrature_error = 1e-5;
  const double harmless = std::max(target(), round_off_margin * *first_round_off_);
  if (imbalance > std::max(harmless, quadrature_error * first_norm_)) {
    if (!f.is_linear()) {
      fail(
          "the Jacobian is singular at this guess, as that of radiation alone is at 0. Give another first guess "
          "(`initial` in a deck), or fix a value on some boundary.");
    }
    fail(
        fmt::format("the problem is singular and has no solution. No fixed value holds it in place, and its sources or "
                    "loads do not balance (they are out by {:.1e} of their norm). Fix a value on some boundary, or "
                    "balance them.",
                    imbalance / first_norm_));
  }
  if (imbalance > harmless && !std::exchange(has_told_of_imbalance_, true)) {
    residual.runtime().log().notice("the problem is singular, and {:.1e} of its load was dropped to balance it.",
                                    imbalance / first_norm_);
  }
  return kiln::norm(residual);
}

solvers::Ending Equations::correct(Vector& x, double norm, double reduction, int max_iterations) {
  const double useful = std::max(0.9 * target(), 0.1 * *first_round_off_) / norm;
  const solvers::Stop stop{std::min(std::max(reduction, useful), 0.5), max_iterations,
                           options.progress && f.is_linear()};
  const solvers::Ending ending = linear_->solve(residual, x, stop);
  result.linear_iterations += ending.iterations;
  return ending;
}

bool Equations::is_solved(double norm, double previous_norm, const Vector& u) {
  result.residual = norm == 0 ? 0 : norm / first_norm_;
  if (norm <= target()) return true;
  if (!first_round_off_ || !(norm > previous_norm / 2)) return false;
  // An iterate that has run away has a large round-off of its own, which must not pass for convergence.
  constexpr double least_reduction = 1e-4;
  const double limit = std::max(round_off_margin * *first_round_off_,
                                std::min(round_off_margin * linear_->round_off(u), least_reduction * first_norm_));
  if (norm > limit) return false;
  if (options.progress) {
    residual.runtime().log().notice("round-off ends {} at a residual of {:.1e}, above the tolerance of {:g}.",
                                    options.name, result.residual, options.tolerance);
  }
  return true;
}

void Equations::fail(const std::string& reason) const { throw SolveError(failure(options, reason)); }

std::string Equations::explain(const solvers::Ending& ending, double norm) const {
  solvers::Options used = options;
  if (linear_) used.preconditioner = linear_->preconditioner();
  return internal::explain(ending, norm / first_norm_, used);
}

}  // namespace kiln::internal
