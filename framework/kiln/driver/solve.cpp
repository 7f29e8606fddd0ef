#include "kiln/driver/solve.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/driver/reporting/gradients.hpp"
#include "kiln/driver/reporting/reactions.hpp"
#include "kiln/driver/run/recorder.hpp"
#include "kiln/driver/stepping/implicit_steps.hpp"
#include "kiln/driver/time_loop.hpp"
#include "kiln/operator/terms/operator_state.hpp"

namespace kiln {
namespace {

void solve_steady(Job& job, Model& model, const Operator& f, const Constraints& constraints) {
  Vector& u = model.unknown();
  solvers::Solver solver(f, constraints, job.solver_options(f.is_linear()));
  model.reports.take_reactions_from(
      constraints, internal::committed_residual_or(f, [f, &u](Vector& residual) { f.apply(u, residual); }));
  const internal::Gradients gradients(job, model, f);
  solver.prepare(u);
  internal::Recorder recorder(job, model);
  try {
    job.summary.solves = job.solving([&] { return solver.solve(u); });
  } catch (const SolveError&) {
    job.summary.solves = solver.result();
    throw;
  }
  Operator(f).commit(u);
  job.log().progress("  solved by {}", solver.method());
  recorder.report();
  recorder.start_fields();
  recorder.finish_fields();
  recorder.write_lines();
  gradients.find(solver, u);
  recorder.warn_of_strays();
}

void solve_in_time(Job& job, Model& model, const Operator& f, const Constraints& constraints) {
  const DeckValue time = job.deck["time"].only({"end", "step", "tolerance", "max_step"});
  if (time["max_step"] && !time["tolerance"]) time["max_step"].fail("without 'tolerance' all steps are of one length.");
  const double end = job.scope.positive(time["end"]), length = job.scope.positive(time["step"]);
  const solvers::Options options = job.solver_options(f.is_linear());
  Vector& u = model.unknown();
  solvers::ImplicitStepper stepper(f, constraints, options, model.stages);
  constraints.impose(u);
  stepper.look_ahead(u, length);

  // After a step, f has that step's rate. Before any, a very short step on the side finds the rate that fits the state.
  std::optional<Vector> just_after;
  const auto residual_of_step = [&](Vector& residual) {
    if (stepper.has_advanced()) return f.apply(u, residual);
    if (!just_after) {
      const internal::PointStates::Copy before = f.state().point_states.copy();
      copy(u, just_after.emplace(like(u)));
      solvers::ImplicitStepper(f, constraints, options, model.stages)
          .advance(*just_after, job.summary.time, 1e-5 * std::min(length, end));
      f.state().point_states.restore(before);
      Operator(f).set_time(f.state().clock.time);
    }
    f.apply(*just_after, residual);
  };
  model.reports.take_reactions_from(constraints, internal::committed_residual_or(f, residual_of_step));
  model.with_point_state(f);

  if (time["tolerance"]) {
    internal::AdaptiveSteps steps(job, stepper, f, u);
    march(job, model, steps, &stepper.solver());
  } else {
    internal::HalvingSteps halving(job, stepper);
    const auto advance = [&](double from, double to) {
      // A step that differed in its last bit would be a new Jacobian.
      const bool is_whole = std::abs(to - from - length) < 1e-6 * length;
      halving.advance(u, from, is_whole ? length : to - from);
      return solvers::Result();  // It has counted its solves.
    };
    march(job, model, Steps(time, end, length), advance, &stepper.solver());
    halving.tell_count();
  }
  job.log().progress("  solved by {}", stepper.solver().method());
  // The stepper ends here, but the app may still ask the model for its reports.
  model.reports.take_reactions_from(
      constraints, internal::committed_residual_or(f, [f, &u](Vector& residual) { f.apply(u, residual); }));
}

}  // namespace

void solve(Job& job, Model& model, const Operator& f, const Constraints& constraints) {
  job.deck["time"] ? solve_in_time(job, model, f, constraints) : solve_steady(job, model, f, constraints);
}

}  // namespace kiln
