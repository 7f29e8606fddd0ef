#include "kiln/solvers/preconditioner.hpp"

#include "kiln/solvers/implicit_stepper.hpp"
#include "kiln/solvers/nonlinear/snapshot.hpp"
#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

using testing::fails_with;
using testing::Problem;
using testing::times_entered;

struct Calls {
  int rebuilds = 0, updates = 0;
};

/// A user's own Jacobi, which keeps its first diagonal through updates, and is careless at fixed unknowns.
class FrozenJacobi : public PreconditionerBase {
 public:
  FrozenJacobi(Jacobian jacobian, Calls& calls) : jacobian_(std::move(jacobian)), calls_(calls) {}

  void rebuild() override {
    invert(inverse_.emplace(jacobian_.diagonal()));
    ++calls_.rebuilds;
  }
  void update() override { ++calls_.updates; }
  bool is_due_for_rebuild() override { return false; }
  void apply(const Vector& x, Vector& y) const override {
    multiply(*inverse_, x, y);
    jacobian_.constraints()->fill(y, 7);
  }
  std::string name() const override { return "frozen Jacobi"; }

 private:
  Jacobian jacobian_;
  Calls& calls_;
  std::optional<Vector> inverse_;
};

Options with_frozen_jacobi(Calls& calls) {
  return {.progress = false, .make_preconditioner = [&](const Jacobian& jacobian) {
            return std::make_unique<FrozenJacobi>(jacobian, calls);
          }};
}

using ParallelPreconditioner = testing::OnBackends;

TEST_P(ParallelPreconditioner, AUsersOwnSolvesAndIsToldOfChanges) {
  Problem problem(runtime(), {.elements = {6, 4}, .kershaw = 0.5}, "Linear", {{"source", 2}});
  problem.constraints.fix("xmin", 1).fix("xmax", 2);
  Calls calls;
  Solver solver(problem.f, problem.constraints, with_frozen_jacobi(calls));
  const int iterations = solver.solve(problem.u).linear_iterations;
  EXPECT_EQ(solver.method(), "CG with frozen Jacobi");
  EXPECT_LT(problem.error(problem.u, [](double x) { return 1 + 2 * x - x * x; }), 1e-8);

  problem.function.set("conductivity", 2);
  solver.solve(problem.u);
  EXPECT_LT(problem.error(problem.u, [](double x) { return 1 + 1.5 * x - x * x / 2; }), 1e-8);
  EXPECT_EQ(std::pair(calls.rebuilds, calls.updates), std::pair(1, 1));

  problem.function.set("conductivity", 1);
  problem.u.zero();
  EXPECT_NEAR(problem.solve({.preconditioner = Preconditioner::jacobi}).linear_iterations, iterations, 2);
}

TEST_P(ParallelPreconditioner, AUsersOwnIsResumedWithTheSameBits) {
  Calls calls;
  const auto run = [&](bool is_interrupted) {
    Problem problem(reproducible_runtime(), {{4, 4}}, "Nonlinear", {{"stiffening", 3}, {"capacity", 1}});
    problem.constraints.fix("xmin", 1);
    std::optional<ImplicitStepper> stepper(std::in_place, problem.f, problem.constraints, with_frozen_jacobi(calls));
    stepper->solver().resume({});
    stepper->advance(problem.u, 0, 0.1);
    if (is_interrupted) {
      const internal::SolverSnapshot snapshot = stepper->solver().snapshot();
      stepper.emplace(problem.f, problem.constraints, with_frozen_jacobi(calls)).solver().resume(snapshot);
    }
    stepper->advance(problem.u, 0.1, 0.1);
    return std::vector(problem.u.read().begin(), problem.u.read().end());
  };
  const std::vector<double> whole = run(false);
  EXPECT_EQ(calls.rebuilds, 1);
  EXPECT_EQ(run(true), whole);
}

TEST_P(ParallelPreconditioner, RefusesTwoOrNone) {
  Problem problem(runtime(), {{2, 2}}, "Linear", {{"source", 1}});
  problem.constraints.fix("all", 0);
  Calls calls;
  Options options = with_frozen_jacobi(calls);
  options.preconditioner = Preconditioner::multigrid;
  EXPECT_TRUE(fails_with([&] { problem.solve(options); }, {"of your own", "multigrid"}));
  EXPECT_TRUE(
      fails_with([&] { problem.solve({.make_preconditioner = [](const Jacobian&) { return nullptr; }}); }, {"null"}));
}

