// The kernel on triangles and tetrahedra, against integrals in closed form.
#include "kiln/operator/interpolation.hpp"
#include "kiln/operator/jacobian.hpp"
#include "kiln/operator/point_data.hpp"
#include "kiln/operator/quantity.hpp"
#include "kiln/operator/sampling.hpp"
#include "kiln/operators/diffusion.hpp"
#include "kiln/operators/mass.hpp"
#include "tests/operator/fixtures.hpp"

namespace kiln::testing {
namespace {

// Kershaw's shear leaves the unit box as it is.
Mesh sheared_box(const Runtime& runtime, const std::vector<Size>& elements) {
  return box_mesh(runtime.communicator(), {.elements = elements, .kershaw = 0.5, .simplices = true});
}

// Component c is (1 + c) (x^p + y^(p - 1) z), or in 2D without the z and with y^p.
Vector polynomial(const Space& space, int p) {
  const std::vector<double> x = space.coordinates();
  const Size n = space.nodes();
  Vector u(space.runtime(), space.size());
  const std::span<double> values = u.write();
  for (Size i = 0; i < space.size(); ++i) {
    const Size node = i % n, component = i / n;
    const double last = x[(space.dimension() - 1) * n + node];
    values[i] = static_cast<double>(1 + component) * (std::pow(x[node], p) + std::pow(x[n + node], p - 1) * last);
  }
  return u;
}

// The integral of its squared gradient over the unit box, for one component.
double energy(int dimension, double p) {
  const double along_x = p * p / (2 * p - 1);
  return dimension == 2 ? 2 * along_x : along_x + (p - 1) * (p - 1) / (3 * (2 * p - 3)) + 1 / (2 * p - 1);
}

double energy_of(const Jacobian& a, const Vector& u) { return dot(u, applied(a, u)); }

using ParallelSimplices = OnBackends;
using Simplices = OnBackends;

TEST_P(ParallelSimplices, TheEnergyOfAPolynomialIsExact) {
  for (const auto& [dimension, degree] : {std::pair{2, 1}, {2, 8}, {3, 1}, {3, 2}, {3, 4}, {3, 6}}) {
    const Mesh mesh = sheared_box(runtime(), dimension == 2 ? std::vector<Size>{6, 2} : std::vector<Size>{6, 2, 2});
    const Space space(runtime(), mesh, {degree});
    const Vector u = polynomial(space, degree);
    const double found = dot(u, applied(operators::diffusion(space), u));
    EXPECT_NEAR(found, energy(dimension, degree), 1e-11) << dimension << "D, degree " << degree;
  }
}

// So many points get the optimised kernel, in which a thread does a whole element. A GPU also times the others.
TEST_P(Simplices, LargeProblemsGiveTheSameInEveryWay) {
  const Size n = runtime().device().is_gpu() ? 18 : 12;
  const Space space(runtime(), sheared_box(runtime(), {n, n, n}), {2, 3});
  const Vector u = polynomial(space, 2);
  const Operator f = operators::diffusion(space);
  for (const Tangent way : {Tangent::stored, Tangent::recomputed}) {
    const Jacobian a = f.jacobian({.tangent = way});
    EXPECT_NEAR(energy_of(a, u) / (14 * energy(3, 2)), 1, 1e-11);
    // The tangent is read again in another layout.
    EXPECT_TRUE(near(space, a.diagonal(), f.jacobian().diagonal()));
  }
  FloatVector x = space.vector<float>(), y = space.vector<float>();
  const Vector rough = scrambled(space);
  Vector widened = space.vector();
  copy(rough, x);
  f.jacobian().apply(x, y);
  copy(y, widened);
  EXPECT_TRUE(near(space, widened, applied(f, rough), 1e-5));
}

// At these degrees the optimised kernel splits a tetrahedron's table by symmetry. Degree 4 has a node on all three
// axes.
TEST_P(Simplices, SymmetricTablesGiveExactIntegrals) {
  const Mesh mesh = sheared_box(runtime(), {12, 12, 12});
  const Space cubic(runtime(), mesh, {3}), quartic(runtime(), mesh, {4});
  const Vector u = polynomial(cubic, 3), v = polynomial(quartic, 4);
  EXPECT_NEAR(dot(u, applied(operators::mass(cubic), u)), 1.0 / 7 + 1.0 / 12 + 1.0 / 15, 1e-13);
  const Operator laplace = operators::diffusion(quartic, {.over = {.quadrature = Quadrature::exact_to(6)}});
  EXPECT_NEAR(dot(v, applied(laplace, v)), energy(3, 4), 1e-10);
}

TEST_P(ParallelSimplices, FacesOfCurvedElementsObeyTheDivergenceTheorem) {
  for (const std::vector<Size>& elements : {std::vector<Size>{3, 2}, {2, 2, 1}}) {
    const Space space(runtime(), bent_box(runtime().communicator(), elements, 2, true), {3});
    const Vector u = scrambled(space);
    const Quadrature rule = Quadrature::exact_to(7);
    const QFunction divergence = returning(runtime(), "dot(at.grad_u, at.x) + at.x.size * at.u");
    const QFunction flux = returning(runtime(), "at.u * dot(at.x, at.normal)");
    const double inside = Quantity(space, divergence, {.quadrature = rule}).integral(u);
    EXPECT_GT(std::abs(inside), 1e-3);
    EXPECT_NEAR(Quantity(space, flux, {.boundary = "all", .quadrature = rule}).integral(u), inside, 1e-13);
  }
}

TEST_P(ParallelSimplices, InterpolationKeepsPolynomialsAndHasItsTranspose) {
  const Space fine(runtime(), sheared_box(runtime(), {6, 2, 2}), {5, 2});
  const Space coarse = fine.with_degree(2);
  const Interpolation up(coarse, fine);
  const Vector x = scrambled(coarse), y = scrambled(fine, 1);
  Vector raised = fine.vector(), lowered = coarse.vector();
  up.apply(polynomial(coarse, 2), raised);
  EXPECT_TRUE(near(fine, raised, polynomial(fine, 2)));
  up.apply(x, raised);
  up.apply_transpose_add(y, lowered);
  EXPECT_NEAR(dot(raised, y), dot(x, lowered), 1e-11);

  const PointValues there = evaluate(fine, polynomial(fine, 5), std::array{0.3, 0.8, 0.45});
  EXPECT_NEAR(there.values[1], 2 * (std::pow(0.3, 5) + std::pow(0.8, 4) * 0.45), 1e-13);
  EXPECT_NEAR(there.gradients[1], 4 * std::pow(0.8, 3) * 0.45, 1e-11);
}

TEST_P(Simplices, PointDataFollowsThePoints) {
  const Space space(runtime(), sheared_box(runtime(), {6, 2}), {2});
  PointData data(space, 2);
  const QFunction keep =
      qfunction(runtime(), "auto operator()(auto x, auto dx) const { return Vec{x[0] * x[1], dx}; }");
  Vector none(runtime(), 0), unused(runtime(), 0);
  Operator(keep, {Field::coordinates(), Field::measure()}, {Field::data(data)}).apply(none, unused);
  const std::vector<double> values = data.values();
  ASSERT_EQ(values.size(), 24U * 6 * 2);
  double integral = 0;
  for (std::size_t k = 0; k < values.size(); k += 2) integral += values[k] * values[k + 1];
  EXPECT_NEAR(integral, 0.25, 1e-14);
}

TEST_P(ParallelSimplices, RulesOfALineAreRefused) {
  const Space space(runtime(), sheared_box(runtime(), {6, 2}), {2});
  const Over lobatto{.quadrature = Quadrature::lobatto(3)}, own{.quadrature = Quadrature{{0}, {2}}};
  const QFunction one = returning(runtime(), "1.0");
  EXPECT_TRUE(fails_with([&] { operators::mass(space, {.over = lobatto}); }, {"no Gauss-Lobatto", "triangles"}));
  EXPECT_TRUE(fails_with([&] { Quantity(space, one, lobatto).integral(space.vector()); }, {"no Gauss-Lobatto"}));
  EXPECT_TRUE(fails_with([&] { applied(operators::mass(space, {.over = own}), space.vector()); }, {"does not fit"}));
  EXPECT_TRUE(fails_with([&] { space.with_degree(9); }, {"degree 1 to 8"}));
}

KILN_TEST_ON_BACKENDS(ParallelSimplices);
KILN_TEST_ON_BACKENDS(Simplices);

}  // namespace
}  // namespace kiln::testing
