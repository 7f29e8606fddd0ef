#include "tests/jit/workshop.hpp"
#include "tests/solvers/problems.hpp"
#include "tests/support/threads.hpp"

namespace kiln::solvers {
namespace {

using Lookahead = testing::OnBackends;

TEST_P(Lookahead, StartsOnlyKernelsThatTheSolveAsksFor) {
  const testing::Workshop shop;
  const testing::ScopedVariable cache("KILN_CACHE_DIR", shop / "cache"), dump("KILN_DUMP_DIR", shop / "sources");
  Size asked_for = 0;
  {
    const Runtime cold = runtime_with({});
    const testing::ScopedThreads threads(4);
    testing::Problem problem(cold, {{8, 8}}, "Linear", {{"source", 1}}, {2});
    problem.constraints.fix("all", 0);
    problem.solve({.preconditioner = Preconditioner::multigrid});
    EXPECT_GT(testing::times_entered(cold, "lookahead"), 0);
    asked_for = cold.jit().counts().compiled;
  }
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(shop / "sources")), asked_for);
}

KILN_TEST_ON_BACKENDS(Lookahead);

}  // namespace
}  // namespace kiln::solvers
