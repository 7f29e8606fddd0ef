#include "kiln/solvers/step_solver.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/solvers/krylov/monitor.hpp"
#include "kiln/solvers/linear/linear_solver.hpp"
#include "kiln/solvers/linear/projection.hpp"

namespace kiln::solvers {

namespace {

using Reason = Ending::Reason;

Jacobian first_jacobian(const Operator& f, const JacobianOptions& options) {
  return f.is_linear() ? f.jacobian(options) : f.jacobian(f.space().vector(), options);
}

}  // namespace

struct StepSolver::State {
  Operator f;
  Constraints constraints;
  Options options;
  internal::LinearSolver linear;
  Vector residual;
  std::optional<internal::Projection> projection;
  int last_iterations = 0;

  /// Sets the residual to -F(u), and returns its norm.
  double evaluate(const Vector& u) {
    f.apply(u, residual);
    scale(-1, residual);
    constraints.fill(residual);
    linear.remove_imbalance(residual);
    return norm(residual);
  }

  void follow_jacobian(const Vector& u) {
    linear.jacobian().linearize_at(u);
    if (!linear.is_stale()) return;
    const bool is_first = !linear.is_built();
    if (projection && !is_first) projection->forget();
    // Longer steps may need another preconditioner than the first ones did.
    constexpr int many_iterations = 50;
    // A resumed run has only the present Jacobian to build from.
    const bool rebuilds = is_first || u.runtime().options().reproducible || last_iterations > many_iterations ||
                          linear.is_due_for_rebuild();
    rebuilds ? linear.rebuild() : linear.update();
    if (!is_first) return;
    // A flow at rest has nothing to solve, and `kiln check` must still meet every kernel.
    copy(internal::random_vector(constraints), residual);
    linear.remove_imbalance(residual);
    linear.warm_up(residual);
  }

  /// Adds to x what takes the residual, whose norm is given, to the target.
  Ending iterate(Vector& x, double length, double target, int max_iterations) {
    return linear.solve(residual, x, {std::min(target / length, 0.5), max_iterations});
  }

  Ending correct(Vector& u, double length, double target, int max_iterations) {
    if (!projection) return iterate(u, length, target, max_iterations);
    Vector& correction = projection->guess(linear.jacobian(), residual);
    linear.remove_imbalance(residual);
    const double left = norm(residual);
    Ending ending = iterate(correction, left, target, max_iterations);
    ending.reduction *= left / length;
    axpby(1, correction, 1, u);
    if (ending.reason == Reason::converged) projection->keep(linear.jacobian(), residual);
    return ending;
  }
};

StepSolver::StepSolver(const Operator& f, const Constraints& constraints, const StepSolverOptions& options)
    : state_(new State{f,
                       constraints,
                       options.solver,
                       {first_jacobian(f, {constraints, options.tangent}), options.solver, f.is_linear()},
                       Vector(f.space().runtime(), f.space().size(), "residual")}) {
  internal::check(options.solver);
  if (options.projected != 0) state_->projection.emplace(constraints, options.projected);
}

StepSolver::StepSolver(StepSolver&&) noexcept = default;
StepSolver& StepSolver::operator=(StepSolver&&) noexcept = default;
StepSolver::~StepSolver() = default;

Result StepSolver::solve(Vector& u, double change) {
  State& state = *state_;
  const Options& options = state.options;
  state.follow_jacobian(u);
  double length = state.evaluate(u);
  const double whole = length + change;
  Result result;
  while (length != 0) {
    const Ending ending =
        state.correct(u, length, options.tolerance * whole, options.max_iterations - result.linear_iterations);
    result.linear_iterations += ending.iterations;
    result.residual = ending.reduction * length / whole;
    if (ending.reason == Reason::converged) break;
    if (ending.reason == Reason::not_finite || !state.linear.falls_back(ending)) {
      Options used = options;
      used.preconditioner = state.linear.preconditioner().kind();
      throw SolveError(internal::failure(options, internal::explain(ending, result.residual, used)));
    }
    length = state.evaluate(u);
  }
  state.last_iterations = result.linear_iterations;
  return result;
}

Options& StepSolver::options() { return state_->options; }

std::string StepSolver::method() const { return state_->linear.method(); }

Carried StepSolver::carried() const { return state_->projection ? state_->projection->carried() : Carried(); }

}  // namespace kiln::solvers
