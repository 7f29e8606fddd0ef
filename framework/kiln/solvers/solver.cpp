#include "kiln/solvers/solver.hpp"

#include <cmath>
#include <limits>

#include "kiln/operator/terms/operator_state.hpp"
#include "kiln/solvers/nonlinear/adjoint.hpp"
#include "kiln/solvers/nonlinear/equations.hpp"
#include "kiln/solvers/nonlinear/newton.hpp"

namespace kiln::solvers {

namespace {

// Recurrences drift, so the iteration starts again from the true residual until that is small enough.
void solve_linear(internal::Equations& equations, internal::Refinement& refinement, Vector& u, double time) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  equations.constraints.impose(u, time);
  equations.choose_norm(u);
  double length = equations.norm_of(equations.evaluate(u)), previous = infinity;
  equations.set_first_norm(length);
  const auto refine = [&](bool meets_tolerance) {
    if (const std::optional<std::string> failure = refinement.finish(u, meets_tolerance)) equations.fail(*failure);
  };
  for (Ending ending; length != 0;) {
    if (!std::isfinite(length)) equations.fail(equations.explain({Ending::Reason::not_finite}, length));
    internal::LinearSolver& linear = equations.linearize(u);
    length = equations.balance(length);
    if (equations.is_solved(length, previous, u)) return refine(true);
    const bool has_converged = ending.reason == Ending::Reason::converged;
    // In a very slender body the forces within so far exceed the loads that even their round-off does.
    if (has_converged && length > previous / 2 && equations.is_round_off(length, u)) return refine(false);
    const bool goes_on = has_converged ? length < previous : linear.falls_back(ending);
    if (!goes_on) equations.fail(equations.explain(ending, length));

    ending = equations.correct(u, length, 0, equations.options.max_iterations - equations.result.linear_iterations);
    previous = length;
    length = equations.norm_of(equations.evaluate(u));
  }
  equations.result.residual = 0;
}

}  // namespace

struct Solver::State {
  internal::Equations equations;
  internal::Refinement refinement{equations};
  internal::Newton newton{equations, refinement};
  std::optional<internal::Adjoint> adjoint = {};  ///< From the first gradient on.
};

Solver::Solver(const Operator& f, const Constraints& constraints, const Options& options)
    : state_(new State{{f, constraints, options}}) {}

Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

void Solver::prepare(Vector& u, double time) {
  internal::Equations& equations = state_->equations;
  if (!equations.f.is_linear()) return;
  equations.begin(u, time);
  equations.constraints.impose(u, time);
  if (!std::isnormal(norm(equations.evaluate(u)))) return;
  equations.linearize(u).warm_up(equations.residual);
  state_->refinement.prepare();
}

Result Solver::solve(Vector& u, double time) {
  internal::Equations& equations = state_->equations;
  equations.begin(u, time);
  state_->refinement.begin(u);
  equations.f.is_linear() ? solve_linear(equations, state_->refinement, u, time) : state_->newton.solve(u, time);
  return equations.result;
}

Gradient Solver::gradient(const Objective& objective, const Vector& u) {
  const Operator& f = state_->equations.f;
  if (f.has_point_state()) throw InputError("An operator with a state at points has no gradient.");
  internal::require_same_size("A gradient", u.size(), f.space().size());
  const Vector* reaction = objective.reaction_weights();
  const Vector slope =
      reaction != nullptr ? f.transposed_derivative(u, *reaction) : objective.derivative(u, f.state().clock.time);
  Vector weights = like(u, "adjoint");
  if (!state_->adjoint) state_->adjoint.emplace(state_->equations);
  const Result result = state_->adjoint->solve(u, slope, weights);
  reaction != nullptr ? axpby(1, *reaction, -1, weights) : scale(-1, weights);
  return {f,
          state_->equations.constraints,
          objective,
          u,
          std::move(weights),
          result,
          state_->equations.linear().null_space().basis()};
}

void Solver::look_ahead(const Vector& u) { state_->equations.look_ahead(u); }

Options& Solver::options() { return state_->equations.options; }

void Solver::resume(const internal::SolverSnapshot& earlier) { state_->equations.resume(earlier); }

internal::SolverSnapshot Solver::snapshot() const { return state_->equations.snapshot(); }

Result Solver::result() const { return state_->equations.result; }

std::string Solver::method() const { return state_->equations.method(); }

}  // namespace kiln::solvers
