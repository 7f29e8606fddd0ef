// Solvers over a transport that is queued: NCCL on GPUs, and its stand-in on the test device.
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/exchange.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/explicit_stepper.hpp"
#include "kiln/solvers/krylov.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/solvers/multigrid.hpp"
#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

using testing::Problem;

class ParallelTransport : public testing::OnBackends {
 protected:
  void SetUp() override {
    OnBackends::SetUp();
    if (IsSkipped()) return;
    if (runtime().communicator().size() == 1) GTEST_SKIP() << "One rank exchanges nothing.";
    if (!testing::has_own_memory(runtime().device())) GTEST_SKIP() << "The plain CPU has no queue.";
  }

  static Runtime over(const std::string& transport, bool reproducible = false) {
    return runtime_with({.reproducible = reproducible, .transport = transport});
  }

  static Size waits_of(const Runtime& on) { return on.device().driver().waits + on.device().driver().event_waits; }

  /// How often the host waits for the device in the third of three calls.
  static Size waits_in(const Runtime& on, const std::function<void()>& work) {
    work();
    work();
    const Size before = waits_of(on);
    work();
    const Size count = waits_of(on) - before;
    on.device().synchronize();
    return on.communicator().max(count);
  }
};

TEST_P(ParallelTransport, SumsAreThoseOfMpi) {
  const auto sum_over = [](const Runtime& on) {
    // Ranks of very different sizes keep different bins.
    const int rank = on.communicator().rank();
    Vector x(on, rank == 1 ? 0 : 100 + rank), ones = like(x);
    fill(x, std::pow(-3e5, rank) / 7);
    fill(ones, 1);
    return dot(x, ones);
  };
  const double expected = sum_over(over("staged", true));
  EXPECT_EQ(sum_over(over("nccl", true)), expected);
  EXPECT_NEAR(sum_over(over("nccl")) / expected, 1, 1e-13);
}

TEST_P(ParallelTransport, ACycleIsReplayedWithTheBitsOfMpiAndNoWait) {
  std::vector<std::vector<double>> results;
  for (const char* transport : {"staged", "nccl"}) {
    const Runtime on = over(transport, true);
    Problem problem(on, {{6, 4}}, "Linear", {{"jump", 3}}, {2});
    problem.constraints.fix("all", 0);
    const Multigrid multigrid(problem.f.jacobian({.constraints = problem.constraints}));
    Vector x = like(problem.u), y = like(x);
    copy(internal::random_vector(problem.constraints), x);
    Array<double> product(on.device(), 1, "product");
    product.zero();
    const auto cycle_and_sum = [&] {
      scale(2, x);
      multigrid.apply(x, y);
      internal::reduce(on, x.size(), kernel::Dot<double>{internal::in(x), internal::in(y)}, product);
    };
    const bool is_queued = std::string(transport) == "nccl";
    EXPECT_EQ(waits_in(on, cycle_and_sum) == 0, is_queued);
    const Size halos = testing::times_entered(on, "halo");
    cycle_and_sum();
    on.device().synchronize();
    EXPECT_EQ(testing::times_entered(on, "halo") == halos, is_queued) << "a replay starts no exchange from the host";
    results.emplace_back(y.read().begin(), y.read().end()).push_back(product.read()[0]);
  }
  EXPECT_GT(results[0].back(), 0);
  EXPECT_EQ(results[0], results[1]);
}

// The host looks at the sums between batches of at least four iterations, once the method has shown its rate.
TEST_P(ParallelTransport, KrylovIterationsDoNotWaitAndKeepTheirBits) {
  std::vector<std::vector<double>> results;
  for (const char* transport : {"staged", "nccl"}) {
    const Runtime on = over(transport, true);
    Problem problem(on, {{6, 4}}, "Linear", {{"jump", 3}}, {2});
    problem.constraints.fix("all", 0);
    const Jacobian a = problem.f.jacobian({.constraints = problem.constraints});
    const Jacobi jacobi(a.diagonal());
    const Multigrid multigrid(a);
    ConjugateGradients cg(on, problem.u.size());
    Gmres gmres;
    std::vector<double>& found = results.emplace_back();
    const auto waits_for = [&](Krylov& method, const LinearOperator& preconditioner, const Stop& stop) {
      Vector residual = like(problem.u), x = problem.space.vector();
      copy(internal::random_vector(problem.constraints), residual);
      const Size before = waits_of(on);
      found.push_back(method.iterate(a, preconditioner, residual, x, stop).iterations);
      const Size count = waits_of(on) - before;
      found.insert(found.end(), x.read().begin(), x.read().end());
      return on.communicator().max(count);
    };
    const auto check = [&](Krylov& method, const LinearOperator& preconditioner, int more) {
      waits_for(method, preconditioner, {.reduction = 1e-4});
      const Size for_four = waits_for(method, preconditioner, {.max_iterations = 4});
      const Size added = waits_for(method, preconditioner, {.max_iterations = 4 + more}) - for_four;
      EXPECT_EQ(added <= more / 4, std::string(transport) == "nccl") << added << " waits";
    };
    check(cg, jacobi, 16);
    check(cg, multigrid, 4);
    check(gmres, jacobi, 8);
  }
  EXPECT_EQ(results[0], results[1]);
}

TEST_P(ParallelTransport, AnExplicitStepDoesNotWait) {
  for (const char* transport : {"staged", "nccl"}) {
    const Runtime on = over(transport);
    Problem problem(on, {{6, 4}}, "Linear", {{"source", 1}}, {2});
    Vector mass = like(problem.u), v = problem.space.vector();
    fill(mass, 1);
    ExplicitStepper stepper(problem.f, problem.constraints, std::move(mass));
    double time = 0;
    const auto step = [&] {
      stepper.advance(problem.u, v, time, time + 0.125);
      time += 0.125;
    };
    EXPECT_EQ(waits_in(on, step) == 0, std::string(transport) == "nccl");
  }
}

KILN_TEST_ON_BACKENDS(ParallelTransport);

using Loopback = testing::OnBackends;

TEST_P(Loopback, SendsThePeriodicFacesAndChangesNoResult) {
  const Box box{.elements = {6, 4}, .periodic = {true, true}, .kershaw = 0.5};
  const Runtime looped = runtime_with({.communicator = MPI_COMM_SELF, .transport = "loopback"});
  const Runtime plain = runtime_with({.communicator = MPI_COMM_SELF});
  const auto product = [&](const Runtime& on, const Mesh& mesh) {
    const Space space(on, mesh, {2});
    Vector x = space.vector(), y = like(x);
    copy(internal::random_vector(Constraints(space)), x);
    const Operator f(space, testing::form(on, "Linear", {{"jump", 3}}));
    f.apply(x, y);
    return dot(x, y);
  };
  const double expected = product(plain, box_mesh(plain.communicator(), box));
  EXPECT_NEAR(product(looped, internal::looped_box_mesh(looped.communicator(), box)) / expected, 1, 1e-13);
  // Two sides of 12 and 8 nodes that share one, there and back.
  EXPECT_EQ(looped.attached<internal::Traffic>().bytes, 2 * 19 * Size{sizeof(double)});
}

KILN_TEST_ON_BACKENDS(Loopback);

}  // namespace
}  // namespace kiln::solvers
