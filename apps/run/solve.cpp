#include "apps/run/solve.hpp"

#include <cmath>

#include "apps/run/recorder.hpp"
#include "apps/run/time_loop.hpp"
#include "kiln/solvers/implicit_stepper.hpp"

namespace kiln::apps {

void solve(Job& job, Model& model, const Operator& f, const Constraints& constraints) {
  solvers::Options options = solver_options_from(job.deck["solver"]);
  options.name = fmt::format("the {} solve", job.summary.app);
  if (job.options.is_trial)
    options = {.preconditioner = options.preconditioner,
               .tolerance = 0.01,
               .smoother = options.smoother,
               .name = options.name};
  Vector& u = model.unknown();

  if (const DeckValue time = job.deck["time"].only({"end", "step"})) {
    const Steps steps(time, job.scope.positive(time["end"]), job.scope.positive(time["step"]));
    solvers::ImplicitStepper stepper(f, constraints, options);
    constraints.impose(u);
    march(job, model, steps, [&](double from, double to) {
      // A step that differed in its last bit would be a new Jacobian.
      const bool is_whole = std::abs(to - from - steps.length) < 1e-6 * steps.length;
      return stepper.advance(u, from, is_whole ? steps.length : to - from);
    });
    job.log().progress("  solved by {}", stepper.solver().method());
    return;
  }

  solvers::Solver solver(f, constraints, options);
  solver.prepare(u);
  Recorder recorder(job, model);
  job.summary.solves = job.solving([&] { return solver.solve(u); });
  job.log().progress("  solved by {}", solver.method());
  recorder.report();
  recorder.write_fields();
}

}  // namespace kiln::apps
