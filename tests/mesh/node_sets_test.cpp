#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "kiln/mesh/refine.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/mesh/files.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {
namespace {

using Vertex = std::array<int, 3>;

constexpr int side = 3;

int number_of(const Vertex& at) { return 1 + at[0] + (side + 1) * (at[1] + (side + 1) * at[2]); }

std::vector<Vertex> lattice(int points) {
  std::vector<Vertex> all;
  all.reserve(power(points, 3));
  for (int n = 0; n < power(points, 3); ++n) all.push_back({n % points, n / points % points, n / points / points});
  return all;
}

// Abaqus input for a block of unit cubes, with the node set "Some".
std::string block_with(const std::set<Vertex>& some) {
  std::string text = "*NODE\n";
  for (const Vertex& at : lattice(side + 1))
    text += fmt::format("{}, {}, {}, {}\n", number_of(at), at[0], at[1], at[2]);
  text += "*ELEMENT, TYPE=C3D8\n";
  for (const auto& [x, y, z] : lattice(side)) {
    text += std::to_string(number_of({x, y, z}));
    for (const int up : {z, z + 1}) {
      for (const Vertex& at : {Vertex{x, y, up}, {x + 1, y, up}, {x + 1, y + 1, up}, {x, y + 1, up}}) {
        text += fmt::format(", {}", number_of(at));
      }
    }
    text += "\n";
  }
  text += "*NSET, NSET=Some\n";
  for (const Vertex& at : some) text += fmt::format("{}\n", number_of(at));
  return text;
}

std::set<Vertex> vertices_where(const auto& is_wanted) {
  std::set<Vertex> some;
  std::ranges::copy_if(lattice(side + 1), std::inserter(some, some.end()), is_wanted);
  return some;
}

// Whether all vertices of the smallest cell, face, edge or vertex round a place are in the set.
bool is_spanned(const std::array<double, 3>& x, const std::set<Vertex>& some) {
  return std::ranges::all_of(lattice(2), [&](const Vertex& corner) {
    Vertex at{};
    for (int d = 0; d < 3; ++d)
      at[d] = static_cast<int>(corner[d] == 0 ? std::floor(x[d] + 1e-9) : std::ceil(x[d] - 1e-9));
    return some.contains(at);
  });
}

}  // namespace

TEST(ParallelNodeSets, NodesOfOuterFacesAreABoundary) {
  const Mesh mesh =
      Sample(block_with(vertices_where([](const Vertex& at) { return at[0] == 0 || at[1] == side; }))).read();
  EXPECT_EQ(count_parts(mesh, mesh.boundary("Some")), 2 * side * side);
  EXPECT_TRUE(refined(mesh, 1).boundary("Some").is_node_set);
}

TEST(ParallelNodeSets, OtherNodesTakeNoLoads) {
  for (const std::set<Vertex>& some :
       {vertices_where([](const Vertex& at) { return at[0] == 1; }),
        vertices_where([](const Vertex& at) { return at[0] == 0 || at == Vertex{3, 3, 3}; }),
        vertices_where([](const Vertex& at) { return at[0] <= 1; })}) {
    const Mesh mesh = Sample(block_with(some)).read();
    EXPECT_TRUE(fails_with([&] { mesh.boundary("Some"); }, {"a node set that does not make up outer faces"}));
  }
}

// The unknowns that a set fixes are those that the file's own elements would fix, however fine the mesh becomes.
TEST(ParallelNodeSets, ARandomSetHoldsAllThatItsNodesSpan) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 20; ++trial) {
    std::set<Vertex> some = vertices_where([&](const Vertex&) { return static_cast<int>(random() % 20) <= trial; });
    some.insert({1, 1, 1});
    const Mesh mesh = refined(Sample(block_with(some)).read(), 1);
    const auto places = places_on(mesh, 2, mesh.group("Some"));
    for (const auto& x : places) EXPECT_TRUE(is_spanned({x[0], x[1], x[2]}, some)) << "trial " << trial;
    const Size expected = std::ranges::count_if(lattice(4 * side + 1), [&](const Vertex& at) {
      return is_spanned({at[0] / 4.0, at[1] / 4.0, at[2] / 4.0}, some);
    });
    EXPECT_EQ(mesh.communicator().sum<Size>(std::ssize(places)), expected) << "trial " << trial;
  }
}

// Abaqus/CAE gives a set of faces as their nodes and their elements, under one name.
TEST(NodeSets, BothSidesOfAThinWallAreNotTheWall) {
  const Mesh mesh = Sample(
                        "*NODE\n1,0,0\n2,2,0\n3,2,2\n4,0,2\n5,1,0\n6,2,1\n7,1,2\n8,0,1\n"
                        "*ELEMENT,TYPE=CPS8,ELSET=A\n1,1,2,3,4,5,6,7,8\n*NSET,NSET=A\n1,5,2,3,7,4\n")
                        .read();
  EXPECT_EQ(count_parts(mesh, mesh.boundary("A")), 2);
}

TEST(NodeSets, ACurvedEdgeNeedsItsMiddleNode) {
  const auto fixed_by = [](const std::string& nodes) {
    Sample sample("*NODE\n1,0,0\n2,2,0\n3,0,2\n4,1,0\n5,1,1\n6,0,1\n*ELEMENT,TYPE=CPS6\n1,1,2,3,4,5,6\n*NSET,NSET=A\n" +
                  nodes);
    const Mesh mesh = sample.read();
    return std::pair(places_on(mesh, 2, mesh.group("A")).size(), sample.said.find("left out") != std::string::npos);
  };
  EXPECT_EQ(fixed_by("2, 5, 3"), std::pair(5UL, false));
  EXPECT_EQ(fixed_by("2, 3"), std::pair(2UL, false));
  EXPECT_EQ(fixed_by("2, 5"), std::pair(1UL, true));
}

}  // namespace kiln::testing
