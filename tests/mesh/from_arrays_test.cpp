#include "kiln/mesh/from_arrays.hpp"

#include "kiln/mesh/refine.hpp"
#include "kiln/mesh/topology/lattice.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {
namespace {

// Unit cubes at the given places, dealt to the ranks in turn from the last.
struct Cubes {
  void add(const std::array<int, 3>& place, int rotation) {
    if (comm.size() - 1 - dealt++ % comm.size() != comm.rank()) return;
    for (const auto& corner : rotated_corners(rotation)) {
      GlobalIndex id = 0;
      for (int d = 0; d < 3; ++d) {
        arrays.nodes.push_back(place[d] + corner[d]);
        id = id * 100003 + (place[d] + corner[d]) * 7919 % 101;  // Large, and in no order.
      }
      arrays.corners.push_back(id);
    }
  }
  Mesh mesh() const { return mesh_from_arrays(comm, arrays); }

  Communicator comm;
  MeshArrays arrays;
  int dealt = 0;
};

}  // namespace

TEST(ParallelArrays, TwoHexahedraAreContinuousInEachOfThe24Rotations) {
  for (int rotation = 0; rotation < 24; ++rotation) {
    Cubes cubes;
    cubes.add({0, 0, 0}, rotation * 7 % 24);
    cubes.add({1, 0, 0}, rotation);
    const Mesh mesh = cubes.mesh();
    EXPECT_EQ(check_numbering(mesh, 4), 9 * 5 * 5);
    EXPECT_EQ(check_numbering(refined(mesh), 3), 13 * 7 * 7);
  }
}

TEST(ParallelArrays, ScatteredElementsAreJoinedAcrossRanks) {
  Cubes cubes;
  for (int e = 0; e < 27; ++e) cubes.add(internal::digits(e, 3), e * 11 % 24);
  cubes.add({3, 3, 3}, 5);  // It touches the others at one vertex.
  cubes.arrays.groups.push_back({"first", 1, 3, {{0, internal::inside(3)}}});
  const Mesh mesh = cubes.mesh();
  EXPECT_EQ(check_numbering(mesh, 3), 1000 + 63);
  EXPECT_EQ(count_parts(mesh, mesh.boundary("all")), 54 + 6);
  EXPECT_EQ(mesh.element_ids()[mesh.region("first").parts.at(0).element], cubes.comm.sum_before(mesh.elements()));
}

TEST(ParallelArrays, BadArraysAreOneErrorOnAllRanks) {
  const auto refuses = [](const auto& spoil, const char* phrase) {
    Cubes cubes;
    cubes.add({0, 0, 0}, 0);
    cubes.add({1, 0, 0}, 0);
    spoil(cubes);
    return fails_with([&] { cubes.mesh(); }, {phrase});
  };
  EXPECT_TRUE(refuses([](Cubes& cubes) { cubes.arrays.nodes.push_back(0); }, "8 corner ids and 24 coordinates"));
  EXPECT_TRUE(refuses([](Cubes& cubes) { cubes.add({0, 0, 0}, 3); }, "of the mesh"));
  EXPECT_TRUE(
      refuses([](Cubes& cubes) { cubes.arrays.groups.push_back({"top", 1, 2, {{0, 0}}}); }, "cannot hold entity 0"));
  EXPECT_TRUE(refuses([](Cubes& cubes) { cubes.arrays = {}; }, "at least one element"));
  if (Communicator().size() > 1) {
    EXPECT_TRUE(refuses([](Cubes& cubes) { cubes.arrays.geometry_degree += cubes.comm.rank(); }, "same on all ranks"));
  }
}

}  // namespace kiln::testing
