// Interpolation, values at points, quantities and fixed values, against polynomials.
#include "kiln/operator/sampling.hpp"

#include "kiln/operator/interpolation.hpp"
#include "kiln/operator/quantity.hpp"
#include "tests/operator/fixtures.hpp"

namespace kiln::testing {
namespace {

class ParallelSampling : public OnBackends {
 protected:
  static Space square(const SpaceOptions& options) {
    return {runtime(), box_mesh(runtime().communicator(), {{3, 2}}), options};
  }

  /// Component c is (c + 1) x² y.
  static Vector polynomial(const Space& space) {
    const std::vector<double> xy = space.coordinates();
    Vector u = space.vector();
    const std::span<double> values = u.write();
    for (Size i = 0, n = space.nodes(); i < space.size(); ++i) {
      const Size component = i / n;
      values[i] = static_cast<double>(component + 1) * xy[i % n] * xy[i % n] * xy[n + i % n];
    }
    return u;
  }
};

TEST_P(ParallelSampling, InterpolationKeepsPolynomialsAndHasItsTranspose) {
  const Space low = square({2, 2}), high = low.with_degree(3);
  for (const auto& [from, to] : {std::pair{low, high}, {high, low}}) {
    const Interpolation interpolation(from, to);
    Vector there = to.vector(), back = from.vector();
    interpolation.apply(polynomial(from), there);
    EXPECT_TRUE(near(to, there, polynomial(to)));

    const Vector x = scrambled(from), y = scrambled(to, 1);
    interpolation.apply(x, there);
    interpolation.apply_transpose_add(y, back);
    EXPECT_NEAR(dot(there, y), dot(x, back), 1e-12);
  }
}

TEST_P(ParallelSampling, ValuesAndGradientsAtPoints) {
  const Space space = square({2, 2});
  const PointValues found = evaluate(space, polynomial(space), std::vector{0.2, 0.7, 1.0, 0.5});
  EXPECT_TRUE(near(found.values, std::vector{0.028, 0.056, 0.5, 1.0}));
  EXPECT_TRUE(near(found.gradients, std::vector{0.28, 0.04, 0.56, 0.08, 1.0, 1.0, 2.0, 2.0}));
  EXPECT_TRUE(fails_with([&] { evaluate(space, polynomial(space), std::vector{2.0, 0.5}); }, {"outside"}));
  EXPECT_TRUE(fails_with([&] { evaluate(space, square({1}).vector(), std::vector{0.5, 0.5}); }, {"entries"}));
}

TEST_P(ParallelSampling, QuantitiesOfASolutionAndAKnownField) {
  const Space space = square({2});
  const Vector u = polynomial(space), known = polynomial(space);
  const QFunction function = returning(runtime(), "at.known + at.grad_u[1] - at.t");  // x² (y + 1) - t
  const Quantity quantity(space, function, {}, Field::value(space, known));
  EXPECT_NEAR(quantity.integral(u, 2), -1.5, 1e-13);
  EXPECT_NEAR(quantity.l2_norm(u), std::sqrt(7.0 / 15), 1e-13);
  EXPECT_NEAR(quantity.min(u, -1), 1, 1e-13);
  EXPECT_NEAR(quantity.max(u, 3), -1, 1e-13);
  EXPECT_NEAR(quantity.at(std::vector{0.5, 0.6}, u, 1), -0.6, 1e-13);
  const Vector expected = interpolate(space, returning(runtime(), "at.x[0] * at.x[0] * (at.x[1] + 1) - at.t"), 2);
  EXPECT_TRUE(near(space, quantity.at_nodes(u, 1, 2), expected));
  EXPECT_NEAR(Quantity(space, function, {.boundary = "xmax"}, Field::value(space, known)).integral(u), 1.5, 1e-13);
}

TEST_P(ParallelSampling, FixedValuesFollowTimeAndTheLaterGroup) {
  const Space space = square({2, 2});
  Constraints constraints(space);
  constraints.fix("xmin", returning(runtime(), "Vec{at.t * at.x[1], at.t}")).fix("ymax", -1, 1);
  EXPECT_EQ(constraints.global_count(), 2 * 5 + 6);
  const std::vector<double> xy = space.coordinates();
  for (const double time : {2, 3}) {
    Vector u = space.vector();
    constraints.impose(u, time);
    for (Size node = 0, n = space.nodes(); node < n; ++node) {
      const bool is_left = xy[node] < 1e-9, is_top = xy[n + node] > 1 - 1e-9;
      EXPECT_NEAR(u.read()[node], is_left ? time * xy[n + node] : 0, 1e-14);
      EXPECT_EQ(u.read()[n + node], is_top ? -1 : is_left ? time : 0);
    }
  }
}

KILN_TEST_ON_BACKENDS(ParallelSampling);

}  // namespace
}  // namespace kiln::testing
