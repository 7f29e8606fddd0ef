// The solvers for degree 1, at the bottom of multigrid.
#include <random>

#include "kiln/solvers/algebraic/coarse_solver.hpp"
#include "kiln/solvers/algebraic/reordered_cycle.hpp"
#include "kiln/solvers/krylov.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/solvers/multigrid.hpp"
#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

using testing::Problem;

class ParallelAlgebraic : public testing::OnBackends {
 protected:
  /// For a right-hand side that some rough field gives, so that a singular matrix can meet it too.
  static int iterations(const Problem& problem) {
    const Jacobian a = problem.f.jacobian(problem.u, {.constraints = problem.constraints});
    Vector rough = like(problem.u), load = like(rough), x = problem.space.vector();
    copy(internal::random_vector(problem.constraints), rough);
    a.apply(rough, load);
    return cg(a, Multigrid(a), load, x, {.tolerance = 1e-8}).linear_iterations;
  }
};

TEST_P(ParallelAlgebraic, EachCoarseSolverContracts) {
  Problem scalar(runtime(), {{40, 40}}, "Linear", {}, {1}), vector(runtime(), {{24, 24}}, "Rubber", {}, {1, 2});
  // Most ranks have no part of this one.
  Problem tiny(runtime(), {{2, 1}}, "Linear", {}, {2});
  for (Problem* problem : {&scalar, &vector, &tiny}) {
    problem->constraints.fix("all", 0);
    const Jacobian a = problem->f.jacobian(problem->u, {.constraints = problem->constraints});
    Vector expected = a.diagonal();
    // Every level is shared in the first, and none in the second.
    for (auto& [cycle, diagonal] :
         std::array{internal::device_solver(a, 0), internal::device_solver(a, 1 << 30), internal::hypre_solver(a)}) {
      axpby(-1, expected, 1, diagonal);
      EXPECT_LT(norm(diagonal), 1e-13 * norm(expected));

      FloatVector error = problem->space.vector<float>(), defect = like(error), change = like(error);
      fill(error, 1);
      problem->constraints.fill(error);
      const double first = norm(error);
      for (int repeat = 0; repeat < 8; ++repeat) {
        a.apply(error, defect);
        problem->constraints.fill(defect, 7);
        cycle->run(defect, change);
        axpby(1, change, 1, error);
      }
      EXPECT_LT(norm(error), std::pow(0.6, 8) * first);
    }
  }
}

// In reproducible mode hypre builds the hierarchy of so small a problem.
TEST_P(ParallelAlgebraic, TakesFewMoreIterationsThanHypre) {
  std::mt19937 random(11);
  const auto between = [&](double least, double most) { return std::uniform_real_distribution(least, most)(random); };
  for (int trial = 0; trial < 8; ++trial) {
    const double length = std::pow(10, between(-6, 3)), jump = std::pow(10, between(-4, 4));
    const bool is_solid = trial % 2 == 1;
    const Box box{.elements = {48, 36},
                  .upper = {is_solid ? length : 1, (is_solid ? length : 1) * between(0.3, 1)},
                  .kershaw = between(0.2, 1)};
    const auto on = [&](const Runtime& where) {
      Problem problem = is_solid ? Problem(where, box, "Rubber", {}, {1, 2})
                                 : Problem(where, box, "Linear", {{"jump", jump}, {"conductivity", length}}, {1});
      problem.constraints.fix("xmin", 0);
      return iterations(problem);
    };
    // In 2D, aggregates make coarser levels than hypre's, and so more but cheaper cycles.
    EXPECT_LE(on(runtime()), (is_solid ? 1.6 : 1.3) * on(reproducible_runtime())) << "trial " << trial;
  }
}

// With a component for each direction, the field could be taken for a displacement.
TEST_P(ParallelAlgebraic, CopesWithAdvectionAsHypreDoes) {
  const auto on = [](const Runtime& where) {
    Problem problem(where, {{80, 80}}, "Carried", {{"wind", 150}}, {1, 2});
    problem.constraints.fix("all", 0);
    return problem.solve({.preconditioner = Preconditioner::multigrid, .tolerance = 1e-8}).linear_iterations;
  };
  EXPECT_LE(on(runtime()), 1.3 * on(reproducible_runtime()));
}

