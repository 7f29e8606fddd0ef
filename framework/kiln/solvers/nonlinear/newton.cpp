#include "kiln/solvers/nonlinear/newton.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kiln/operator/terms/operator_state.hpp"

namespace kiln::internal {

using solvers::Ending;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// The forcing term is the share of the residual that a Newton step's linear solve may leave.
constexpr double first_forcing = 1e-4;

// Eisenstat and Walker's second choice: solving a little better than the next step is expected to do keeps the
// convergence quadratic.
double next_forcing(double norm, double previous) {
  return std::min(1e-2, 0.1 * (norm / previous) * (norm / previous));
}

}  // namespace

Newton::Newton(Equations& equations, Refinement& refinement)
    : equations_(equations),
      refinement_(refinement),
      reached_(like(equations.residual, "Newton state")),
      first_residual_(like(reached_, "Newton first residual")),
      jump_(like(reached_, "Newton fixed values")),
      right_side_(like(reached_, "Newton residual")),
      step_(like(reached_, "Newton step")) {}

void Newton::solve(Vector& u, double time) {
  time_ = time;
  if (!prepare(u)) return;
  // With a direct solver a failed step costs little, and a buckling load is passed only in very short ones.
  const auto shortest = [&] {
    return equations_.linear().preconditioner().kind() == solvers::Preconditioner::direct ? 1.0 / 16384 : 1.0 / 256;
  };
  for (double done = 0, increment = 1; done < 1;) {
    load_ = std::min(1.0, done + increment);
    if (increment < 1 && equations_.options.progress) u.runtime().log().progress("  load {:g}", load_);
    // A state at points mostly stands for a switch, such as that from elastic to plastic.
    const bool has_kinks = equations_.options.has_kinks || equations_.f.has_point_state();
    const bool is_reached = has_kinks && reach(u, done, Search::bisection);
    // The residual may well rise for a step or two, as when a slender body turns, and a line search would then crawl.
    if (is_reached || reach(u, done, Search::full_steps) || reach(u, done, Search::backtracking)) {
      copy(u, reached_);
      done = load_;
      increment *= 1.5;
    } else if (increment = (load_ - done) / 2; increment < shortest()) {
      const bool floats = equations_.constraints.global_count() == 0;
      if (const std::string& note = equations_.f.state().limit_note; !note.empty() && !floats) {
        equations_.fail(
            fmt::format("Newton's method got no further than {:.1f}% of the way to this load. {}", 100 * done, note));
      }
      equations_.fail(fmt::format(
          "Newton's method got no further than {:.1f}% of the load, even in small steps: {} Check that a "
          "solution exists{}, or start nearer to it with a better first guess{}.",
          100 * done, last_failure_, floats ? " (no value is fixed, so steady sources or loads must balance)" : "",
          equations_.f.state().history ? " or a shorter time step" : ""));
    }
  }
}

// Returns false if the first guess is the solution.
bool Newton::prepare(Vector& u) {
  equations_.choose_norm(u);
  copy(u, reached_);
  equations_.constraints.impose(u, time_);
  combine(1, u, -1, reached_, jump_);
  const double jump = norm(jump_), first = equations_.norm_of(equations_.evaluate(u));
  equations_.set_first_norm(first);
  if (first == 0) return false;

  has_jump_ = jump > 0;
  if (has_jump_ && !std::isfinite(norm(equations_.evaluate(reached_)))) {
    has_jump_ = false;
    copy(u, reached_);
    equations_.evaluate(u);
  }
  if (!std::isfinite(jump) || (!has_jump_ && !std::isfinite(first))) {
    equations_.fail(equations_.explain({Ending::Reason::not_finite}, first));
  }
  copy(equations_.residual, first_residual_);
  return true;
}

bool Newton::reach(Vector& u, double from, Search search) {
  copy(reached_, u);
  return (!has_jump_ || move_fixed_values(u, load_ - from)) && iterate(u, search);
}

bool Newton::accept(Vector& u, bool meets_tolerance) {
  if (!is_stable(u)) return false;
  if (load_ < 1) return true;
  if (!refinement_.is_short(step_, u)) equations_.linearize(u);
  const std::optional<std::string> failure = refinement_.finish(u, meets_tolerance);
  return !failure || give_up(*failure);
}

// A direct solver also finds roots that nature does not, such as a straight column past its buckling load. Where the
// load was raised from a stable state, shorter load steps stay on the stable branch.
bool Newton::is_stable(const Vector& u) {
  const PreconditionerChoice& preconditioner = equations_.linear().preconditioner();
  if (preconditioner.is_positive_definite().value_or(true) || !equations_.linear().jacobian().is_symmetric())
    return true;
  equations_.linearize(reached_);
  const bool was_stable = preconditioner.is_positive_definite().value_or(false);
  equations_.linearize(u);
  if (!was_stable || preconditioner.is_positive_definite().value_or(true)) return true;
  return give_up("the solution that it found is unstable, as past a buckling load.");
}

