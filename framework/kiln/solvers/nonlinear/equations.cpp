#include "kiln/solvers/nonlinear/equations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/solvers/krylov/monitor.hpp"

namespace kiln::internal {

namespace {

// Evaluating F loses up to this many times what rounding u does.
constexpr double round_off_margin = 100;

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
  f.set_time(time_ = time);
  guess_.reset();
  result = {};
  most_iterations_ = 0;
  load_norm_.reset();
  first_round_off_.reset();
  look_ahead(u);
}

void Equations::look_ahead(const Vector& u) {
  if (std::exchange(has_begun_, true) || !u.runtime().jit().should_look_ahead()) return;
  try {
    lookahead_.emplace(f, u, options);
  } catch (const InputError&) {
    lookahead_.reset();  // The solve says so itself, if it needs what was refused.
  }
}

Vector& Equations::evaluate(const Vector& u) {
  f.apply(u, residual);
  scale(-1, residual);
  constraints.fill(residual);
  return residual;
}

void Equations::choose_norm(const Vector& u) {
  if (!f.space().has_fields()) return;
  linearize(u);
  copy(u, guess_.emplace(like(u, "first guess")));
}

LinearSolver& Equations::linearize(const Vector& u) {
  if (std::optional<Vector> change = std::exchange(guess_, {})) {
    axpby(-1, u, 1, *change);
    if (norm(*change) == 0) return *linear_;
  }
  if (!linear_) {
    linear_.emplace(f.jacobian(u, {.constraints = constraints}), options, f.is_linear());
  } else if (!f.is_linear()) {
    linear_->jacobian().linearize_at(u);
  }
  if (lookahead_) lookahead_->follow(linear_->jacobian());
  policy_.set_up(*linear_, u, !first_round_off_);
  if (!first_round_off_) {
    linear_->fix_norm();
    first_round_off_ = linear_->round_off(u);
  }
  return *linear_;
}

void Equations::resume(const SolverSnapshot& earlier) {
  if (const std::optional<Vector> u = policy_.resume(earlier)) {
    first_round_off_.reset();
    linearize(*u);
  }
}

// The loads alone, without the forces that fixed values or a first guess make. Among several fields the fixed
// values of one are loads on another, as an inflow is on the pressure.
double Equations::load_norm() {
  if (!load_norm_) {
    Vector loads = like(residual, "loads");
    Vector rest = f.space().vector();
    if (f.space().has_fields()) constraints.impose(rest, time_);
    f.apply(rest, loads);
    constraints.fill(loads);
    load_norm_ = norm_of(loads);
  }
  return std::isfinite(*load_norm_) ? *load_norm_ : first_norm_;
}

double Equations::balance(double norm) {
  const double imbalance = linear_->remove_imbalance(residual);
  if (imbalance == 0) return norm;
  const double rounding = std::max(*first_round_off_, std::numeric_limits<double>::epsilon() * first_norm_);
  const double harmless = std::max(options.tolerance * load_norm(), round_off_margin * rounding);
  if (imbalance > std::max(harmless, quadrature_error * load_norm())) {
    const std::string hint =
        f.space().has_fields()
            ? " The fixed values of one field may be loads on another, as a net inflow is on a pressure."
            : "";
    if (!f.is_linear() && hint.empty()) {
      fail(
          "the Jacobian is singular at this guess, as that of radiation alone is at 0. Give another first guess "
          "(`initial` in a deck), or fix a value on some boundary.");
    }
    fail(fmt::format(
        "the problem is singular and has no solution{}. No fixed value holds it in place, and its sources or "
        "loads do not balance (they are out by {:.1e} of their norm). Fix a value on some boundary, or "
        "balance them.{}",
        f.is_linear() ? "" : " near this guess", imbalance / load_norm(), hint));
  }
  if (imbalance > harmless && !std::exchange(has_told_of_imbalance_, true)) {
    residual.runtime().log().notice("the problem is singular, and {:.1e} of its load was dropped to balance it.",
                                    imbalance / load_norm());
  }
  return norm_of(residual);
}

solvers::Ending Equations::correct(Vector& x, double norm, double reduction, int max_iterations) {
  const double useful = std::max(0.9 * target(), 0.1 * *first_round_off_) / norm;
  const solvers::Stop stop{std::min(std::max(reduction, useful), 0.5), max_iterations,
                           options.progress && f.is_linear()};
  const solvers::Ending ending = linear_->solve(residual, x, stop);
  result.linear_iterations += ending.iterations;
  most_iterations_ = std::max(most_iterations_, ending.iterations);
  return ending;
}

double Equations::step(Vector& u, const Vector& correction) {
  constexpr int most_halvings = 20;
  axpby(1, correction, 1, u);
  double length = norm_of(evaluate(u));
  for (int halvings = 1; halvings <= most_halvings && !std::isfinite(length); ++halvings) {
    axpby(-std::ldexp(1.0, -halvings), correction, 1, u);
    length = norm_of(evaluate(u));
  }
  if (!f.is_linear()) ++result.newton_iterations;
  result.residual = length / first_norm_;
  return length;
}

bool Equations::is_round_off(double norm, const Vector& u) const {
  return norm <= round_off_margin * linear_->round_off(u);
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
  if (linear_) used.preconditioner = linear_->preconditioner().kind();
  return internal::explain(ending, norm / first_norm_, used);
}

}  // namespace kiln::internal
