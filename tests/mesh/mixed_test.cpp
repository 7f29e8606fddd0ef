// Meshes with several shapes of cell. Nodes must have one id exactly if they lie in one place.
#include <algorithm>
#include <cmath>
#include <random>

#include "kiln/mesh/cells/entity_counts.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/locate.hpp"
#include "kiln/mesh/quality.hpp"
#include "kiln/mesh/refine.hpp"
#include "kiln/mesh/topology/connect.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/mesh/files.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {
namespace {

using internal::CellKind;
using internal::CellType;
using internal::EntityCounts;
using Point = std::array<double, 3>;

Communicator alone() { return Communicator(MPI_COMM_SELF); }

Mesh native(const std::string& name, const Communicator& comm = Communicator()) {
  return read_mesh(comm, mesh_file(name), Log(), Simplices::native);
}

// The cell's corners when its face stands on the plane z = 0, with that face's corners 0, 1 and 2 at these places. It
// is on the side of the plane on which it is right-handed.
std::vector<Point> standing_on(const CellType& cell, int face, const std::array<Point, 3>& places) {
  const auto cross = [](const Point& a, const Point& b) {
    return Point{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
  };
  const auto dot = [](const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; };
  const std::vector<int>& own = cell.entities[face].corners;
  const auto from_first = [&](int corner) {
    Point x{};
    for (int d = 0; d < 3; ++d) x[d] = cell.corners[corner][d] - cell.corners[own[0]][d];
    return x;
  };
  const Point u = from_first(own[1]), v = from_first(own[2]), normal = cross(u, v);
  Point to_u{}, to_v{};
  for (int d = 0; d < 3; ++d)
    std::tie(to_u[d], to_v[d]) = std::pair(places[1][d] - places[0][d], places[2][d] - places[0][d]);
  std::vector<Point> corners(cell.corners.size());
  for (int c = 0; c < cell.corner_count(); ++c) {
    const Point x = from_first(c);
    for (int d = 0; d < 3; ++d) {
      const double step = dot(cross(x, v), normal) * to_u[d] + dot(cross(u, x), normal) * to_v[d];
      corners[c][d] = places[0][d] + step / dot(normal, normal) + dot(x, normal) * cross(to_u, to_v)[d];
    }
  }
  return corners;
}

// Without a reader, which would choose the order of the corners.
Mesh pair_of(const std::array<const CellType*, 2>& cells, const std::array<std::vector<Point>, 2>& places) {
  internal::CellTypes types(*cells[0]);
  types.add(*cells[1]);
  internal::MeshData data(alone(), types, 1, 2);
  std::vector<Point> vertices;
  std::vector<GlobalIndex> corners;
  for (const Index e : {0, 1}) {
    data.ids[e][0] = e;
    data.kinds[e][0] = cells[e]->kind;
    auto to = data.nodes[e].begin();
    for (const Point& x : places[e]) {
      to = std::ranges::copy(x, to).out;
      corners.push_back(std::ranges::find(vertices, x) - vertices.begin());
      if (corners.back() == std::ssize(vertices)) vertices.push_back(x);
    }
    corners.resize((e + 1) * types.largest().corners.size());
  }
  return connect(std::move(data), corners, {});
}

// Returns the number of orientations in which the second cell lies across the face from the first.
int check_pairs(const CellType& first, int first_face, const CellType& second, int second_face) {
  constexpr std::array<Point, 4> square{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}}};
  const CellType& flat = CellType::of(first.entities[first_face].kind);
  const std::vector<Point> fixed = standing_on(first, first_face, {square[0], square[1], square[2]});
  const auto is_above = [](const std::vector<Point>& corners) {
    return std::ranges::max(corners, {}, [](Point x) { return x[2]; })[2] > 0;
  };
  std::vector<int> order{0, 1, 2, 3};
  order.resize(flat.corners.size());
  int count = 0;
  do {
    if (flat.is_product && order[0] + order[3] != 3) continue;
    const std::vector<Point> turned =
        standing_on(second, second_face, {square[order[0]], square[order[1]], square[order[2]]});
    const auto make = [&] { return pair_of({&first, &second}, {fixed, turned}); };
    if (is_above(turned) == is_above(fixed)) {
      EXPECT_THROW(make(), InputError);
      continue;
    }
    ++count;
    const Mesh mesh = make();
    const GlobalIndex nodes = first.node_count(4) + second.node_count(4) - flat.node_count(4);
    EXPECT_EQ(check_numbering(mesh, 4), nodes);
    EXPECT_EQ(check_numbering(refined(mesh), 2), nodes);
  } while (std::ranges::next_permutation(order).found);
  return count;
}

