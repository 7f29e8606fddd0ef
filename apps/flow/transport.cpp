#include "transport.hpp"

#include "terms.hpp"

namespace kiln::apps {
namespace {

solvers::StepSolverOptions options_for(const Job& job, const std::string& name) {
  solvers::StepSolverOptions options = step_solver_options(job, "velocity_tolerance", 1e-4);
  options.solver.name = name == "T" ? "the solve for the temperature" : "the solve for the velocity";
  // The deck's choice is for the pressure. A short step leaves little but a diagonal here.
  options.solver.preconditioner = solvers::Preconditioner::automatic;
  return options;
}

Operator with_rate(Operator terms, const Vector& history) {
  terms.set_near_null_space({}).set_rate(0, history);
  return terms;
}

}  // namespace

solvers::StepSolverOptions step_solver_options(const Job& job, const std::string& key, double usual_tolerance) {
  solvers::StepSolverOptions options{job.solver_options(true)};
  const DeckValue tolerance = job.deck["solver"][key];
  options.solver.tolerance = tolerance ? tolerance.number() : usual_tolerance;
  if (options.solver.tolerance <= 0 || options.solver.tolerance >= 1)
    tolerance.fail("expected a number between 0 and 1.");
  // Stored tangents would add a third to the memory, and gain next to nothing on these elements.
  if (job.dimension() == 3 && job.mesh.geometry_degree() == 1) options.tangent = Tangent::recomputed;
  return options;
}

Transport::Transport(const FlowProblem& problem, const std::string& name, const Vector& values,
                     solvers::Multistep& steps, const Operator& explicit_terms, const Operator& implicit_terms)
    : fixed_(problem.fixed.of(name)),
      levels_(steps.add(name, values, diagonal_mass(fixed_.space(), nodes_in(problem.job)), explicit_terms)),
      implicit_terms_(with_rate(implicit_terms, levels_.history)),
      solver_(implicit_terms_, fixed_, options_for(problem.job, name)) {
  const DeckValue filter = problem.job.deck["time"]["filter"].otherwise("0");
  const double weight = problem.job.scope.number(filter);
  if (weight < 0 || weight > 1) filter.fail("expected a number from 0 to 1.");
  if (weight == 0) return;
  const Space &space = fixed_.space(), lower = space.with_degree(space.degree() - 1);
  filter_.emplace(weight, Interpolation(space, lower), Interpolation(lower, space), lower.vector("filter"));
}

// Fischer and Mullen's filter: a blend with the interpolant of one degree less, which is continuous too.
void Transport::filter(double time) {
  if (!filter_) return;
  filter_->down.apply(levels_.u, filter_->lower);
  scale(filter_->weight, filter_->lower);
  scale(1 - filter_->weight, levels_.u);
  filter_->up.apply_add(filter_->lower, levels_.u);
  impose(time);
}

solvers::Result Transport::solve(const solvers::Multistep::Step& step) {
  implicit_terms_.set_time(step.time);
  implicit_terms_.set_rate(step.shift, levels_.history);
  // Once a flow is steady, round-off is all that is left to solve for.
  return solver_.solve(levels_.u, levels_.change + 1e-16 * levels_.size / solver_.options().tolerance);
}

Vector Transport::residual() const {
  Vector result = like(levels_.u, "reactions");
  implicit_terms_.apply(levels_.u, result);
  return result;
}

}  // namespace kiln::apps
