#include "kiln/driver/transients.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "kiln/driver/reporting/reactions.hpp"
#include "kiln/driver/stepping/energy_watch.hpp"
#include "kiln/driver/stepping/implicit_steps.hpp"
#include "kiln/driver/time_loop.hpp"
#include "kiln/solvers/second_order_stepper.hpp"

namespace kiln {
namespace {

Steps equal_steps(const Job& job, const char* why_equal) {
  const DeckValue time = job.deck["time"];
  if (time["tolerance"]) time["tolerance"].fail("{}, so all steps have the length of 'step'.", why_equal);
  time.only({"end", "step"});
  return {time, job.scope.positive(time["end"]), job.scope.positive(time["step"])};
}

// The iterations of a solve that fails count too, though its residual is not that of any result.
template <class Work>
void count_solve(Job& job, const solvers::Solver& solver, const Work& work) {
  try {
    job.summary.solves += work();
  } catch (const SolveError&) {
    job.summary.solves += {solver.result().linear_iterations, solver.result().newton_iterations};
    throw;
  }
}

}  // namespace

void solve_quasi_static(Job& job, Model& model, const Operator& f, const Constraints& constraints) {
  const Steps steps = equal_steps(job, "a path of loads has no error in time to measure");
  Vector& u = model.unknown();
  Operator balance = f;
  // A solver's snapshot holds a rate, which it also sets when it resumes.
  const Vector no_rate = f.space().vector("history");
  balance.set_rate(0, no_rate);
  solvers::Solver solver(balance, constraints, job.solver_options(f.is_linear()));
  solver.options().progress = false;
  solver.look_ahead(u);
  const auto residual_now = [balance, &u, &job](Vector& residual) mutable {
    balance.set_time(job.summary.time);
    balance.apply(u, residual);
  };
  model.with_point_state(f).reports.take_reactions_from(constraints, internal::committed_residual_or(f, residual_now));
  const auto solve_at = [&](double time) {
    balance.set_rate(0, no_rate);
    try {
      count_solve(job, solver, [&] { return solver.solve(u, time); });
      balance.commit(u);
    } catch (const SolveError& error) {
      throw SolveError("At t = {:g}: {}", time, error.what());
    }
    return solvers::Result();
  };
  internal::march(
      job, model, steps, [&] { return solve_at(0); }, [&](double, double to) { return solve_at(to); }, &solver);
  job.log().progress("  solved by {}", solver.method());
}

void solve_second_order(Job& job, Model& model, const Operator& f, const Operator& inertia,
                        const Constraints& constraints) {
  if (model.state.size() < 3) throw InputError("The model's state must start with u and its two derivatives in time.");
  const Steps steps = equal_steps(job, "steps of second order in time do not choose their length");
  Vector &u = model.unknown(), &v = model.state[1].values, &a = model.state[2].values;
  a.zero();
  // The app may still ask the model for its reports afterwards.
  const auto stepper =
      std::make_shared<solvers::SecondOrderStepper>(f, inertia, constraints, job.solver_options(f.is_linear()));
  const auto residual_now = [stepper, &u, &a, &job](Vector& residual) {
    stepper->residual(u, a, job.summary.time, residual);
  };
  model.with_point_state(f).reports.take_reactions_from(constraints, internal::committed_residual_or(f, residual_now));
  stepper->look_ahead(u, steps.length);

  std::optional<internal::EnergyWatch> watch;
  // A body with a history has no energy that it should keep.
  if (!f.is_linear() && !f.has_point_state()) watch.emplace(*stepper, f.space());
  internal::HalvingSteps halving(job, [&](Vector& /*u*/, double time, double length) {
    if (watch) watch->before_step(u);
    count_solve(job, stepper->solver(), [&] { return stepper->advance(u, v, a, time, length); });
    if (watch) watch->after_step(u, v, time + length);
  });
  const auto advance = [&](double from, double to) {
    // A step that differed in its last bit would be a new Jacobian.
    const bool is_whole = std::abs(to - from - steps.length) < 1e-6 * steps.length;
    halving.advance(u, from, is_whole ? steps.length : to - from);
    return solvers::Result();
  };
  const auto begin = [&] { return stepper->start(u, v, a, 0, std::min(steps.length, steps.end)); };
  internal::march(job, model, steps, begin, advance, &stepper->solver());
  halving.tell_count();
  job.log().progress("  solved by {}", stepper->solver().method());
}

}  // namespace kiln