// On some of these, one coarse node holds the whole body, and its matrix is only round-off.
TEST_P(ParallelAlgebraic, CopesWithAFloatingBody) {
  for (const Size side : {10, 11, 14, 30, 40}) {
    EXPECT_LE(iterations({runtime(), {{side, side}}, "Rubber", {}, {1, 2}}), 20) << side;
    EXPECT_LE(iterations({runtime(), {{2 * side, side}}, "Linear", {}, {1}}), 20) << side;
  }
}

TEST_P(ParallelAlgebraic, HoldsAnyNearNullSpace) {
  const auto with = [](const NearNullSpace& modes) {
    Problem beam(runtime(), {.elements = {256, 8}, .upper = {32, 1}}, "Rubber", {}, {1, 2});
    beam.constraints.fix("xmin", 0);
    beam.f.set_near_null_space(modes);
    return iterations(beam);
  };
  const auto twice = [](const Space& space) { return std::vector(2, rigid_rotations(space).front()); };
  const int with_rotation = with(rigid_rotations);
  EXPECT_LT(with_rotation, with({}));
  EXPECT_NEAR(with(twice), with_rotation, 1);
}

TEST_P(ParallelAlgebraic, TwoCyclesAreOneCycleOnWhatAnotherLeaves) {
  Problem problem(runtime(), {{24, 24}}, "Rubber", {}, {1, 2});
  problem.constraints.fix("all", 0);
  const Jacobian a = problem.f.jacobian(problem.u, {.constraints = problem.constraints});
  const auto error_after = [&](int cycles, int repeats) {
    const auto cycle = internal::device_solver(a, 0, cycles).cycle;
    FloatVector error = internal::random_vector(problem.constraints), defect = like(error), change = like(error);
    for (int repeat = 0; repeat < repeats; ++repeat) {
      a.apply(error, defect);
      cycle->run(defect, change);
      axpby(1, change, 1, error);
    }
    return error;
  };
  const FloatVector expected = error_after(1, 2);
  FloatVector difference = error_after(2, 1);
  axpby(-1, expected, 1, difference);
  EXPECT_LT(norm(difference), 1e-3 * norm(expected));
}

// One cycle's result for a rough defect, by global id.
std::vector<double> shared_cycle(const Runtime& runtime, const Box& box, const char* form, int components,
                                 Size most_repeated) {
  Problem problem(runtime, box, form, {}, {1, components});
  problem.constraints.fix("xmin", 0);
  const Jacobian a = problem.f.jacobian(problem.u, {.constraints = problem.constraints});
  FloatVector defect = internal::random_vector(problem.constraints), change = like(defect);
  internal::device_solver(a, most_repeated).cycle->run(defect, change);
  const std::vector<Index> ids = internal::global_places(problem.space);
  std::vector<double> all(problem.space.global_size());
  for (Size i = 0; i < change.size(); ++i) all[ids[i]] = change.read()[i];
  runtime.communicator().reduce(std::span(all), MPI_SUM);
  return all;
}

TEST_P(ParallelAlgebraic, SharedLevelsHaveTheBitsOfOneRank) {
  const Runtime alone({.backend = GetParam(), .communicator = MPI_COMM_SELF, .reproducible = true});
  const Box plane{.elements = {54, 50}, .kershaw = 0.4}, solid{.elements = {12, 10, 9}, .periodic = {false, true}};
  for (const auto& [box, form, components] :
       {std::tuple{plane, "Linear", 1}, {plane, "Rubber", 2}, {plane, "Carried", 2}, {solid, "Linear", 1}}) {
    for (const Size most_repeated : {0, 12'000}) {
      const std::vector<double> expected = shared_cycle(alone, box, form, components, most_repeated);
      EXPECT_GT(std::ranges::max(expected), 0);
      EXPECT_TRUE(shared_cycle(reproducible_runtime(), box, form, components, most_repeated) == expected) << form;
    }
  }
}

KILN_TEST_ON_BACKENDS(ParallelAlgebraic);

}  // namespace
}  // namespace kiln::solvers
