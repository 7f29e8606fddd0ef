// General QFunctions, point data, and spaces from the caller's arrays.
#include <numeric>

#include "kiln/mesh/from_arrays.hpp"
#include "kiln/operators/diffusion.hpp"
#include "tests/operator/dense.hpp"

namespace kiln::testing {
namespace {

QFunction general(const Runtime& runtime, const std::string& arguments, const std::string& result,
                  const std::string& members = "") {
  return qfunction(runtime, fmt::format("{} auto operator()({}) const {{ return {}; }}", members, arguments, result));
}

/// libCEED's pair: the factors of the Laplacian at each point, and their product with a gradient.
QFunction laplacian_setup(const Runtime& runtime) {
  return general(runtime, "auto j, auto weight", "weight / determinant(j) * adjugate(j) * transpose(adjugate(j))");
}

QFunction laplacian_apply(const Runtime& runtime) {
  return general(runtime, "auto du, auto q", "Vec{q[0] * du[0] + q[1] * du[1], q[2] * du[0] + q[3] * du[1]}",
                 "static constexpr bool is_linear = true;");
}

using ParallelGeneral = OnBackends;
using General = OnBackends;

TEST_P(ParallelGeneral, NormalsObeyTheDivergenceTheoremOnCurvedMeshes) {
  const QFunction flux = general(runtime(), "auto x, auto normal, auto area", "area * dot(x, normal)");
  const QFunction volume = general(runtime(), "auto j, auto weight", "weight * determinant(j)");
  for (const std::vector<Size>& elements : {std::vector<Size>{3}, {3, 2}, {2, 2, 2}}) {
    const Space space(runtime(), bent_box(runtime().communicator(), elements, 2), {2});
    Vector outflow = space.vector(), inside = space.vector();
    const Operator faces(flux, {Field::coordinates(), Field::normal(), Field::measure()},
                         {Field::value(space, outflow)}, {.boundary = "all"});
    (faces + Operator(volume, {Field::jacobian(), Field::weight()}, {Field::value(space, inside)})).apply();
    EXPECT_NEAR(sum(outflow), space.dimension() * sum(inside), 1e-13);
    EXPECT_NEAR(sum(inside), 1, 0.2);
  }
}

// So many that neighbours would join their faces, had they any.
TEST_P(General, ElementsOfDegreeZeroMayShareTheirNode) {
  constexpr int zones = 3, in_zone = 40'000;
  std::vector<Index> offsets(Size{zones} * in_zone);
  for (Size e = 0; e < std::ssize(offsets); ++e) offsets[e] = static_cast<Index>(e / in_zone);
  const Space space(runtime(), Basis::lagrange({0}), {.offsets = offsets, .size = zones});
  Vector volumes = space.vector();
  Operator(general(runtime(), "auto weight", "weight"), {Field::weight()}, {Field::value(space, volumes)},
           {.quadrature = Quadrature::gauss(1)})
      .apply();
  for (const double volume : volumes.read()) EXPECT_DOUBLE_EQ(volume, 8.0 * in_zone);
}

TEST_P(ParallelGeneral, FieldsMayLieOnDifferentSpaces) {
  const Space scalar(runtime(), box_mesh(runtime().communicator(), {{3, 2}}), {2});
  const Space pair = scalar.with_degree(1).with_components(2);
  Vector position(runtime(), pair.size()), moments = pair.vector(), u = scalar.vector(), y = like(u);
  position.assign(pair.coordinates());
  fill(u, 3);
  Operator f(
      general(runtime(), "auto u, auto x, auto t, auto measure", "Outputs{measure * u * x[0] * x[1], measure * t * x}"),
      {Field::value(scalar), Field::value(pair, position), Field::time(), Field::measure()},
      {Field::value(scalar), Field::value(pair, moments)});
  f.set_time(5);
  for (const double applies : {1, 2}) {
    applies == 1 ? f.apply(u, y) : f.apply_add(u, y);
    EXPECT_NEAR(sum(y), applies * 0.75, 1e-13);
    EXPECT_NEAR(sum(moments), applies * 5, 1e-13);
  }
  scale(2, position);
  f.apply(u, y);
  EXPECT_NEAR(sum(y), 3, 1e-13);
  EXPECT_NEAR(sum(moments), 10, 1e-13);
}

TEST_P(ParallelGeneral, PointDataPassesFromOneOperatorToAnother) {
  const Space space(runtime(), bent_box(runtime().communicator(), {5, 3}, 1), {2});
  PointData factors(space, 4);
  const Operator f(laplacian_apply(runtime()), {Field::gradient(space), Field::data(factors)},
                   {Field::gradient(space)});
  Operator(laplacian_setup(runtime()), {Field::jacobian(), Field::weight()}, {Field::data(factors)}).apply();
  const Vector u = scrambled(space);
  Vector expected = applied(operators::diffusion(space), u);
  const Jacobian jacobian = f.jacobian({.tangent = Tangent::stored});
  EXPECT_TRUE(near(space, applied(f, u), expected));
  EXPECT_TRUE(near(space, applied(jacobian, u), expected));

  std::vector<double> values = factors.values();
  for (double& value : values) value *= 2;
  factors.assign(values);
  scale(2, expected);
  EXPECT_TRUE(near(space, applied(jacobian, u), expected));
}

TEST_P(General, PointDataGoesByElementThenPointWithXFastest) {
  const Space space(runtime(), box_mesh(runtime().communicator(), {.elements = {3, 1, 1}, .upper = {3, 1, 1}}));
  const PointData points(space, 3, {.quadrature = Quadrature::lobatto(2)});
  Operator(general(runtime(), "auto x", "x"), {Field::coordinates()}, {Field::data(points)}).apply();
  std::vector<double> expected;
  for (const GlobalIndex element : space.mesh().element_ids()) {
    for (int point = 0; point < 8; ++point) {
      for (const Size x : {element + point % 2, Size{point / 2 % 2}, Size{point / 4}})
        expected.push_back(static_cast<double>(x));
    }
  }
  EXPECT_TRUE(near(points.values(), expected));
}

TEST_P(ParallelGeneral, RegionsSelectElementsAndTheirFaces) {
  // The last rank has the segments [0, 1], [1, 3] and [3, 7]. A segment's entities are its left end, inside and right
  // end.
  const Communicator& ranks = runtime().communicator();
  MeshArrays line{.dimension = 1, .groups = {{.name = "right", .number = 1, .dimension = 1}}};
  if (ranks.rank() == ranks.size() - 1) {
    line.corners = {0, 1, 1, 2, 2, 3};
    line.nodes = {0, 1, 1, 3, 3, 7};
    line.groups[0].parts = {{1, 1}, {2, 1}};
  }
  const Space space(runtime(), mesh_from_arrays(ranks, line));
  const QFunction moment = returning(runtime(), "Integrand{1 + at.x[0]}");
  const auto total = [&](const Over& over) { return sum(applied(Operator(space, moment, over), space.vector())); };
  EXPECT_NEAR(total({.region = "right"}), 30, 1e-13);
  EXPECT_NEAR(total({.boundary = "all"}), 9, 1e-13);
  EXPECT_NEAR(total({.region = "right", .boundary = "all"}), 8, 1e-13);
}

// Two unit squares side by side, with two components interleaved. Vertices 0 to 2 lie below 3 to 5.
TEST_P(General, SpacesComeFromTheCallersArrays) {
  const std::vector<Index> vertices{0, 1, 3, 4, 1, 2, 4, 5}, interleaved{0, 2, 6, 8, 2, 4, 8, 10};
  const Quadrature rule = Quadrature::gauss(2);
  const double a = (1 - rule.points[0]) / 2;
  const Basis hats = Basis::tabulated(rule.points, {2, 2, {a, 1 - a, 1 - a, a}, {-0.5, 0.5, -0.5, 0.5}});
  const Space scalar(runtime(), hats, {2, vertices, 6}), pair(runtime(), hats, {2, interleaved, 12, 2, 1});
  std::vector<double> xy{0, 0, 1, 0, 2, 0, 0, 1, 1, 1, 2, 1};
  Vector position(runtime(), 12);
  position.borrow(xy);

  const Over over{.quadrature = rule};
  const PointData factors(scalar, 4, over);
  Operator(laplacian_setup(runtime()), {Field::gradient(pair, position), Field::weight()}, {Field::data(factors)})
      .apply();
  const Operator f(laplacian_apply(runtime()), {Field::gradient(scalar), Field::data(factors)},
                   {Field::gradient(scalar)});
  std::vector<double> stiffness{4,  -1, 0, -1, -2, 0, -1, 8,  -1, -2, -2, -2, 0, -1, 4,  0, -2, -1,
                                -1, -2, 0, 4,  -1, 0, -2, -2, -2, -1, 8,  -1, 0, -2, -1, 0, -1, 4};
  for (double& value : stiffness) value /= 6;
  EXPECT_TRUE(near(dense_of(f.jacobian().matrix(), runtime().communicator()), stiffness));

  const QFunction coupled = general(runtime(), "auto du", "Vec{du[0] + 3 * du[1], 2 * du[1]}");
  const Jacobian jacobian =
      Operator(coupled, {Field::gradient(pair)}, {Field::gradient(pair)}, over).jacobian(position);
  std::vector<double> matrix(144), diagonal;
  for (int i = 0; i < 144; ++i)
    matrix[i] = stiffness[i / 24 * 6 + i % 12 / 2] * std::array{1, 3, 0, 2}[i / 12 % 2 * 2 + i % 2];
  for (std::size_t i = 0; i < 12; ++i) diagonal.push_back(matrix[13 * i]);
  // In reference coordinates a square has the stiffness of any other.
  EXPECT_TRUE(near(dense_of(jacobian.matrix(), runtime().communicator()), matrix));
  EXPECT_TRUE(near(jacobian.diagonal().read(), diagonal));
  std::vector<double> product;
  for (auto row = matrix.begin(); row != matrix.end(); row += 12)
    product.push_back(std::inner_product(xy.begin(), xy.end(), row, 0.0));
  EXPECT_TRUE(near(applied(jacobian, position).read(), product));
}

KILN_TEST_ON_BACKENDS(ParallelGeneral);
KILN_TEST_ON_BACKENDS(General);

}  // namespace
}  // namespace kiln::testing
