#include "pressure.hpp"

#include <algorithm>
#include <utility>

#include "kiln/operators/diffusion.hpp"
#include "terms.hpp"
#include "transport.hpp"

namespace kiln::apps {
namespace {

constexpr const char* loops = R"(
  void impose(double area, double weighted, double& p) { p = area > 0 ? weighted / area : p; }
  void subtract(double mean, double& p) { p -= mean; })";

solvers::StepSolver solver_for(const FlowProblem& problem, const solvers::Multistep::Unknown& velocity,
                               const QFunction& at_walls) {
  const Job& job = problem.job;
  const Space &scalars = problem.space.field("pressure"), &vectors = problem.space.field("velocity");
  Operator equation = operators::diffusion(scalars, {.over = nodes_in(job)});
  equation += Operator(splitting_function(job, "WeakDivergence"),
                       {Field::jacobian(), Field::weight(), Field::value(vectors, velocity.history)},
                       {Field::gradient(scalars)}, nodes_in(job));
  if (problem.faces.with_velocity) {
    equation +=
        Operator(at_walls,
                 {Field::jacobian(), Field::normal(), Field::measure(), Field::value(vectors, velocity.u),
                  Field::gradient(vectors, velocity.last), Field::gradient(vectors, velocity.before)},
                 {Field::value(scalars), Field::gradient(scalars)}, nodes_on(job, *problem.faces.with_velocity));
  }
  Constraints fixed(scalars);
  if (problem.faces.outflow) fixed.fix(*problem.faces.outflow, 0);

  solvers::StepSolverOptions options = step_solver_options(job, "pressure_tolerance", 1e-3);
  options.solver.name = "the solve for the pressure";
  options.projected = 8;
  return {equation, fixed, options};
}

}  // namespace

Pressure::Pressure(const FlowProblem& problem, const Vector& p, const solvers::Multistep::Unknown& velocity)
    : p_(p.share()),
      at_walls_(splitting_function(problem.job, "PressureAtWalls").set("viscosity", problem.viscosity)),
      solver_(solver_for(problem, velocity, at_walls_)) {
  const Job& job = problem.job;
  const Space &scalars = problem.space.field("pressure"), &vectors = problem.space.field("velocity");
  if (!problem.faces.outflow) {
    Vector shares = diagonal_mass(scalars, nodes_in(job));
    scale(1 / sum(shares), shares);
    closed_.emplace(Closed{std::move(shares), {job.runtime, loops, "subtract"}});
    return;
  }
  const Over faces = nodes_on(job, *problem.faces.outflow);
  const QFunction function = splitting_function(job, "PressureAtOutflow").set("viscosity", problem.viscosity);
  const Vector weighted = scalars.vector("outflow");
  const Operator weigh(function,
                       {Field::jacobian(), Field::normal(), Field::measure(), Field::gradient(vectors, velocity.last),
                        Field::gradient(vectors, velocity.before)},
                       {Field::value(scalars, weighted)}, faces);
  outflow_.emplace(
      Outflow{function, diagonal_mass(scalars, faces), weighted.share(), weigh, {job.runtime, loops, "impose"}});
}

solvers::Result Pressure::solve(const solvers::Multistep::Step& step) {
  at_walls_.set("shift", step.shift).set("lead", step.lead);
  if (outflow_) {
    outflow_->function.set("lead", step.lead);
    outflow_->weigh.apply();
    outflow_->impose(outflow_->areas, outflow_->weighted, p_);
  }
  const solvers::Result result = solver_.solve(p_);
  if (closed_) closed_->subtract(dot(closed_->shares, p_), p_);
  return result;
}

// The tolerance is meant for the change in one step, and here the whole pressure is that change.
solvers::Result Pressure::solve_first(const solvers::Multistep::Step& step) {
  double& tolerance = solver_.options().tolerance;
  const double usual = std::exchange(tolerance, std::min(tolerance, 1e-8));
  const solvers::Result result = solve(step);
  tolerance = usual;
  return result;
}

}  // namespace kiln::apps
