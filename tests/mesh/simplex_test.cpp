// Meshes of triangles and tetrahedra. Nodes must have one id exactly if they lie in one place.
#include <algorithm>
#include <cmath>

#include "kiln/mesh/box.hpp"
#include "kiln/mesh/cells/entity_counts.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/locate.hpp"
#include "kiln/mesh/quality.hpp"
#include "kiln/mesh/refine.hpp"
#include "kiln/mesh/topology/connect.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/mesh/files.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {
namespace {

using internal::EntityCounts;

Communicator alone() { return Communicator(MPI_COMM_SELF); }

// Two tetrahedra of volume 1/6 and 1/3, on either side of the face 2 3 4. Node 6 lies on the side of node 1.
const std::vector<std::string> five_nodes{"1 0 0 0", "2 1 0 0", "3 0 1 0", "4 0 0 1", "5 1 1 1", "6 0.1 0.1 0.1"};

// Without a reader, which would choose the order of the corners. It is nothing if an element is left-handed.
std::optional<Mesh> pair_with(const std::array<GlobalIndex, 8>& corners) {
  constexpr std::array<std::array<double, 3>, 5> places{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}}};
  const auto is_odd = [&](int first) {
    int inversions = 0;
    for (int k = 0; k < 16; ++k) inversions += k / 4 < k % 4 && corners[first + k / 4] > corners[first + k % 4] ? 1 : 0;
    return inversions % 2 == 1;
  };
  if (is_odd(0) || is_odd(4)) return {};
  internal::MeshData data(alone(), internal::CellTypes(internal::CellType::simplex(3)), 1, 2);
  std::ranges::copy(std::array{0, 1}, data.ids.all().begin());
  for (std::size_t k = 0; k < 24; ++k) data.nodes.all()[k] = places[corners[k / 3]][k % 3];
  return connect(std::move(data), corners, {});
}

TEST(Simplices, MatchAcrossAFaceInEveryOrientation) {
  std::array<GlobalIndex, 8> corners{0, 1, 2, 3, 1, 2, 3, 4};
  int pairs = 0;
  do {
    do {
      const std::optional<Mesh> mesh = pair_with(corners);
      if (!mesh) continue;
      ++pairs;
      ASSERT_EQ(check_numbering(*mesh, 5), 2 * 56 - 21);
      ASSERT_EQ(check_numbering(refined(*mesh), 4), 2 * 165 - 45);
    } while (std::next_permutation(corners.begin() + 4, corners.end()));
  } while (std::next_permutation(corners.begin(), corners.begin() + 4));
  EXPECT_EQ(pairs, 12 * 12);
}

TEST(ParallelSimplices, BoxesAreTheSameOnAnyRanks) {
  for (const Box& box :
       {Box{.elements = {5, 3}, .simplices = true}, Box{.elements = {6, 2, 2}, .kershaw = 0.3, .simplices = true},
        Box{.elements = {1, 2, 3}, .periodic = {true, true, false}, .simplices = true}}) {
    const Mesh mesh = box_mesh(Communicator(), box);
    const std::vector<double> periods(box.periodic.begin(), box.periodic.end());
    GlobalIndex nodes = 1, sides = 0;
    for (int d = 0; d < mesh.dimension(); ++d) nodes *= 4 * box.elements[d] + (box.periodic[d] ? 0 : 1);
    for (const Group& side : mesh.groups()) sides += count_parts(mesh, side);
    EXPECT_EQ(check_numbering(mesh, 4, periods), nodes);
    EXPECT_EQ(check_numbering(refined(mesh), 2, periods), nodes);
    EXPECT_EQ(count_parts(mesh, mesh.boundary("all")), sides);
    EXPECT_NEAR(quality(mesh).volume, 1, 1e-14);
    EXPECT_EQ(EntityCounts::of(box).counts, EntityCounts::of(mesh).counts);
    EXPECT_EQ(EntityCounts::of(box).refined(1).counts, EntityCounts::of(refined(mesh)).counts);
    expect_same_mesh(refined(mesh), refined(box_mesh(alone(), box)));
  }
}

TEST(Simplices, KeepTheirShapeWhenRefinedAgainAndAgain) {
  const Mesh mesh = refined(box_mesh(alone(), {.elements = {1, 1, 1}, .simplices = true}), 3);
  ASSERT_EQ(mesh.elements(), 6 * 512);
  for (Index e = 0; e < mesh.elements(); ++e) {
    const std::span<const double> x = mesh.nodes(e);
    for (int d = 0; d < 3; ++d) {
      const auto [least, most] = std::minmax({x[d], x[3 + d], x[6 + d], x[9 + d]});
      ASSERT_EQ(most - least, 0.125);
    }
  }
}