TEST(MixedMeshes, AnyTwoCellsMatchAcrossAnyFaceInEveryOrientation) {
  std::vector<std::pair<const CellType*, int>> faces;
  for (const CellKind kind : {CellKind::tetrahedron, CellKind::pyramid, CellKind::prism, CellKind::hexahedron}) {
    for (const int face : CellType::of(kind).faces) faces.emplace_back(&CellType::of(kind), face);
  }
  int pairs = 0;
  for (const auto& [first, first_face] : faces) {
    for (const auto& [second, second_face] : faces) {
      if (first->entities[first_face].kind != second->entities[second_face].kind) continue;
      SCOPED_TRACE(fmt::format("{} {}, {} {}", first->plural, first_face, second->plural, second_face));
      pairs += check_pairs(*first, first_face, *second, second_face);
      ASSERT_FALSE(HasFailure());
    }
  }
  EXPECT_EQ(pairs, 10 * 10 * 3 + 10 * 10 * 4);
}

TEST(ParallelMixedMeshes, AreTheSameOnAnyRanks) {
  for (const char* name : {"mixed-2d", "mixed-3d"}) {
    const Mesh mesh = native(name), fine = refined(mesh);
    check_numbering(mesh, 5);
    EXPECT_EQ(check_numbering(fine, 3), check_numbering(mesh, 6));
    EXPECT_NEAR(quality(mesh).volume, 1, 1e-14);
    EXPECT_NEAR(quality(refined(fine)).volume, 1, 1e-13);
    EXPECT_EQ(EntityCounts::of(mesh).refined(1).counts, EntityCounts::of(fine).counts);
    GlobalIndex sides = 0;
    for (const Group& side : fine.groups()) sides += side.dimension < fine.dimension() ? count_parts(fine, side) : 0;
    EXPECT_EQ(count_parts(fine, fine.boundary("all")), sides);
    for (const auto& x : places_on(fine, 3, fine.boundary("ymax"))) EXPECT_NEAR(x[1], 1, 1e-15);
    expect_same_mesh(fine, refined(native(name, alone())));
  }
}

TEST(ParallelMixedMeshes, RanksGetEvenSharesOfTheUnknowns) {
  const Mesh mesh = refined(native("mixed-3d"), 2);
  const Size mine = internal::number_nodes(mesh, 3).owned;
  EXPECT_LT(mesh.communicator().max(mine), 1.25 * EntityCounts::of(mesh).nodes(3) / mesh.communicator().size());
}

TEST(ParallelMixedMeshes, ASplitFileKnowsItsNativeSize) {
  for (const char* name : {"mixed-2d", "pipe-prisms"}) {
    const Mesh split = read_mesh(Communicator(), mesh_file(name));
    EXPECT_EQ(EntityCounts::of(split).before_splitting(split.data().unsplit).counts,
              EntityCounts::of(native(name)).counts);
  }
}

