#include "kiln/driver/solve.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/driver/recorder.hpp"
#include "kiln/driver/time_loop.hpp"
#include "kiln/solvers/implicit_stepper.hpp"

namespace kiln::apps {

void solve(Job& job, Model& model, const Operator& f, const Constraints& constraints) {
  solvers::Options options = solver_options_from(job.deck["solver"]);
  options.name = fmt::format("the {} solve", job.summary.app);
  if (job.options.is_trial) {
    // A tangent can lose zeros and symmetry in later Newton iterations, and then needs other kernels.
    options.tolerance = f.is_linear() ? 0.01 : std::max(options.tolerance, 1e-6);
    options.max_iterations = std::max(options.max_iterations, solvers::Options().max_iterations);
    options.max_newton_iterations = std::max(options.max_newton_iterations, solvers::Options().max_newton_iterations);
  }
  Vector& u = model.unknown();

  if (const DeckValue time = job.deck["time"].only({"end", "step"})) {
    const Steps steps(time, job.scope.positive(time["end"]), job.scope.positive(time["step"]));
    solvers::ImplicitStepper stepper(f, constraints, options);
    constraints.impose(u);
    const auto advance = [&](double from, double to) {
      // A step that differed in its last bit would be a new Jacobian.
      const bool is_whole = std::abs(to - from - steps.length) < 1e-6 * steps.length;
      return stepper.advance(u, from, is_whole ? steps.length : to - from);
    };
    march(job, model, steps, advance, &stepper.solver());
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
  recorder.warn_of_strays();
}

}  // namespace kiln::apps
