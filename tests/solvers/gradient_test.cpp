#include "kiln/operator/sampling.hpp"
#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

using testing::Problem;

using ParallelGradient = testing::OnBackends;

// With -k u'' = s on [0, 1] and u(0) = 0, the wall takes all of the source, and u(1) = s / 2k.
TEST_P(ParallelGradient, OfARodIsExact) {
  const double k = 3e-7, s = 5e4;
  Problem problem(runtime(), {{4, 1}}, "Linear", {{"conductivity", k}, {"source", s}});
  problem.constraints.fix("xmin", 0);
  Solver solver(problem.f, problem.constraints, {.tolerance = 1e-12});
  solver.solve(problem.u);
  const Parameter conductivity(problem.function, "conductivity"), source(problem.function, "source");

  const std::vector tip{1.0, 0.5};
  const Vector weights = evaluate_transposed(problem.space, {.values = {1}}, tip);
  Gradient of_tip = solver.gradient(Objective::dot(weights), problem.u);
  EXPECT_NEAR(of_tip.by(conductivity) * 2 * k * k / s, -1, 1e-9);
  EXPECT_NEAR(of_tip.by(source) * 2 * k, 1, 1e-9);
  // A little wind w makes u(1) = s (1 - w / 3k) / 2k.
  EXPECT_NEAR(of_tip.by({problem.function, "wind"}) * 6 * k * k / s, -1, 1e-7);

  Vector wall = problem.space.vector();
  problem.constraints.fill(wall, 1);
  EXPECT_NEAR(solver.gradient(Objective::reaction(wall), problem.u).by(source), -1, 1e-9);
}

KILN_TEST_ON_BACKENDS(ParallelGradient);

}  // namespace
}  // namespace kiln::solvers