TEST_P(ParallelPreconditioner, ANewSourceCostsNoSetUp) {
  Problem problem(runtime(), {{16, 16}}, "Linear", {{"source", 2}});
  problem.constraints.fix("xmin", 0).fix("xmax", 0);
  Solver solver(problem.f, problem.constraints, {.preconditioner = Preconditioner::multigrid, .progress = false});
  const auto diagonals_in_solve = [&](double source, double conductivity) {
    const Size before = times_entered(runtime(), "diagonal");
    problem.function.set("source", source).set("conductivity", conductivity);
    problem.u.zero();
    EXPECT_LE(solver.solve(problem.u).linear_iterations, 14);
    const double height = source / conductivity / 2;
    EXPECT_LT(problem.error(problem.u, [&](double x) { return height * (x - x * x); }), 1e-9 * std::abs(height));
    return times_entered(runtime(), "diagonal") - before;
  };
  EXPECT_GT(diagonals_in_solve(2, 1), 0);
  EXPECT_EQ(diagonals_in_solve(-3e7, 1), 0);
  EXPECT_GT(diagonals_in_solve(-3e7, 1 + 1e-15), 0);
  EXPECT_GT(diagonals_in_solve(5, 40), 0);
  EXPECT_EQ(diagonals_in_solve(2, 40), 0);
}

using ParallelNearNullSpace = testing::OnBackends;

TEST_P(ParallelNearNullSpace, IsGuessedOnlyIfNoneIsStated) {
  Problem problem(runtime(), {{4, 4}}, "Rubber", {}, {2, 2});
  const auto modes = [&](const Operator& f) { return f.jacobian(problem.u).near_null_space().size(); };
  EXPECT_EQ(modes(problem.f), 1U);
  const Operator silent(problem.space, problem.function);
  problem.f.set_near_null_space({});
  EXPECT_EQ(modes(problem.f), 0U);
  EXPECT_EQ(modes(silent + problem.f), 0U);
  EXPECT_EQ(modes(problem.f + silent), 0U);

  problem.f.set_near_null_space(
      [](const Space& space) { return std::vector(1, std::vector<double>(space.size() + 1)); });
  EXPECT_TRUE(fails_with([&] { modes(problem.f); }, {"near-null space", "one size"}));
  EXPECT_TRUE(fails_with([&] { rigid_rotations(problem.space.with_components(3)); }, {"2 directions", "has 3"}));
}

// The energy is the square of grad u - u grad(1 + x) / (1 + x), so the field 1 + x floats, and constants do not.
TEST_P(ParallelNearNullSpace, AStatedModeIsFoundToFloat) {
  const Space space(runtime(), box_mesh(runtime().communicator(), {{12, 12}}), {2});
  const QFunction form = QFunction::from_source(runtime(), R"(
    struct Tilted {
      static constexpr bool is_linear = true;
      auto operator()(const auto& at) const {
        const Vec drift{1 / (1 + at.x[0]), 0 * at.x[0]};
        const auto flux = at.grad_u - at.u * drift;
        return Integrand{-dot(drift, flux) - 1, flux};
      }
    };)",
                                                "Tilted");
  Operator f(space, form);
  f.set_near_null_space([](const Space& on) {
    std::vector<double> mode = on.coordinates();
    mode.resize(on.nodes());
    for (double& x : mode) x += 1;
    return std::vector(1, mode);
  });
  for (const Preconditioner preconditioner : {Preconditioner::jacobi, Preconditioner::multigrid}) {
    Vector u = space.vector();
    EXPECT_TRUE(fails_with<SolveError>([&] { solve(f, Constraints(space), u, {preconditioner}); },
                                       {"singular", "do not balance"}));
  }
}

TEST_P(ParallelNearNullSpace, MultigridSaysSoIfItCannotHoldTheModes) {
  // Only hypre's levels cannot, and it builds those of reproducible mode.
  for (const bool reproducible : {false, true}) {
    std::string notices;
    const Log log([&](Log::Level, const std::string& line) { notices += line; });
    const Runtime watched = runtime_with({.reproducible = reproducible, .log = log});
    Problem problem(watched, {{24, 24}}, "Linear", {{"source", 2}});
    problem.constraints.fix("xmin", 0).fix("xmax", 0);
    problem.f.set_near_null_space([](const Space& on) {
      const std::vector<double> coordinates = on.coordinates();
      return std::vector(1, std::vector(coordinates.begin(), coordinates.begin() + on.nodes()));
    });
    EXPECT_LE(problem.solve({.preconditioner = Preconditioner::multigrid}).linear_iterations, 20);
    EXPECT_LT(problem.error(problem.u, [](double x) { return x - x * x; }), 1e-9);
    EXPECT_EQ(notices.find("hold only constants") != std::string::npos,
              reproducible && watched.communicator().rank() == 0);
  }
}

KILN_TEST_ON_BACKENDS(ParallelPreconditioner);
KILN_TEST_ON_BACKENDS(ParallelNearNullSpace);

}  // namespace
}  // namespace kiln::solvers
