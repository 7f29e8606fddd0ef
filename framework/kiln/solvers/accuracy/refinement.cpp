#include "kiln/solvers/accuracy/refinement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kiln/operator/terms/operator_state.hpp"

namespace kiln::internal {
namespace {

using solvers::Ending;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

bool is_displacement(const Operator& f) {
  const std::optional<NearNullSpace>& stated = f.state().near_null_space;
  return stated && *stated && !f.space().has_fields() && f.space().components() == f.space().dimension();
}

// Unless the operator has said that it has no modes but constants.
bool may_bend(const Operator& f) {
  const std::optional<NearNullSpace>& stated = f.state().near_null_space;
  return f.space().components() > 1 && (!stated || *stated);
}

}  // namespace

Refinement::Refinement(Equations& equations) : equations_(equations), gauge_(equations.f.space()) {}

void Refinement::prepare() {
  if (!bound_) bound_.emplace(equations_.f.space(), may_bend(equations_.f), gauge_);
  bound_->survey_diagonal(equations_.linear());
}

double Refinement::target() const { return std::max(1e-6, 100 * equations_.options.tolerance); }

bool Refinement::is_short(const Vector& step, const Vector& u) {
  Magnitudes allowed = allowed_for(gauge_.largest(u));
  constexpr double short_step = 0.1;
  for (double& each : allowed) each *= short_step / target();
  return excess(gauge_.largest(step), allowed) <= 1;
}

Magnitudes Refinement::allowed_for(const Magnitudes& sizes) const {
  // One direction of a displacement is often zero.
  const double least = is_displacement(equations_.f) ? 1e-5 * std::ranges::max(sizes) : 0;
  Magnitudes allowed(sizes.size());
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    // Where the solution is zero, each step leaves a share of the last.
    const bool has_vanished = sizes[c] <= epsilon * guess_[c];
    allowed[c] = has_vanished ? epsilon * guess_[c] : target() * std::max(sizes[c], least);
  }
  return allowed;
}

// Solves J error = residual. Each round removes what dominates the residual's norm, and so uncovers the next scale. The
// residual is updated and not recomputed, so it can fall below the round-off of u. Returns whether the result is sure.
bool Refinement::find_error(const Vector& u, Vector& error) {
  LinearSolver& linear = equations_.linearize(u);
  equations_.balance(equations_.norm_of(equations_.residual));
  Vector left = like(u, "error estimate"), step = like(u, "error estimate");
  copy(equations_.residual, left);
  error.zero();
  constexpr int most_rounds = 12;
  for (int round = 0, iterations = equations_.most_iterations(); round < most_rounds; ++round) {
    // An error far above the target need only be known to a few digits.
    combine(1, u, 1, error, step);
    Magnitudes allowed = allowed_for(gauge_.largest(step));
    const Magnitudes found = gauge_.largest(error);
    for (std::size_t c = 0; c < allowed.size(); ++c) allowed[c] = std::max(allowed[c], 1e-3 * found[c]);
    const double too_large = bound_->excess(linear, left, allowed, iterations);
    if (too_large <= 1) return true;

    step.zero();
    copy(left, equations_.residual);
    const Ending ending = linear.solve(equations_.residual, step,
                                       {std::clamp(0.3 / too_large, 1e-10, 0.1), equations_.options.max_iterations});
    equations_.result.linear_iterations += ending.iterations;
    if (ending.reason != Ending::Reason::converged && linear.falls_back(ending)) continue;
    if (!(ending.reduction < 0.5) ||
        (ending.reason != Ending::Reason::converged && ending.reason != Ending::Reason::stagnated))
      return false;
    axpby(1, step, 1, error);
    scale(-1, step);
    linear.jacobian().apply_add(step, left);
    linear.remove_imbalance(left);
    iterations = std::max(iterations, ending.iterations);
  }
  return false;
}

// The largest relative error, once it has stopped falling. A component that is no more than its own error is zero, if
// the round-off of the first guess or of the other components explains it.
double Refinement::unexplained(const Magnitudes& errors, const Magnitudes& sizes) const {
  // Times the root of its diagonal, every component has the same unit.
  const Magnitudes& diagonal = bound_->diagonal();
  double joint = 0;
  for (std::size_t c = 0; c < sizes.size(); ++c) joint = std::max(joint, sizes[c] * std::sqrt(diagonal[c]));
  Magnitudes allowed = allowed_for(sizes);
  constexpr double noise = 1e-10;
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    if (sizes[c] > 100 * errors[c]) continue;
    if (is_displacement(equations_.f)) allowed[c] = std::max(allowed[c], 0.1 * target() * std::ranges::max(sizes));
    allowed[c] = std::max({allowed[c], noise * guess_[c], noise * joint / std::sqrt(diagonal[c])});
  }
  return target() * excess(errors, allowed);
}

std::optional<std::string> Refinement::finish(Vector& u, bool meets_tolerance) {
  const auto region = u.runtime().time("accuracy");
  prepare();
  Magnitudes sizes = gauge_.largest(u);
  if (bound_->excess(equations_.linear(), equations_.residual, allowed_for(sizes), equations_.most_iterations()) <= 1)
    return {};

  const bool is_linear = equations_.f.is_linear();
  Vector error = like(u, "error estimate");
  Magnitudes previous(sizes.size(), std::numeric_limits<double>::infinity());
  for (int step = 0;; ++step) {
    if (!find_error(u, error)) {
      return give_up("the iteration that should confirm its accuracy did not converge", meets_tolerance);
    }
    const Magnitudes errors = gauge_.largest(error), allowed = allowed_for(sizes);
    const double too_large = excess(errors, allowed);
    if (too_large <= 1 && !bound_->is_jacobian_sound()) {
      return give_up("double precision cannot show that its error is small", meets_tolerance);
    }
    if (too_large <= 1 && step == 0) return {};
    // Far from a root Newton's steps need not shrink.
    const bool may_stall = is_linear || target() * too_large < 0.01;
    const bool has_stalled = may_stall && too_large > excess(previous, allowed) / 2;
    if (too_large > 1 && (has_stalled || step == equations_.options.max_newton_iterations)) {
      const double share = unexplained(errors, sizes);
      if (share <= 3 * target()) return {};
      return give_up(
          fmt::format("its error is about {:.0e} of its size, and {}", share,
                      has_stalled ? "double precision can do no better" : "Newton's method did not reduce that"),
          meets_tolerance);
    }

    const double length = equations_.step(u, error);
    if (!std::isfinite(length)) return equations_.explain({Ending::Reason::not_finite}, length);
    if (too_large <= 1) return {};
    sizes = gauge_.largest(u);
    previous = errors;
  }
}

std::optional<std::string> Refinement::give_up(const std::string& reason, bool meets_tolerance) {
  constexpr const char* causes = "Very large contrasts, very thin parts and a body that is barely held can cause this.";
  if (!meets_tolerance) {
    return fmt::format("round-off stopped the residual at {:.1e}; {}. {}", equations_.result.residual, reason, causes);
  }
  if (!std::exchange(has_warned_, true)) {
    equations_.residual.runtime().log().warning("The result of {} may be wrong: {}. {}", equations_.options.name,
                                                reason, causes);
  }
  return {};
}

}  // namespace kiln::internal
