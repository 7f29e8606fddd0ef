#include "kiln/driver/solve.hpp"

#include <cmath>

#include "kiln/driver/run/recorder.hpp"
#include "kiln/driver/time_loop.hpp"
#include "kiln/solvers/implicit_stepper.hpp"

namespace kiln {

void solve(Job& job, Model& model, const Operator& f, const Constraints& constraints) {
  const solvers::Options options = job.solver_options(f.is_linear());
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
  internal::Recorder recorder(job, model);
  job.summary.solves = job.solving([&] { return solver.solve(u); });
  job.log().progress("  solved by {}", solver.method());
  recorder.report();
  recorder.write_fields();
  recorder.warn_of_strays();
}

}  // namespace kiln
