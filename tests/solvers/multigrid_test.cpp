#include "kiln/solvers/multigrid.hpp"

#include "kiln/solvers/krylov.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

using testing::Problem;

class ParallelMultigrid : public testing::OnBackends {
 protected:
  static int iterations(const Box& box, testing::Fields fields, Smoother smoother = Smoother::automatic,
                        int degree = 4) {
    Problem problem(runtime(), box, "Linear", fields, {degree});
    problem.constraints.fix("all", 0);
    return problem.solve({.preconditioner = Preconditioner::multigrid, .tolerance = 1e-8, .smoother = smoother})
        .linear_iterations;
  }
};

TEST_P(ParallelMultigrid, IterationsStayFlatAsTheMeshGrows) {
  for (const int degree : {1, 2, 4}) {
    for (const auto& [small, large] : {std::pair<Box, Box>{{{16, 16}}, {{64, 64}}}, {{{4, 4, 4}}, {{8, 8, 8}}}}) {
      const int few = iterations(small, {{"source", 1}}, Smoother::automatic, degree);
      const int more = iterations(large, {{"source", 1}}, Smoother::automatic, degree);
      EXPECT_LE(more, 12) << degree;
      // At degree 1 the small problem is solved directly.
      EXPECT_TRUE(degree == 1 || more <= few + 2) << degree << ": " << few << " and " << more;
    }
  }
}

TEST_P(ParallelMultigrid, AJumpAtMostDoublesTheIterations) {
  for (const Smoother smoother : {Smoother::jacobi, Smoother::schwarz}) {
    for (const Box& box : {Box{{32, 32}}, Box{{4, 4, 4}}}) {
      const int plain = iterations(box, {{"source", 1}}, smoother);
      EXPECT_LE(iterations(box, {{"source", 1}, {"jump", 1e4}}, smoother), 2 * plain);
      EXPECT_LE(iterations(box, {{"source", 1}, {"jump", 1e-4}}, smoother), 2 * plain);
    }
  }
}

TEST_P(ParallelMultigrid, SchwarzBeatsJacobiOnAShearedMesh) {
  const Box box{.elements = {6, 6, 6}, .kershaw = 0.3};
  const int schwarz = iterations(box, {{"source", 1}}, Smoother::schwarz);
  EXPECT_LE(schwarz, 30);
  EXPECT_LT(schwarz, iterations(box, {{"source", 1}}, Smoother::jacobi));
}

TEST_P(ParallelMultigrid, SolvesOnFewerElementsThanRanks) {
  for (const Box& box : {Box{{1, 1}}, Box{{2, 1}}}) {
    Problem problem(runtime(), box, "Linear", {{"source", 2}});
    problem.constraints.fix("xmin", 0).fix("xmax", 1);
    problem.solve({.preconditioner = Preconditioner::multigrid, .smoother = Smoother::schwarz});
    EXPECT_LT(problem.error(problem.u, [](double x) { return 2 * x - x * x; }), 1e-9);
  }
}

TEST_P(ParallelMultigrid, IsSymmetricAndFollowsTheContext) {
  Problem problem(runtime(), {.elements = {18, 18}, .kershaw = 0.5}, "Linear", {});
  problem.constraints.fix("xmin", 0);
  const Jacobian jacobian = problem.f.jacobian({.constraints = problem.constraints});
  for (const Smoother smoother : {Smoother::jacobi, Smoother::schwarz}) {
    problem.function.set("conductivity", 1);
    const Multigrid multigrid(jacobian, smoother);
    Vector x = like(problem.u), y = like(x), mx = like(x), my = like(x);
    copy(internal::random_vector(problem.constraints), x);
    multiply(x, x, y);
    multigrid.apply(x, mx);
    multigrid.apply(y, my);
    EXPECT_NEAR(dot(y, mx), dot(x, my), 1e-3 * std::sqrt(dot(x, mx) * dot(y, my)));

    problem.function.set("conductivity", 2);
    for (int repeat = 0; repeat < 3; ++repeat) multigrid.apply(x, my);
    axpby(-2, my, 1, mx);
    EXPECT_LT(norm(mx), 1e-3 * norm(my));
  }
}

