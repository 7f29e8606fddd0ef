#include "kiln/mesh/box.hpp"

#include <random>

#include "kiln/mesh/quality.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {

TEST(ParallelBox, RandomBoxesAreNumberedAlikeOnAnyRanks) {
  const Communicator world, self(MPI_COMM_SELF);
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const int dimension = 1 + trial % 3, degree = 1 + static_cast<int>(random() % 3);
    Box box;
    std::vector<double> periods;
    Size nodes = 1;
    for (int d = 0; d < dimension; ++d) {
      box.elements.push_back(1 + static_cast<Size>(random() % (d == 0 ? 9 : 3)));
      box.periodic[d] = random() % 3 == 0;
      periods.push_back(box.periodic[d] ? 1 : 0);
      nodes *= box.elements[d] * degree + (box.periodic[d] ? 0 : 1);
    }
    const Mesh mesh = box_mesh(world, box);
    EXPECT_EQ(check_numbering(mesh, degree, periods), nodes);
    expect_same_mesh(mesh, box_mesh(self, box));
  }
}

TEST(ParallelBox, PeriodicCubesOfOneTwoAndThreeElementsASide) {
  for (const Size n : {1, 2, 3}) {
    const Mesh mesh = box_mesh(Communicator(), {.elements = {n, n, n}, .periodic = {true, true, true}});
    for (const int degree : {1, 4}) EXPECT_EQ(check_numbering(mesh, degree, {1, 1, 1}), power(n * degree, 3));
    EXPECT_EQ(count_parts(mesh, mesh.boundary("all")), 0);
  }
}

TEST(ParallelBox, SidesHoldTheirNodes) {
  const Communicator world;
  const Mesh mesh = box_mesh(world, {.elements = {2, 3, 4}, .lower = {-1, 0, 1}, .upper = {1, 2, 4}, .kershaw = 0.3});
  const auto places = places_on(mesh, 2, mesh.boundary("ymax"));
  for (const auto& x : places) EXPECT_DOUBLE_EQ(x[1], 2);
  EXPECT_EQ(world.sum<Size>(std::ssize(places)), 5 * 9);
  EXPECT_EQ(&mesh.boundary("4"), &mesh.group("ymax"));
  EXPECT_EQ(count_parts(mesh, mesh.boundary("all")), 2 * (6 + 8 + 12));
  EXPECT_EQ(count_parts(mesh, mesh.region("all")), 24);
  EXPECT_NEAR(quality(mesh).volume, 12, 1e-13);
}

TEST(ParallelBox, RanksGetEvenShares) {
  const Communicator world;
  const Mesh mesh = box_mesh(world, {.elements = {20, 20, 20}});
  EXPECT_LE(world.max(mesh.elements()), 1.1 * 8000 / world.size());
}

TEST(Box, KershawMovesVerticesByItsFormula) {
  const Mesh mesh = box_mesh(Communicator(), {.elements = {6, 2, 4}, .kershaw = 0.3});
  // The last vertex of the second element: (1/3, 1/2, 1/4), where the blend is 1 and R(t) = 1.7 t.
  const auto vertex = mesh.nodes(1).last(3);
  EXPECT_DOUBLE_EQ(vertex[0], 1.0 / 3);
  EXPECT_DOUBLE_EQ(vertex[1], 0.85);
  EXPECT_DOUBLE_EQ(vertex[2], 0.425);
  EXPECT_NEAR(mesh.nodes(0).last(3)[2], 0.075, 1e-15);
}

TEST(ParallelBox, BadBoxesAreRefused) {
  const Communicator world;
  const auto refuses = [&](const Box& box, const char* phrase) {
    return fails_with([&] { box_mesh(world, box); }, {phrase});
  };
  EXPECT_TRUE(refuses({}, "1, 2 or 3 counts"));
  EXPECT_TRUE(refuses({.elements = {2, 0}}, "at least 1 element in y"));
  EXPECT_TRUE(refuses({.elements = {2}, .upper = {0}}, "in x they are 0 and 0"));
  EXPECT_TRUE(refuses({.elements = {2, 2}, .kershaw = 0}, "kershaw"));
  EXPECT_TRUE(refuses({.elements = {1 << 30, 1 << 30, 1 << 30}}, "the limit is 134,217,728"));
  const Mesh mesh = box_mesh(world, {.elements = {2, 2}});
  EXPECT_TRUE(fails_with([&] { mesh.boundary("xmn"); }, {"no boundary 'xmn'", "Did you mean 'xmin'?", "ymax"}));
  EXPECT_TRUE(fails_with([&] { mesh.region("xmin"); }, {"no region 'xmin': that is a group of curves"}));
}

TEST(Box, TooManyNodesForOneRankAreRefused) {
  const Mesh mesh = box_mesh(Communicator(), {.elements = {42, 42, 42}});
  EXPECT_TRUE(fails_with([&] { internal::number_nodes(mesh, 31); }, {"2,212,245,127 nodes on one rank"}));
}

}  // namespace kiln::testing