// By a linearised step, which takes the free unknowns along: moved alone, fixed ones could turn elements inside out.
bool Newton::move_fixed_values(Vector& u, double share) {
  LinearSolver& linear = equations_.linearize(u);
  evaluate(u);
  axpby(-share, jump_, 0, step_);
  linear.jacobian().apply_add(step_, equations_.residual);
  const double length = equations_.norm_of(equations_.residual);
  if (!std::isfinite(equations_.first_norm())) equations_.set_first_norm(length);
  if (!find_step(linear, equations_.balance(length), first_forcing)) return false;
  axpby(1, step_, 1, u);
  axpby(share, jump_, 1, u);
  if (load_ == 1) equations_.constraints.impose(u, time_);
  return true;
}

bool Newton::iterate(Vector& u, Search search) {
  const solvers::Options& options = equations_.options;
  double norm = evaluate(u), previous = infinity, best = norm, forcing = first_forcing;
  if (!std::isfinite(norm)) return give_up("the residual was NaN or infinite.");
  // A load on the way to the whole one needs only a rough solution.
  const double enough = load_ < 1 ? 1e-4 * norm : 0;
  for (int iteration = 0, since_best = 0;; ++iteration) {
    if (options.progress) {
      u.runtime().log().progress("  Newton {:2}  residual {:.2e}  after {} linear iterations",
                                 equations_.result.newton_iterations, norm / equations_.first_norm(),
                                 equations_.result.linear_iterations);
    }
    if (norm <= enough || equations_.is_solved(norm, previous, u)) return accept(u, true);
    if (load_ == 1 && norm > previous / 2 && equations_.is_round_off(norm, u)) return accept(u, false);
    constexpr int patience = 4;
    if (since_best == patience && search != Search::bisection) return give_up("the residual grew.");
    // Each point that crosses a kink may take an iteration of its own.
    if (iteration / (search == Search::bisection ? 8 : 1) == options.max_newton_iterations)
      return give_up(fmt::format("{} iterations were not enough.", iteration));

    LinearSolver& linear = equations_.linearize(u);
    const double balanced = equations_.balance(norm);
    if (balanced < norm && equations_.is_solved(balanced, infinity, u)) return accept(u, true);
    if (!find_step(linear, balanced, forcing)) return false;
    previous = std::exchange(
        norm, search == Search::bisection ? bisect(u) : take_step(u, search == Search::backtracking ? norm : infinity));
    if (!std::isfinite(norm)) return give_up("no step along Newton's direction lowered the residual.");

    forcing = next_forcing(norm, previous);
    since_best = norm < best ? 0 : since_best + 1;
    best = std::min(best, norm);
  }
}

bool Newton::find_step(LinearSolver& linear, double norm, double forcing) {
  copy(equations_.residual, right_side_);
  Ending ending;
  do {
    step_.zero();
    copy(right_side_, equations_.residual);
    ending = equations_.correct(step_, norm, forcing, equations_.options.max_iterations);
  } while (linear.falls_back(ending));
  const bool is_first = equations_.result.newton_iterations++ == 0;
  // Even a stalled solve gives a direction worth trying.
  if (ending.reason == Ending::Reason::converged ||
      (ending.reason == Ending::Reason::stagnated && ending.reduction < 0.5)) {
    return true;
  }
  // A smaller load would meet the first Jacobian again.
  const std::string reason = equations_.explain(ending, ending.reduction * norm);
  if (is_first)
    equations_.fail("in Newton's first step, " + reason + " Another first guess (`initial` in a deck) may help.");
  return give_up("in a linear solve, " + reason);
}

// Armijo's line search: halves the step until the residual is finite and beats the given norm. Returns its norm, or
// infinity.
double Newton::take_step(Vector& u, double norm_to_beat) {
  constexpr int most_halvings = 8;
  double length = 1;
  axpby(length, step_, 1, u);
  for (int halvings = 0; halvings <= most_halvings; ++halvings) {
    const double norm = evaluate(u);
    if (norm < (1 - 1e-4 * length) * norm_to_beat) return norm;
    length /= 2;
    axpby(-length, step_, 1, u);
  }
  return infinity;
}

// Goes along the step to where the residual is about orthogonal to it. If F is the gradient of a convex energy, that is
// the energy's least value, which bisection finds however narrow the range in which F is steep. Returns the norm there.
double Newton::bisect(Vector& u) {
  constexpr int most_halvings = 60;
  const double first_slope = dot(step_, right_side_);
  Vector& start = right_side_;
  copy(u, start);
  double short_of = 0, beyond = 1, length = 1;
  for (int halvings = 0;; ++halvings) {
    combine(1, start, length, step_, u);
    const double norm = evaluate(u), slope = dot(step_, equations_.residual) / first_slope;
    // Ending just past the least value puts the point that met a kink on its steep side, where the next step sees it.
    const bool is_near = slope > -0.5 && (slope <= 0 || halvings == 0);
    if (is_near || !(first_slope > 0) || halvings == most_halvings) return norm;
    (slope > 0 ? short_of : beyond) = length;
    length = (short_of + beyond) / 2;
  }
}

double Newton::evaluate(const Vector& u) {
  Vector& residual = equations_.evaluate(u);
  if (load_ < 1) axpby(load_ - 1, first_residual_, 1, residual);
  return equations_.norm_of(residual);
}

bool Newton::give_up(std::string reason) {
  last_failure_ = std::move(reason);
  return false;
}

}  // namespace kiln::internal
