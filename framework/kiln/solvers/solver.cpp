#include "kiln/solvers/solver.hpp"

#include <cmath>
#include <limits>

#include "kiln/solvers/nonlinear/equations.hpp"
#include "kiln/solvers/nonlinear/newton.hpp"

namespace kiln::solvers {

namespace {

// Recurrences drift, so the iteration starts again from the true residual until that is small enough.
void solve_linear(internal::Equations& equations, Vector& u, double time) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  equations.constraints.impose(u, time);
  double length = norm(equations.evaluate(u)), previous = infinity;
  equations.set_first_norm(length);
  for (Ending ending; length != 0;) {
    if (!std::isfinite(length)) equations.fail(equations.explain({Ending::Reason::not_finite}, length));
    internal::LinearSolver& linear = equations.linearize(u);
    length = equations.balance(length);
    if (equations.is_solved(length, previous, u)) return;
    const bool goes_on = ending.reason == Ending::Reason::converged ? length < previous : linear.falls_back(ending);
    if (!goes_on) equations.fail(equations.explain(ending, length));

    ending = equations.correct(u, length, 0, equations.options.max_iterations - equations.result.linear_iterations);
    previous = length;
    length = norm(equations.evaluate(u));
  }
  equations.result.residual = 0;
}

}  // namespace

struct Solver::State {
  internal::Equations equations;
  internal::Newton newton{equations};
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
  if (std::isnormal(norm(equations.evaluate(u)))) equations.linearize(u).warm_up(equations.residual);
}

Result Solver::solve(Vector& u, double time) {
  internal::Equations& equations = state_->equations;
  equations.begin(u, time);
  equations.f.is_linear() ? solve_linear(equations, u, time) : state_->newton.solve(u, time);
  return equations.result;
}

Options& Solver::options() { return state_->equations.options; }

void Solver::resume(const internal::SolverSnapshot& earlier) { state_->equations.resume(earlier); }

internal::SolverSnapshot Solver::snapshot() const { return state_->equations.snapshot(); }

std::string Solver::method() const { return state_->equations.method(); }

}  // namespace kiln::solvers
