#include <map>

#include "kiln/solvers/explicit_stepper.hpp"
#include "kiln/solvers/implicit_stepper.hpp"
#include "kiln/solvers/nonlinear/snapshot.hpp"
#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

using testing::form;
using testing::Problem;
using testing::two_pi;

constexpr double k2 = two_pi * two_pi;

double ripple(double x) { return std::cos(two_pi * x); }

using ParallelImplicit = testing::OnBackends;

TEST_P(ParallelImplicit, IsOfSecondOrderWithMovingFixedValues) {
  // 10 u' = u'' + k² cos(k x) cos(t) has the solution cos(k x) (a cos(t) + b sin(t)).
  const double a = k2 * k2 / (k2 * k2 + 100), b = 10 * a / k2;
  const auto error = [&](int steps) {
    Problem problem(runtime(), {{16, 1}}, "Linear", {{"capacity", 10}, {"ripple", 1}});
    problem.constraints.fix("xmin", form(runtime(), "Ripple", {{"cosine", a}, {"sine", b}}));
    problem.set(problem.u, [&](double x) { return a * ripple(x); });
    ImplicitStepper stepper(problem.f, problem.constraints, {.tolerance = 1e-8});
    for (int n = 0; n < steps; ++n) stepper.advance(problem.u, 1.0 * n / steps, 1.0 / steps);
    return problem.error(problem.u, [&](double x) { return (a * std::cos(1) + b * std::sin(1)) * ripple(x); });
  };
  EXPECT_NEAR(std::log2(error(8) / error(16)), 2, 0.15);
}

TEST_P(ParallelImplicit, DampsEverythingInOneLongStep) {
  Problem problem(runtime(), {{4, 1}}, "Linear", {{"capacity", 1}});
  problem.constraints.fix("xmin", 0);
  fill(problem.u, 1);
  ImplicitStepper(problem.f, problem.constraints).advance(problem.u, 0, 1e6);
  EXPECT_LT(problem.error(problem.u, [](double) { return 0; }), 1e-5);
}

TEST_P(ParallelImplicit, NamesTheStepThatFailsAndKeepsTheState) {
  // u' = exp(u) from 0 is -ln(1 - t).
  Problem problem(runtime(), {{2, 1}}, "Nonlinear", {{"capacity", 1}, {"heating", 1}});
  ImplicitStepper stepper(problem.f, problem.constraints);
  for (int n = 0; n < 10; ++n) stepper.advance(problem.u, 0.05 * n, 0.05);
  EXPECT_TRUE(
      testing::fails_with<SolveError>([&] { stepper.advance(problem.u, 0.5, 2); }, {"t = 0.5 to 2.5", "Newton"}));
  EXPECT_LT(problem.error(problem.u, [](double) { return std::log(2); }), 1e-3);
}

std::map<GlobalIndex, double> by_id(const Problem& problem) {
  std::map<GlobalIndex, double> values;
  for (Index node = 0; node < problem.space.nodes(); ++node)
    values[problem.space.node_ids()[node]] = problem.u.read()[node];
  return values;
}

TEST_P(ParallelImplicit, ReproducibleStepsHaveTheSameBitsAloneAndResumed) {
  const auto run = [](const Runtime& runtime, bool resumes, Smoother smoother) {
    Problem problem(runtime, {.elements = {18, 14}, .kershaw = 0.7}, "Nonlinear", {{"capacity", 1}, {"stiffening", 1}});
    problem.constraints.fix("xmin", 1);
    const Options options{.preconditioner = Preconditioner::multigrid, .tolerance = 1e-6, .smoother = smoother};
    ImplicitStepper stepper(problem.f, problem.constraints, options);
    Result result = stepper.advance(problem.u, 0, 0.1);
    if (resumes) stepper = ImplicitStepper(problem.f, problem.constraints, options);
    result += stepper.advance(problem.u, 0.1, 0.1);
    return std::pair(by_id(problem), result.linear_iterations);
  };
  for (const Smoother smoother : {Smoother::jacobi, Smoother::schwarz}) {
    const auto [together, iterations] = run(reproducible_runtime(), true, smoother);
    const auto [alone, iterations_alone] =
        run(runtime_with({.communicator = MPI_COMM_SELF, .reproducible = true}), false, smoother);
    EXPECT_EQ(iterations, iterations_alone);
    for (const auto& [id, value] : together) ASSERT_EQ(value, alone.at(id));
  }
}

TEST_P(ParallelImplicit, ReproducibleStepsThatKeepTheirSetUpRebuildOnlyOnDrift) {
  const auto set_ups = [](const Runtime& runtime) {
    Problem problem(runtime, {.elements = {18, 14}, .kershaw = 0.7}, "Nonlinear", {{"capacity", 1}, {"stiffening", 1}});
    problem.constraints.fix("xmin", 0.5);
    ImplicitStepper stepper(problem.f, problem.constraints, {.preconditioner = Preconditioner::multigrid});
    stepper.solver().resume({});
    const Size before = testing::times_entered(runtime, "coarse");
    for (int n = 0; n < 3; ++n) stepper.advance(problem.u, 0.1 * n, 0.1);
    return testing::times_entered(runtime, "coarse") - before;
  };
  // The conductivity stays between 1 and 1.25.
  EXPECT_EQ(set_ups(runtime()), 1);
  EXPECT_EQ(set_ups(reproducible_runtime()), 1);
}

