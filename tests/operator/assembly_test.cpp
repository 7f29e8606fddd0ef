// Diagonals and matrices against unit vectors, and Jacobians against differences.
#include "kiln/linalg/sparse/block_matrix.hpp"
#include "kiln/operators/diffusion.hpp"
#include "kiln/operators/elasticity.hpp"
#include "kiln/operators/heat.hpp"
#include "kiln/operators/mass.hpp"
#include "kiln/space/domain.hpp"
#include "tests/operator/dense.hpp"
#include "tests/operator/reference.hpp"

namespace kiln::testing {
namespace {

constexpr const char* linear = "static constexpr bool is_linear = true;";

void put_identity_at_fixed(const Constraints& constraints, std::vector<double>& dense) {
  Vector marks = constraints.space().vector();
  constraints.fill(marks, 1);
  const std::vector<double> fixed = gathered(constraints.space(), marks);
  for (std::size_t i = 0, n = fixed.size(); i < dense.size(); ++i) {
    if (fixed[i / n] != 0 || fixed[i % n] != 0) dense[i] = i / n == i % n ? 1 : 0;
  }
}

std::vector<double> dense_of_blocks(const internal::BlockMatrix& matrix) {
  const Size size = matrix.height, n = matrix.rows * size;
  std::vector<double> dense(n * n);
  for (Size row = 0; row < n; ++row) {
    for (Size k = matrix.starts.read()[row / size]; k < matrix.starts.read()[row / size + 1]; ++k) {
      for (Size c = 0; c < size; ++c) {
        dense[row * n + matrix.indices.read()[k] * size + c] = matrix.values.read()[(k * size + row % size) * size + c];
      }
    }
  }
  return dense;
}

/// Compares the Jacobian's assembled forms with the action of `map`.
template <class Applied>
void expect_assembly(const Jacobian& jacobian, const Applied& map) {
  const Space& space = jacobian.space();
  const Size n = space.global_size(), components = space.components();
  std::vector<double> dense = by_unit_vectors(map, space, space);
  if (jacobian.constraints()) {
    put_identity_at_fixed(*jacobian.constraints(), dense);
  } else if (space.runtime().communicator().size() == 1 && space.shared_nodes()->mesh) {
    internal::prepare_sparse_loops(space.runtime());
    EXPECT_TRUE(near(dense_of_blocks(jacobian.device_matrix()), dense));
  }

  const SparseMatrix matrix = jacobian.matrix();
  EXPECT_TRUE(near(dense_of(matrix, space.runtime().communicator()), dense));
  for (Size i = 0; i < space.size(); ++i) EXPECT_EQ(matrix.row_ids[i], unknown_id(space, i));
  EXPECT_TRUE(near(space, jacobian.diagonal(), vector_of(space, [&](GlobalIndex id) { return dense[id * n + id]; })));

  const Vector blocks = jacobian.point_block_diagonal();
  std::vector<double> found(n * components), expected(n * components);
  for (Size c = 0; c < components; ++c) {
    for (Size i = 0; i < space.size(); ++i) found[c * n + unknown_id(space, i)] = blocks.read()[c * space.size() + i];
    for (Size id = 0; id < n; ++id) expected[c * n + id] = dense[id * n + id / components * components + c];
  }
  space.runtime().communicator().reduce(std::span(found), MPI_SUM);
  EXPECT_TRUE(near(found, expected));
}

void expect_assembly(const Operator& linear_operator, const JacobianOptions& options = {}) {
  expect_assembly(linear_operator.jacobian(options), linear_operator);
}

Space bent_space(const Runtime& runtime, const std::vector<Size>& elements, const SpaceOptions& options) {
  return {runtime, bent_box(runtime.communicator(), elements, 1), options};
}

Operator advection(const Space& space) {
  return {space, returning(space.runtime(), "Integrand{dot(Vec{1 + at.x[1], at.x[0]}, at.grad_u)}", linear)};
}

using ParallelAssembly = OnBackends;
using Assembly = OnBackends;

TEST_P(ParallelAssembly, Advection) {
  const Operator f = advection(bent_space(runtime(), {5, 3}, {2}));
  expect_assembly(f);
  EXPECT_FALSE(f.jacobian().is_symmetric());
  EXPECT_EQ(f.jacobian({.tangent = Tangent::stored}).kernels().front().values_per_point, 2);
}

TEST_P(ParallelAssembly, TwoElementsOnAnyRanks) { expect_assembly(advection(bent_space(runtime(), {2, 1}, {2}))); }

TEST_P(ParallelAssembly, MatrixOfPeriodicElementsThatMeetThemselves) {
  const Mesh ring = box_mesh(runtime().communicator(), {.elements = {1, 5}, .periodic = {true, true}});
  const Space space(runtime(), ring, {2});
  const Operator f = advection(space);
  EXPECT_TRUE(near(dense_of(f.jacobian().matrix(), runtime().communicator()), by_unit_vectors(f, space, space)));
}

TEST_P(ParallelAssembly, CoupledComponentsIn3DWithFacesAndConstraints) {
  const Space space = bent_space(runtime(), {3, 2, 1}, {2, 2});
  const QFunction form = coupled_transport(runtime(), 2);
  const Operator volume(space, form), faces(space, form, {.boundary = "all"});
  expect_assembly(volume);
  expect_assembly(faces);
  expect_assembly(volume + faces, {Constraints(space).fix("xmin", 0).fix("ymax", 0, 1)});
}

TEST_P(ParallelAssembly, CurvedTrianglesWithFaces) {
  const Space space(runtime(), bent_box(runtime().communicator(), {3, 2}, 2, true), {3, 2});
  const QFunction form = coupled_transport(runtime(), 2);
  expect_assembly(Operator(space, form) + Operator(space, form, {.boundary = "all"}));
}

TEST_P(ParallelAssembly, TetrahedraWithFacesAndConstraints) {
  const Space space(runtime(), bent_box(runtime().communicator(), {3, 1, 1}, 1, true), {2, 2});
  const QFunction form = coupled_transport(runtime(), 2);
  const Operator sum = Operator(space, form) + Operator(space, form, {.boundary = "all"});
  expect_assembly(sum);
  expect_assembly(sum, {Constraints(space).fix("xmin", 0).fix("ymax", 0, 1)});
}

TEST_P(ParallelAssembly, OneDimension) {
  const Space space = bent_space(runtime(), {7}, {3});
  const QFunction form = coupled_transport(runtime(), 1);
  expect_assembly(Operator(space, form) + Operator(space, form, {.boundary = "xmax"}));
}

TEST_P(ParallelAssembly, MassAndDiffusionOnEachComponent) {
  const Space space = bent_space(runtime(), {3, 2}, {2, 2});
  const Operator sum = operators::mass(space, {3}) + operators::diffusion(space, {2});
  expect_assembly(sum);
  EXPECT_TRUE(sum.jacobian().is_symmetric());
}

TEST_P(ParallelAssembly, RectangularMatrix) {
  const Space velocity = bent_space(runtime(), {3, 2}, {2, 2}), pressure = velocity.with_degree(1).with_components(1);
  const QFunction divergence = qfunction(runtime(), std::string(linear) + R"(
    auto operator()(const auto& du, const auto& jacobian, const auto& measure) const {
      return measure * trace(du * inverse(jacobian));
    })");
  const Operator f(divergence, {Field::gradient(velocity), Field::jacobian(), Field::measure()},
                   {Field::value(pressure)});
  EXPECT_TRUE(near(dense_of(f.jacobian().matrix(), runtime().communicator()), by_unit_vectors(f, pressure, velocity)));
  EXPECT_TRUE(fails_with([&] { f.jacobian().diagonal(); }, {"from a space to itself"}));
}

TEST_P(ParallelAssembly, MatrixHasTheBitsOfOneRank) {
  const auto matrix = [&](const Runtime& on) {
    const Space space(on, bent_box(on.communicator(), {7, 5}, 2), {2, 2});
    const QFunction form = coupled_transport(on, 2);
    const Operator sum = Operator(space, form) + Operator(space, form, {.boundary = "all"});
    return dense_of(sum.jacobian().matrix(), on.communicator());
  };
  EXPECT_TRUE(near(matrix(reproducible_runtime()),
                   matrix(runtime_with({.communicator = MPI_COMM_SELF, .reproducible = true})), 0));
}

TEST_P(ParallelAssembly, APatternThatTheFirstItemsDoNotShow) {
  const Space space = bent_space(runtime(), {10, 12}, {2});
  const Operator f(space,
                   returning(runtime(), "Integrand{select(at.x[1] > 0.9, 1, 0) * at.grad_u[0], at.grad_u}", linear));
  expect_assembly(f);
  EXPECT_FALSE(f.jacobian().is_symmetric());
}

// Large enough for several batches of items, on a GPU too.
TEST_P(Assembly, TheDevicesMatrixAppliesAsTheOperator) {
  const Space space = bent_space(runtime(), {70, 61}, {2, 2});
  const QFunction form = coupled_transport(runtime(), 2);
  const Operator f = Operator(space, form, {.boundary = "all"}) + Operator(space, form);
  internal::prepare_sparse_loops(runtime());
  const internal::BlockMatrix matrix = f.jacobian().device_matrix();
  const auto x = [](GlobalIndex id) { return std::sin(static_cast<double>(id)); };
  const auto row_times_x = [&](GlobalIndex id) {
    double sum = 0;
    for (Size k = matrix.starts.read()[id / 2]; k < matrix.starts.read()[id / 2 + 1]; ++k) {
      for (Size c = 0; c < 2; ++c) {
        sum += matrix.values.read()[(k * 2 + id % 2) * 2 + c] * x(Size{matrix.indices.read()[k]} * 2 + c);
      }
    }
    return sum;
  };
  Vector y = space.vector();
  f.apply(vector_of(space, x), y);
  EXPECT_TRUE(near(space, y, vector_of(space, row_times_x)));
}

TEST_P(Assembly, HeatInATimeStep) {
  const Space space = bent_space(runtime(), {2, 2}, {1});
  const Scope scope = Scope::of_points(2).with_field("u", 2);
  Operator heat = operators::heat(space, {scope.parse("1 + u^2"), 2, scope.parse("exp(u)")});
  heat.set_rate(3, scrambled(space, 1));
  const Jacobian jacobian = heat.jacobian(scrambled(space));
  expect_assembly(jacobian, jacobian);
}

TEST_P(Assembly, Elasticity) {
  const Operator f = operators::elasticity(bent_space(runtime(), {2, 2}, {1, 2}), {});
  expect_assembly(f);
  EXPECT_TRUE(f.jacobian().is_symmetric());
}

TEST_P(ParallelAssembly, NonlinearJacobianMatchesDifferencesAtEachNewState) {
  const Space space = bent_space(runtime(), {5, 3}, {2});
  const Operator f(space, returning(runtime(), "Integrand{sin(at.u) * at.grad_u[0], (1 + at.u * at.u) * at.grad_u}"));
  const Vector direction = scrambled(space, 5);
  const auto difference = [&](const Vector& u) {
    constexpr double step = 1e-5;
    Vector ahead = like(u), behind = like(u);
    combine(1, u, step, direction, ahead);
    combine(1, u, -step, direction, behind);
    combine(0.5 / step, applied(f, ahead), -0.5 / step, applied(f, behind), ahead);
    return ahead;
  };
  for (const Tangent tangent : {Tangent::stored, Tangent::recomputed}) {
    // At zero the tangent is symmetric and has empty blocks, which later states must not inherit.
    Jacobian jacobian = f.jacobian(space.vector(), {.tangent = tangent});
    EXPECT_TRUE(near(space, applied(jacobian, direction), difference(space.vector()), 1e-8));
    EXPECT_TRUE(jacobian.is_symmetric());
    jacobian.linearize_at(scrambled(space));
    EXPECT_TRUE(near(space, applied(jacobian, direction), difference(scrambled(space)), 1e-8));
    EXPECT_FALSE(jacobian.is_symmetric());
    EXPECT_EQ(jacobian.kernels().front().is_stored, tangent == Tangent::stored);
    expect_assembly(jacobian, jacobian);
  }
}

TEST_P(Assembly, DiagonalAndApplyShareOneFillOfAStoredTangent) {
  const Space space = bent_space(runtime(), {5, 3}, {2});
  const Operator f(space, returning(runtime(), "Integrand{sin(at.u) * at.grad_u[0], (1 + at.u * at.u) * at.grad_u}"));
  const Vector direction = scrambled(space, 5);
  Jacobian jacobian = f.jacobian(space.vector(), {.tangent = Tangent::stored});
  applied(jacobian, direction);
  // The first new state has another pattern, and the second keeps it.
  for (const int seed : {1, 2}) {
    jacobian.linearize_at(scrambled(space, seed));
    const Size fills_before = times_entered(runtime(), "tangent");
    const Vector diagonal = jacobian.diagonal(), product = applied(jacobian, direction);
    const Size fills = times_entered(runtime(), "tangent") - fills_before;
    EXPECT_TRUE(seed == 1 || fills == 1) << fills;
    const Jacobian anew = f.jacobian(scrambled(space, seed), {.tangent = Tangent::recomputed});
    EXPECT_TRUE(near(space, diagonal, anew.diagonal(), 1e-13));
    EXPECT_TRUE(near(space, product, applied(anew, direction), 1e-13));
  }
}

TEST_P(Assembly, DiffusionStoresSixNumbersAPoint) {
  const Jacobian jacobian =
      operators::diffusion(bent_space(runtime(), {1, 1, 1}, {1})).jacobian({.tangent = Tangent::stored});
  EXPECT_EQ(jacobian.kernels().front().values_per_point, 6);
}

TEST(HugeTangent, PlacesPassTheRangeOfAnInt) {
  constexpr Index last = 120 * 120 * 120 - 1, entries = 6 * 6 * 6 * 6;
  EXPECT_EQ(internal::item_start(last, entries, 1), 2'239'486'704);
  EXPECT_EQ(internal::item_start(last, entries, 8), 2'239'477'639);
}

// The tangent has 2.24e9 numbers, or 18 GB.
TEST(HugeTangent, GivesTheRecomputedEnergyOnCuda) {
  if (!shared_runtime(Backend::automatic).device().is_gpu()) GTEST_SKIP() << "There is no GPU.";
  const Runtime& runtime = shared_runtime(Backend::cuda);
  try {
    runtime.device().allocate(Size{20} << 30, "room for the test");
  } catch (const Error& refusal) {
    GTEST_SKIP() << refusal.what();
  }
  const Space space(runtime, box_mesh(runtime.communicator(), {.elements = {120, 120, 120}, .kershaw = 0.5}), {1});
  const Operator f = operators::diffusion(space, {.over = {.quadrature = Quadrature::gauss(6)}});
  const Jacobian stored = f.jacobian({.tangent = Tangent::stored});
  const Vector u = scrambled(space);
  EXPECT_EQ(stored.kernels().front().values_per_point, 6);
  EXPECT_NEAR(dot(u, applied(stored, u)) / dot(u, applied(f, u)), 1, 1e-12);
}

KILN_TEST_ON_BACKENDS(ParallelAssembly);
KILN_TEST_ON_BACKENDS(Assembly);

}  // namespace
}  // namespace kiln::testing
