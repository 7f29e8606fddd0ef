#include "kiln/operator/terms/linear_term.hpp"
#include "tests/operator/fixtures.hpp"

namespace kiln::testing {
namespace {

Jacobian keeping_its_state(const Jacobian& jacobian) {
  for (internal::LinearTerm* term : jacobian.terms()) term->insist_on_kept_state();
  return jacobian;
}

using ParallelKeptState = OnBackends;

TEST_P(ParallelKeptState, FollowsUAndTheContextAsAStoredTangentDoes) {
  const Space space(runtime(), bent_box(runtime().communicator(), {5, 3, 2}, 1), {3, 2});
  QFunction form = returning(runtime(),
                             "Integrand{dot(at.u, at.u) * at.u, (at.u[1] + stiffness * inner(at.grad_u, at.grad_u)) * "
                             "at.grad_u}",
                             "double stiffness = 1e-3; KILN_FIELDS(stiffness)");
  const Operator f(space, form);
  const Vector x = scrambled(space, 1);
  Jacobian kept = keeping_its_state(f.jacobian(scrambled(space)));
  Jacobian stored = f.jacobian(scrambled(space), {.tangent = Tangent::stored});
  EXPECT_EQ(kept.kernels().front().values_per_point, 8);
  EXPECT_TRUE(near(space, applied(kept, x), applied(stored, x)));

  for (Jacobian* jacobian : {&kept, &stored}) jacobian->linearize_at(scrambled(space, 2));
  EXPECT_TRUE(near(space, applied(kept, x), applied(stored, x)));
  form.set("stiffness", 0.02);
  EXPECT_TRUE(near(space, applied(kept, x), applied(stored, x)));
  EXPECT_TRUE(near(space, kept.diagonal(), stored.diagonal()));

  // As multigrid uses it: at a lower degree, and in single precision.
  const Space coarse(runtime(), space.mesh(), {1, 2});
  FloatVector narrow = coarse.vector<float>(), y = like(narrow);
  Vector widened = scrambled(coarse);
  copy(widened, narrow);
  keeping_its_state(kept.on(coarse)).apply(narrow, y);
  copy(y, widened);
  EXPECT_TRUE(near(coarse, widened, applied(stored.on(coarse), scrambled(coarse)), 1e-5));
}

KILN_TEST_ON_BACKENDS(ParallelKeptState);

}  // namespace
}  // namespace kiln::testing
