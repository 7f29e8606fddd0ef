#include <string>
#include <vector>

#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

using testing::Problem;

using ParallelNewton = testing::OnBackends;

// The root of u + u³ / 3 = flux x.
double kirchhoff(double flux_times_x) { return 2 * std::sinh(std::asinh(1.5 * flux_times_x) / 3); }

TEST_P(ParallelNewton, ConvergesQuadratically) {
  std::vector<double> residuals;
  const Log log([&](Log::Level, const std::string& line) {
    const std::size_t place = line.find("residual");
    if (line.find("Newton") != std::string::npos) residuals.push_back(std::stod(line.substr(place + 8)));
  });
  const Runtime logged = runtime_with({.log = log});
  Problem problem(logged, {{16, 2}}, "Nonlinear", {{"stiffening", 1}});
  problem.constraints.fix("xmin", 0).fix("xmax", 1);
  problem.solve({.preconditioner = Preconditioner::multigrid, .tolerance = 1e-14});
  EXPECT_LT(problem.error(problem.u, [](double x) { return kirchhoff(4 * x / 3); }), 1e-8);

  logged.communicator().broadcast(residuals);
  ASSERT_GE(residuals.size(), 4);
  EXPECT_LE(residuals.size(), 6);
  // The last one is at round-off.
  const double* last = &residuals[residuals.size() - 2];
  EXPECT_GT(std::log(last[0] / last[-1]) / std::log(last[-1] / last[-2]), 1.8);
}

TEST_P(ParallelNewton, CopesWithAStrongNonlinearity) {
  Problem problem(runtime(), {{16, 2}}, "Nonlinear", {{"stiffening", 1}});
  problem.constraints.fix("xmin", 1).fix("xmax", 10);
  problem.solve({});
  EXPECT_LT(problem.error(problem.u, [](double x) { return kirchhoff(4.0 / 3 + 342 * x); }), 0.05);
}

TEST_P(ParallelNewton, StopsAtTheFoldOfBratusProblem) {
  // Solutions exist up to a heating of 3.5138.
  Problem problem(runtime(), {{4, 1}}, "Nonlinear", {{"heating", 3.5}});
  problem.constraints.fix("xmin", 0).fix("xmax", 0);
  problem.solve({});
  problem.u.zero();
  problem.function.set("heating", 4);
  EXPECT_TRUE(testing::fails_with<SolveError>([&] { problem.solve({}); }, {"no further than", "of the load"}));
}

TEST_P(ParallelNewton, SurvivesFixedValuesThatInvertTheFirstGuess) {
  for (const double stretch : {0.7, 3.0}) {
    Problem problem(runtime(), {.elements = {6, 2}, .kershaw = 0.5}, "Rubber", {}, {2, 2});
    problem.constraints.fix("xmin", 0, 0).fix("xmax", stretch - 1, 0).fix("ymin", 0, 1);
    problem.solve({.preconditioner = Preconditioner::multigrid, .tolerance = 1e-12});
    // The sides are free where across² - 1 + ln(stretch across) = 0.
    double across = 1;
    for (int k = 0; k < 20; ++k)
      across -= (across * across - 1 + std::log(stretch * across)) / (2 * across + 1 / across);
    const std::vector<double> points = problem.space.coordinates();
    for (Size i = 0; i < problem.u.size(); ++i) {
      ASSERT_NEAR(problem.u.read()[i], points[i] * ((i < problem.space.nodes() ? stretch : across) - 1), 1e-8);
    }
  }
}

TEST_P(ParallelNewton, BendsABeamUntilItHangs) {
  Problem problem(runtime(), {.elements = {10, 1}, .upper = {10, 1}}, "Rubber", {{"weight", 0.02}}, {2, 2});
  problem.constraints.fix("xmin", 0);
  problem.solve({.tolerance = 1e-8});
  const std::span<const double> u = problem.u.read();
  const double lowest = runtime().communicator().min(u.empty() ? 0 : *std::ranges::min_element(u));
  // Linear theory would drop the tip by 112.
  EXPECT_LT(lowest, -8.5);
  EXPECT_GT(lowest, -11);
}

TEST_P(ParallelNewton, FindsRigidMotions) {
  Problem problem(runtime(), {{4, 4}}, "Rubber", {}, {2, 2});
  problem.constraints.fix("xmin", 0, 0).fix("xmax", 0.1, 0);
  problem.solve({.preconditioner = Preconditioner::multigrid});

  Problem falling(runtime(), {{4, 4}}, "Rubber", {{"weight", 1}}, {2, 2});
  EXPECT_TRUE(testing::fails_with<SolveError>([&] { falling.solve({}); }, {"singular"}));
  // These hold every translation, but not the turn about the origin.
  falling.constraints.fix("ymin", 0, 0).fix("xmin", 0, 1);
  EXPECT_TRUE(testing::fails_with<SolveError>([&] { falling.solve({}); }, {"singular"}));
}

KILN_TEST_ON_BACKENDS(ParallelNewton);

}  // namespace
}  // namespace kiln::solvers
