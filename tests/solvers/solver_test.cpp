#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

using testing::fails_with;
using testing::Problem;
using testing::two_pi;

constexpr Preconditioner all_preconditioners[] = {Preconditioner::none, Preconditioner::jacobi,
                                                  Preconditioner::multigrid, Preconditioner::direct};

using ParallelSolver = testing::OnBackends;

TEST_P(ParallelSolver, FindsAPolynomialWithEachPreconditioner) {
  for (const Preconditioner preconditioner : all_preconditioners) {
    Problem problem(runtime(), {.elements = {6, 4}, .kershaw = 0.5}, "Linear", {{"source", 2}});
    problem.constraints.fix("xmin", 1).fix("xmax", 2);
    const Result result = problem.solve({.preconditioner = preconditioner, .tolerance = 1e-12});
    EXPECT_LT(problem.error(problem.u, [](double x) { return 1 + 2 * x - x * x; }), 1e-10);
    EXPECT_EQ(result.newton_iterations, 0);
    EXPECT_TRUE(problem.method.starts_with("CG"));
  }
}

TEST_P(ParallelSolver, ChoosesItsMethod) {
  const auto method = [](Size elements, testing::Fields fields) {
    Problem problem(runtime(), {{elements, elements}}, "Linear", fields);
    problem.function.set("source", 1);
    problem.constraints.fix("all", 0);
    problem.solve({.tolerance = 1e-8});
    return problem.method.substr(0, problem.method.find(" ("));
  };
  EXPECT_EQ(method(4, {}), "CG with a direct solver");
  EXPECT_EQ(method(16, {}), "CG with multigrid");
  EXPECT_EQ(method(16, {{"reaction", 1e5}}), "CG with Jacobi");
  EXPECT_EQ(method(16, {{"wind", 10}}), "GMRES with multigrid");
  EXPECT_EQ(method(16, {{"wind", 1000}}), "GMRES with Jacobi");
  EXPECT_EQ(method(4, {{"reaction", 1e5}}), "CG with Jacobi");
  EXPECT_EQ(method(4, {{"reaction", -30}}), "GMRES with a direct solver");
}

TEST_P(ParallelSolver, CarriesAProfileDownwind) {
  Problem problem(runtime(), {{16, 2}}, "Linear", {{"wind", 5}});
  problem.constraints.fix("xmin", 0).fix("xmax", 1);
  problem.solve({.preconditioner = Preconditioner::multigrid});
  EXPECT_LT(problem.error(problem.u, [](double x) { return std::expm1(5 * x) / std::expm1(5); }), 1e-7);
}

TEST_P(ParallelSolver, SolvesSingularProblemsOnlyIfTheyBalance) {
  for (const Preconditioner preconditioner : all_preconditioners) {
    for (const bool periodic : {false, true}) {
      Problem problem(runtime(), {.elements = {16, 16}, .periodic = {periodic, periodic}}, "Linear", {{"ripple", 1}});
      fill(problem.u, 3);
      problem.solve({.preconditioner = preconditioner});
      const double nodes = problem.space.global_size(), ripple_mean = periodic ? 0 : 1.0 / 65;
      EXPECT_NEAR(sum(problem.u) / nodes, 3, 1e-12);
      EXPECT_LT(problem.error(problem.u, [&](double x) { return 3 - ripple_mean + std::cos(two_pi * x); }), 1e-7);

      problem.function.set("source", 0.1);
      EXPECT_TRUE(fails_with<SolveError>([&] { problem.solve({.preconditioner = preconditioner}); },
                                         {"singular", "do not balance", "Fix a value"}));
    }
  }
}

TEST_P(ParallelSolver, AcceptsAFirstGuessThatIsRightToRoundOff) {
  Problem problem(runtime(), {{4, 4}}, "Linear", {{"source", 2}});
  problem.constraints.fix("xmin", 0).fix("xmax", 0);
  problem.set(problem.u, [](double x) { return x - x * x; });
  EXPECT_LT(solve(problem.f, problem.constraints, problem.u, {.progress = false}).linear_iterations, 20);
  EXPECT_LT(problem.error(problem.u, [](double x) { return x - x * x; }), 1e-14);
}

TEST_P(ParallelSolver, SaysWhyItFails) {
  for (const std::string name : {"Linear", "Nonlinear"}) {
    Problem problem(runtime(), {{4, 4}}, name, {});
    problem.constraints.fix("xmin", 1);
    const Options hurried{.preconditioner = Preconditioner::jacobi, .max_iterations = 1, .name = "the heat solve"};
    EXPECT_TRUE(fails_with<SolveError>([&] { problem.solve(hurried); },
                                       {"The heat solve failed", "limit of 1 linear", "Raise max_iterations"}));
    problem.function.set(name == "Linear" ? "conductivity" : "root_of", name == "Linear" ? 1e308 : -1);
    EXPECT_TRUE(fails_with<SolveError>([&] { problem.solve({}); }, {"NaN"}));

    Vector other(runtime(), problem.u.size() + 1);
    EXPECT_TRUE(fails_with([&] { solve(problem.f, problem.constraints, other); }, {"same space"}));
  }
}

TEST_P(ParallelSolver, MultigridLeavesHopelessOperatorsToTheKrylovMethod) {
  Problem problem(runtime(), {{16, 16}}, "Linear", {{"source", 1}, {"conductivity", 0}});
  problem.constraints.fix("xmin", 0);
  EXPECT_TRUE(
      fails_with<SolveError>([&] { problem.solve({.preconditioner = Preconditioner::multigrid}); }, {"failed"}));
}

TEST_P(ParallelSolver, LeavesSinglePrecisionWhenOutOfItsRange) {
  Problem problem(runtime(), {{16, 16}}, "Linear", {{"source", 2e-50}, {"conductivity", 1e-50}});
  problem.constraints.fix("xmin", 0);
  problem.solve({.tolerance = 1e-8});
  EXPECT_EQ(problem.method, "CG with Jacobi");
  EXPECT_LT(problem.error(problem.u, [](double x) { return 2 * x - x * x; }), 1e-7);
}

KILN_TEST_ON_BACKENDS(ParallelSolver);

}  // namespace
}  // namespace kiln::solvers