TEST(ParallelMixedMeshes, PointsAreFoundInCurvedElements) {
  const auto bend = [](std::span<double> x) {
    for (std::size_t k = 0; k < x.size(); k += 3) x[k] += 0.3 * x[k + 1] * x[k + 2];
  };
  const Mesh mesh = moved(native("mixed-3d"), 2, bend);
  EXPECT_NEAR(quality(mesh).volume, 1, 1e-14);
  // The first is the apex of three pyramids.
  std::vector<double> points{1, 1, 1, 0.9999, 0.99999, 0.9998};
  std::mt19937 random(1);
  for (int k = 0; k < 900; ++k) points.push_back(std::uniform_real_distribution()(random));
  bend(points);
  const std::vector<Location> found = locate(mesh, points);
  for (std::size_t p = 0; p < found.size(); ++p) {
    if (found[p].element < 0) continue;
    Point place{};
    std::vector<double> work;
    const internal::Element geometry(mesh.data().cell(found[p].element), 2);
    geometry.to_points(found[p].reference).apply(3, mesh.nodes(found[p].element).data(), place.data(), work);
    for (int d = 0; d < 3; ++d) EXPECT_NEAR(place[d], points[3 * p + d], 1e-11);
  }
}

TEST(MixedMeshes, TetrahedraOnAQuadrilateralLeaveACrack) {
  Sample sample(msh2({"1 0 0 0", "2 1 0 0", "3 1 1 0.05", "4 0 1 0", "5 0 0 1", "6 0 0 -1"},
                     {"1 7 0 1 2 3 4 5", "2 4 0 1 3 2 6", "3 4 0 1 4 3 6"}));
  sample.read(Simplices::native);
  EXPECT_NE(sample.said.find("has a crack"), std::string::npos);
}

TEST(MixedMeshes, AFoldAtAPyramidsApexIsRefused) {
  const auto with_middle_at = [](double share) {
    return fmt::format(
        "*NODE\n1,0,0,0\n2,2,0,0\n3,2,2,0\n4,0,2,0\n5,1,1,2\n6,1,0,0\n7,2,1,0\n8,1,2,0\n9,0,1,0\n"
        "10,{0},{0},{1}\n11,1.5,0.5,1\n12,1.5,1.5,1\n13,0.5,1.5,1\n*ELEMENT,TYPE=C3D13\n1,1,2,3,4,5,6,7,8,9,10,11,12,"
        "13\n",
        share, 2 * share);
  };
  // Along an edge, the map turns back once its middle node is past three quarters of the way.
  EXPECT_NEAR(quality(Sample(with_middle_at(0.7)).read(Simplices::native)).volume, 8.0 / 3, 1e-14);
  EXPECT_TRUE(fails_with([&] { Sample(with_middle_at(0.8)).read(Simplices::native); }, {"Element 1", "inverted"}));
}

TEST(ParallelMixedMeshes, AbaqusPyramidsHaveTheirFaces) {
  std::string text = "*NODE\n1,0,0,0\n2,2,0,0\n3,2,2,0\n4,0,2,0\n5,1,1,3\n*ELEMENT,TYPE=C3D5\n1,1,2,3,4,5\n";
  for (int face = 1; face <= 5; ++face) text += fmt::format("*SURFACE,NAME=S{0}\n1,S{0}\n", face);
  const Mesh mesh = Sample(text).read(Simplices::native);
  EXPECT_NEAR(quality(mesh).volume, 4, 1e-14);
  // For each face, a x + b y + c z = d.
  constexpr std::array<std::array<double, 4>, 5> planes{
      {{0, 0, 1, 0}, {0, 3, -1, 0}, {3, 0, 1, 6}, {0, 3, 1, 6}, {3, 0, -1, 0}}};
  for (int face = 0; face < 5; ++face) {
    const Group& group = mesh.boundary(fmt::format("S{}", face + 1));
    EXPECT_EQ(count_parts(mesh, group), 1);
    const auto [a, b, c, d] = planes[face];
    for (const auto& x : places_on(mesh, 1, group)) EXPECT_EQ(a * x[0] + b * x[1] + c * x[2], d);
  }
}

}  // namespace
}  // namespace kiln::testing