TEST_P(ParallelMultigrid, ASlenderBeamTakesFewMoreIterationsThanABlock) {
  const auto iterations = [](const Box& box) {
    Problem problem(runtime(), box, "Rubber", {}, {2, 2});
    problem.constraints.fix("xmin", 0);
    const Jacobian a = problem.f.jacobian(problem.u, {.constraints = problem.constraints});
    Vector load = like(problem.u);
    fill(load, 1);
    problem.constraints.fill(load);
    return cg(a, Multigrid(a), load, problem.u, {.tolerance = 1e-6}).linear_iterations;
  };
  EXPECT_LE(iterations({.elements = {256, 8}, .upper = {32, 1}}), 3 * iterations({{32, 32}}));
}

TEST_P(ParallelMultigrid, KeepsItsSmoothersWhileTheJacobianChangesLittle) {
  for (const Runtime& on : {runtime(), reproducible_runtime()}) {
    Problem problem(on, {{8, 8}}, "Linear", {});
    problem.constraints.fix("all", 0);
    Multigrid multigrid(problem.f.jacobian({.constraints = problem.constraints}));
    const auto fits_again_at = [&](double jump) {
      problem.function.set("jump", jump);
      const Size before = testing::times_entered(on, "diagonal");
      multigrid.update();
      return testing::times_entered(on, "diagonal") > before;
    };
    EXPECT_TRUE(fits_again_at(1));
    EXPECT_TRUE(fits_again_at(1.2));
    EXPECT_EQ(fits_again_at(1.22), on.options().reproducible);
    // Small changes add up.
    EXPECT_GT(std::ranges::count_if(std::array{1.26, 1.3, 1.34, 1.38, 1.42}, fits_again_at), 0);
  }
}

TEST_P(ParallelMultigrid, KeepsItsEigenvaluesWhileRowsAndTheirDiagonalsChangeAlike) {
  Problem problem(runtime(), {{8, 8}}, "Linear", {});
  problem.constraints.fix("all", 0);
  const Jacobian a = problem.f.jacobian({.constraints = problem.constraints});
  const Multigrid kept(a, Smoother::jacobi);
  Vector x = like(problem.u), y = like(x), expected = like(x);
  copy(internal::random_vector(problem.constraints), x);
  const auto estimates_again_at = [&](const char* field, double value) {
    problem.function.set(field, value);
    const Size before = testing::times_entered(runtime(), "eigenvalues");
    for (int cycle = 0; cycle < 3; ++cycle) kept.apply(x, y);
    return testing::times_entered(runtime(), "eigenvalues") > before;
  };
  EXPECT_TRUE(estimates_again_at("conductivity", 1));
  EXPECT_TRUE(estimates_again_at("conductivity", 100));
  // Large enough for the algebraic level to be renewed as well, which forgets the eigenvalues.
  EXPECT_TRUE(estimates_again_at("conductivity", 1));
  EXPECT_FALSE(estimates_again_at("conductivity", 1.3));
  // Only the algebraic level is out of date, and a random vector's response is mostly the smoothers' work.
  kept.apply(x, y);
  Multigrid(a, Smoother::jacobi).apply(x, expected);
  EXPECT_NEAR(dot(x, y) / dot(x, expected), 1, 0.1);
  EXPECT_TRUE(estimates_again_at("jump", 0.6));
}

TEST_P(ParallelMultigrid, RecordsItsCycleAgainWhenASmallTermSwitchesOn) {
  Problem problem(runtime(), {{8, 8}}, "Linear", {});
  problem.constraints.fix("all", 0);
  const Jacobian a = problem.f.jacobian({.constraints = problem.constraints, .tangent = Tangent::stored});
  const Multigrid kept(a);
  Vector x = like(problem.u), y = like(x), expected = like(x);
  copy(internal::random_vector(problem.constraints), x);
  for (const auto& [field, value] : testing::Fields{{"jump", 1}, {"jump", 1.01}, {"reaction", 1e-3}}) {
    problem.function.set(field, value);
    for (int cycle = 0; cycle < 3; ++cycle) kept.apply(x, y);
  }
  Multigrid(a).apply(x, expected);
  axpby(-1, expected, 1, y);
  EXPECT_LT(norm(y), 0.02 * norm(expected));
}

KILN_TEST_ON_BACKENDS(ParallelMultigrid);

}  // namespace
}  // namespace kiln::solvers
