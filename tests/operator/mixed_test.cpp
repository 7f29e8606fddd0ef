// Operators on a mesh of tetrahedra, pyramids, prisms and hexahedra, against integrals in closed form.
#include "kiln/mesh/file.hpp"
#include "kiln/operator/jacobian.hpp"
#include "kiln/operator/point_data.hpp"
#include "kiln/operator/quantity.hpp"
#include "kiln/operators/diffusion.hpp"
#include "tests/operator/dense.hpp"

namespace kiln::testing {
namespace {

// The unit box, with faces that are not flat.
Mesh mixed_box(const Runtime& runtime) {
  return read_mesh(runtime.communicator(), KILN_SOURCE_DIR "/tests/mesh/data/mixed-3d.msh", Log(), Simplices::native);
}

using ParallelMixedMeshes = OnBackends;

TEST_P(ParallelMixedMeshes, FacesOfEveryShapeObeyTheDivergenceTheorem) {
  const Space space(runtime(), mixed_box(runtime()), {2});
  const Vector u = scrambled(space);
  const QFunction divergence = returning(runtime(), "dot(at.grad_u, at.x) + 3 * at.u");
  const QFunction flux = returning(runtime(), "at.u * dot(at.x, at.normal)");
  const Quadrature rule = Quadrature::exact_to(5);
  const double inside = Quantity(space, divergence, {.quadrature = rule}).integral(u);
  EXPECT_GT(std::abs(inside), 1e-3);
  EXPECT_NEAR(Quantity(space, flux, {.boundary = "all", .quadrature = rule}).integral(u), inside, 1e-13);
}

TEST_P(ParallelMixedMeshes, MatrixAndDiagonalAreThoseOfTheAction) {
  const Space space(runtime(), mixed_box(runtime()), {1});
  const Operator f = operators::diffusion(space);
  const std::vector<double> dense = by_unit_vectors(f, space, space);
  const Size n = space.global_size();
  EXPECT_TRUE(near(dense_of(f.jacobian().matrix(), runtime().communicator()), dense));
  EXPECT_TRUE(
      near(space, f.jacobian().diagonal(), vector_of(space, [&](GlobalIndex id) { return dense[id * n + id]; })));
}

TEST_P(ParallelMixedMeshes, PointDataCoversEveryBlock) {
  const Space space(runtime(), mixed_box(runtime()), {1});
  PointData data(space, 2), copied(space, 2);
  const QFunction keep = qfunction(runtime(), "auto operator()(auto x, auto dx) const { return Vec{x[2], dx}; }");
  Operator(keep, {Field::coordinates(), Field::measure()}, {Field::data(data)}).apply();
  copied.assign(data.values());
  const std::vector<double> values = copied.values();
  double volume = 0;
  for (std::size_t k = 1; k < values.size(); k += 2) volume += values[k];
  EXPECT_NEAR(runtime().communicator().sum(volume), 1, 1e-14);
  const Over left{.region = "left"};
  EXPECT_TRUE(fails_with([&] { Operator(keep, {Field::coordinates(), Field::measure()}, {Field::data(data)}, left); },
                         {"made for another mesh, region"}));
}

KILN_TEST_ON_BACKENDS(ParallelMixedMeshes);

}  // namespace
}  // namespace kiln::testing
