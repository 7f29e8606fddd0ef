#include "tests/operator/fixtures.hpp"

namespace kiln {
namespace {

using namespace testing;

// Nonlinear, with every block full and no symmetry.
constexpr const char* coupled = R"(
  auto operator()(const auto& at) const {
    auto flux = at.heat * at.grad_q;
    flux += at.q * at.w;
    return Integrands{Integrand{at.grad_w * at.w + at.grad_q, (1 + at.q * at.q) * at.grad_w},
                      Integrand{trace(at.grad_w) + at.wind[1] * sin(at.q), flux}};
  })";

struct TwoFields {
  explicit TwoFields(const Runtime& runtime)
      : w(runtime, bent_box(runtime.communicator(), {4, 3}, 1), {.degree = 2, .components = 2}),
        q(w.with_degree(1).with_components(1)),
        space(Space::of_fields({{"w", w}, {"q", q}})) {}

  Vector scrambled(int seed) const {
    Vector all = space.vector();
    for (const auto& [name, field] : space.fields()) space.insert(testing::scrambled(field, seed), name, all);
    return all;
  }

  Space w, q, space;
};

using ParallelFields = OnBackends;

TEST_P(ParallelFields, JacobianItsBlocksAndItsMatrixAreTheDerivative) {
  const TwoFields of(runtime());
  const Space& space = of.space;
  const Field known = Field::several(
      {{"heat", Field::value(of.q, scrambled(of.q, 5))}, {"wind", Field::value(of.w, scrambled(of.w, 6))}});
  const Operator f(space, qfunction(runtime(), coupled), {}, known);
  Constraints fixed(space);
  fixed.of("w").fix("xmin", 0, 1);
  fixed.of("q").fix("ymax", 0);
  const Vector u = of.scrambled(1);
  const Jacobian jacobian = f.jacobian(u, {.constraints = fixed});
  Vector x = of.scrambled(2), moved = like(u);
  fixed.fill(x);

  constexpr double step = 1e-6;
  combine(1, u, step, x, moved);
  Vector expected = applied(f, moved);
  combine(1, u, -step, x, moved);
  axpby(-0.5 / step, applied(f, moved), 0.5 / step, expected);
  fixed.fill(expected);
  const Vector found = applied(jacobian, x);
  std::vector<double> all_x;
  for (const auto& [name, field] : space.fields()) {
    EXPECT_TRUE(near(field, space.extract(found, name), space.extract(expected, name), 1e-8));
    std::ranges::copy(gathered(field, space.extract(x, name)), std::back_inserter(all_x));
  }

  Vector by_blocks = of.q.vector();
  for (const char* column : {"w", "q"}) jacobian.block("q", column).apply_add(space.extract(x, column), by_blocks);
  EXPECT_TRUE(near(of.q, by_blocks, space.extract(found, "q")));

  const SparseMatrix matrix = jacobian.matrix();
  std::vector<double> by_matrix(space.size());
  for (Size row = 0; row < space.size(); ++row) {
    for (Size k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; ++k) {
      by_matrix[row] += matrix.values[k] * all_x[matrix.columns[k]];
    }
  }
  EXPECT_TRUE(near(by_matrix, found.read()));
}

TEST_P(ParallelFields, RefuseWhatNeedsOneField) {
  const TwoFields of(runtime());
  EXPECT_EQ(of.space.global_size(), 2 * 9 * 7 + 5 * 4);
  EXPECT_TRUE(fails_with([&] { of.space.field("p"); }, {"no field 'p'", "w, q"}));
  EXPECT_TRUE(fails_with([&] { of.space.coordinates(); }, {"one field"}));
  EXPECT_TRUE(fails_with([&] { Constraints(of.space).fix("all", 0); }, {"constraints.of"}));
  EXPECT_TRUE(fails_with([&] { Space::of_fields({{"w", of.w}, {"w_t", of.q}}); }, {"at.w_t"}));
  EXPECT_TRUE(fails_with([&] { Field::several({{"heat", Field::value(of.q)}}); }, {"'heat'", "vector"}));
}

KILN_TEST_ON_BACKENDS(ParallelFields);

}  // namespace
}  // namespace kiln