TEST(ParallelSimplices, AFileKeepsItsElementsAndGroups) {
  const std::string text =
      msh2(five_nodes, {"1 4 2 1 1 1 2 3 4", "2 4 2 1 1 3 2 4 5", "3 2 2 7 7 4 2 3", "4 1 2 8 8 5 2"});
  Sample sample(text);
  const Mesh mesh = refined(sample.read(Simplices::native));
  EXPECT_TRUE(mesh.has_only_simplices());
  EXPECT_EQ(mesh.global_elements(), 16);
  EXPECT_NEAR(quality(mesh).volume, 0.5, 1e-15);
  EXPECT_EQ(count_parts(mesh, mesh.boundary("all")), 24);
  EXPECT_EQ(count_parts(mesh, mesh.boundary("7")), 4);
  EXPECT_EQ(count_parts(mesh, mesh.group("8")), 2);
  for (const auto& x : places_on(mesh, 3, mesh.boundary("7"))) EXPECT_NEAR(x[0] + x[1] + x[2], 1, 1e-15);
  EXPECT_EQ(sample.said.find("element 2 is numbered inside out") != std::string::npos, sample.comm.rank() == 0);
  EXPECT_EQ(sample.said.find("crack"), std::string::npos);
  const Mesh split = refined(sample.read());
  EXPECT_EQ(EntityCounts::of(split).refined(-1).before_splitting(split.data().unsplit).counts,
            (std::array{5., 9., 7., 0., 2., 0., 0., 0.}));
}

TEST(ParallelSimplices, BadFilesAreRefusedOnEveryRank) {
  const auto read = [](const std::vector<std::string>& nodes, const std::vector<std::string>& elements) {
    return [=] { Sample(msh2(nodes, elements)).read(Simplices::native); };
  };
  EXPECT_TRUE(fails_with(read(five_nodes, {"1 4 0 1 2 3 4", "2 4 0 6 2 3 4"}), {"Elements 1 and 2", "overlap"}));
  EXPECT_TRUE(fails_with(read(five_nodes, {"1 4 0 1 2 3 4", "2 4 0 2 3 4 5", "3 4 0 6 2 3 4"}), {"Elements"}));
  const std::vector<std::string> flat{"1 0 0 0", "2 1 0 0", "3 0 1 0", "4 1 1 0", "5 2 0 0"};
  EXPECT_TRUE(fails_with(read(flat, {"9 4 0 1 2 3 4"}), {"Element 9", "is flat"}));
}

TEST(Simplices, ACrackIsReported) {
  std::vector<std::string> nodes = five_nodes;
  nodes.emplace_back("7 0 0 1");
  Sample sample(msh2(nodes, {"1 4 0 1 2 3 4", "2 4 0 2 3 7 5"}));
  sample.read(Simplices::native);
  EXPECT_NE(sample.said.find("has a crack"), std::string::npos);
}

TEST(ParallelSimplices, PointsAreFoundInCurvedElements) {
  const auto bend = [](std::span<double> x) {
    for (std::size_t k = 0; k < x.size(); k += 3) x[k] += 0.3 * x[k + 1] * x[k + 2];
  };
  const Mesh mesh = moved(box_mesh(Communicator(), {.elements = {2, 2, 2}, .simplices = true}), 2, bend);
  EXPECT_NEAR(quality(refined(mesh)).volume, 1, 1e-14);
  std::vector<double> points{0.3, 0.6, 0.1, 1, 1, 1, 0, 0.4, 0.7, 0.5, 0.5, 0.5, 0.9, 0.2, 0.8};
  bend(points);
  const std::vector<Location> found = locate(mesh, points);
  for (std::size_t p = 0; p < found.size(); ++p) {
    if (found[p].element < 0) continue;
    const auto [a, b, c] = found[p].reference;
    EXPECT_TRUE(std::min({a, b, c, 1 - a - b - c}) > -1e-14);
    std::array<double, 3> place{};
    std::vector<double> work;
    mesh.data()
        .geometry()[internal::CellKind::tetrahedron]
        .to_points(found[p].reference)
        .apply(3, mesh.nodes(found[p].element).data(), place.data(), work);
    for (int d = 0; d < 3; ++d) EXPECT_NEAR(place[d], points[3 * p + d], 1e-13);
  }
  EXPECT_TRUE(fails_with([&] { locate(mesh, std::array{0.1, 0.9, 0.9}); }, {"lies outside the mesh"}));
}

}  // namespace
}  // namespace kiln::testing
