#include "kiln/solvers/multistep.hpp"

#include <random>

#include "kiln/solvers/step_solver.hpp"
#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

using testing::Problem;

using ParallelMultistep = testing::OnBackends;

TEST_P(ParallelMultistep, IsExactForPolynomialsOfItsOrderOnAnySteps) {
  std::mt19937 random(20);
  std::uniform_real_distribution lengths(0.1, 1.0);
  Problem problem(runtime(), {{4, 1}}, "Linear", {{"capacity", 0}});
  Vector mass = like(problem.u);
  fill(mass, 0.3);
  for (int order = 1; order <= 3; ++order) {
    Multistep steps(runtime(), order);
    Multistep::Unknown& unknown = steps.add("u", problem.u, mass, problem.f);
    const auto mean = [&](const Vector& values) { return sum(values) / problem.space.global_size(); };
    fill(problem.u, 1);
    steps.begin(0);
    double time = 0;
    for (int n = 0; n < 8; ++n) {
      const double length = lengths(random);
      steps.advance(time, length, [&](const Multistep::Step& step) {
        const double exact = std::pow(1 + step.time, order);
        // The first step at order 3 does not end on the value that its solves give.
        if (n > order) {
          EXPECT_NEAR(step.shift * exact + mean(unknown.history), order * exact / (1 + step.time), 1e-8);
        }
        fill(unknown.u, exact);
        return Result{};
      });
      time += length;
    }
  }
}

TEST_P(ParallelMultistep, ProjectionSolvesWhatEarlierSolutionsSpan) {
  Problem problem(runtime(), {{16, 1}}, "Linear", {{"ripple", 1}});
  problem.constraints.fix("xmin", 0);
  // The load is cos(t) times one shape, whose solution is cos(2 pi x) - 1.
  const auto later_iterations = [&](int projected) {
    StepSolver solver(
        problem.f, problem.constraints,
        {.solver = {.preconditioner = Preconditioner::jacobi, .tolerance = 1e-10}, .projected = projected});
    int iterations = 0;
    for (int n = 0; n < 6; ++n) {
      const double time = 0.4 * n;
      problem.f.set_time(time);
      const int taken = solver.solve(problem.u).linear_iterations;
      iterations += n > 0 ? taken : 0;
      const auto exact = [&](double x) { return std::cos(time) * (std::cos(testing::two_pi * x) - 1); };
      EXPECT_LT(problem.error(problem.u, exact), 1e-6);
    }
    return iterations;
  };
  // Even a perfect guess has its residual halved.
  EXPECT_LT(4 * later_iterations(3), later_iterations(0));
}

KILN_TEST_ON_BACKENDS(ParallelMultistep);

}  // namespace
}  // namespace kiln::solvers