KILN_TEST_ON_BACKENDS(ParallelImplicit);

// u'' + damping u' = u_xx + ..., with the mass lumped by its row sums.
struct String : Problem {
  String(const Runtime& runtime, testing::Fields fields)
      : Problem(runtime, {{16, 1}}, "Linear", fields), v(space.vector()) {}

  Vector lumped(double density) const {
    Vector mass = like(u);
    Operator(space, form(space.runtime(), "Linear", {{"source", -density}})).apply(space.vector(), mass);
    return mass;
  }

  void run(ExplicitStepper& stepper, int first, int last, double step) {
    for (int n = first; n < last; ++n) stepper.advance(u, v, n * step, (n + 1) * step);
  }

  Vector v;
};

using ParallelExplicit = testing::OnBackends;

TEST_P(ParallelExplicit, IsOfSecondOrderWithDampingAndMovingFixedValues) {
  // 100 u'' + 30 u' = u_xx + k² cos(k x) cos(t) has the solution cos(k x) (a cos(t) + b sin(t)).
  const double detuning = k2 - 100, a = k2 * detuning / (detuning * detuning + 900), b = 30 * a / detuning;
  const auto errors = [&](int steps) {
    String string(runtime(), {{"ripple", 1}});
    string.constraints.fix("xmin", form(runtime(), "Ripple", {{"cosine", a}, {"sine", b}}));
    string.set(string.u, [&](double x) { return a * ripple(x); });
    string.set(string.v, [&](double x) { return b * ripple(x); });
    ExplicitStepper stepper(string.f, string.constraints, string.lumped(100), string.lumped(30));
    string.run(stepper, 0, steps, 2.0 / steps);
    return std::pair(string.error(string.u, [&](double x) { return (a * std::cos(2) + b * std::sin(2)) * ripple(x); }),
                     string.error(string.v, [&](double x) { return (b * std::cos(2) - a * std::sin(2)) * ripple(x); }));
  };
  const auto coarse = errors(25), fine = errors(50);
  EXPECT_NEAR(std::log2(coarse.first / fine.first), 2, 0.1);
  EXPECT_NEAR(std::log2(coarse.second / fine.second), 2, 0.1);
}

TEST_P(ParallelExplicit, KeepsItsStateOnTheDevice) {
  if (!testing::has_own_memory(runtime().device())) GTEST_SKIP() << "The plain CPU has no transfers.";
  String string(runtime(), {{"ripple", 1}});
  string.constraints.fix("xmin", form(runtime(), "Ripple", {{"cosine", 1}}));
  string.set(string.u, ripple);
  string.set(string.v, ripple);
  ExplicitStepper stepper(string.f, string.constraints, string.lumped(100), string.lumped(30));
  string.run(stepper, 0, 10, 0.01);
  for (const Vector* state : {&string.u, &string.v}) {
    EXPECT_EQ(state->transfers().to_device, 1);
    EXPECT_EQ(state->transfers().to_host, 0);
  }
  const Size waits = testing::host_waits(runtime().device());
  string.run(stepper, 10, 20, 0.01);
  EXPECT_EQ(testing::host_waits(runtime().device()), waits);
}

TEST_P(ParallelExplicit, IsStableUpToItsEstimateAndNotBeyond) {
  for (const double share : {1.0, 1.03}) {
    String string(runtime(), {{"jump", 4}});
    string.constraints.fix("xmin", 0);
    string.set(string.u, [](double x) { return x > 0.5 ? 1 : 0; });
    ExplicitStepper stepper(string.f, string.constraints, string.lumped(1));
    const double first = norm(string.u);
    string.run(stepper, 0, 300, share * stepper.stable_step(string.u));
    EXPECT_EQ(norm(string.u) < 2 * first, share == 1) << share;
  }
}

TEST_P(ParallelExplicit, ResumesWithTheSameBits) {
  const auto run = [](int pause) {
    String string(reproducible_runtime(), {{"ripple", 1}});
    string.constraints.fix("xmin", form(reproducible_runtime(), "Ripple", {{"sine", 1}}));
    for (const auto& [first, last] : {std::pair(0, pause), std::pair(pause, 20)}) {
      ExplicitStepper stepper(string.f, string.constraints, string.lumped(1), string.lumped(2));
      string.run(stepper, first, last, 1e-3);
    }
    return by_id(string);
  };
  EXPECT_EQ(run(7), run(20));
}

TEST_P(ParallelExplicit, RefusesAMassThatIsNotPositive) {
  const String string(runtime(), {});
  EXPECT_TRUE(testing::fails_with([&] { ExplicitStepper(string.f, string.constraints, string.lumped(0)); }, {"mass"}));
}

KILN_TEST_ON_BACKENDS(ParallelExplicit);

}  // namespace
}  // namespace kiln::solvers
