#include "kiln/mesh/refine.hpp"

#include <cmath>

#include "kiln/mesh/box.hpp"
#include "kiln/mesh/quality.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/mesh/files.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {

TEST(ParallelRefine, ChildrenFollowCurvedGeometryAndKeepTheirGroups) {
  const Communicator world;
  const Mesh coarse = read_gmsh(world, mesh_file("pipe")), mesh = refined(coarse);
  EXPECT_EQ(check_numbering(mesh, 2), 3933);
  EXPECT_NEAR(quality(mesh).volume, quality(coarse).volume, 1e-13);
  EXPECT_EQ(count_parts(mesh, mesh.region("steel")), 8 * count_parts(coarse, coarse.region("steel")));
  EXPECT_EQ(count_parts(mesh, mesh.boundary("all")), 4 * count_parts(coarse, coarse.boundary("all")));
  const auto wall = places_on(mesh, 1, mesh.boundary("inner wall"));
  EXPECT_EQ(world.sum<Size>(std::ssize(wall)), 9 * 5);
  for (const auto& x : wall) EXPECT_NEAR(std::hypot(x[0], x[1]), 1, 1e-9);
  expect_same_mesh(mesh, refined(read_gmsh(Communicator(MPI_COMM_SELF), mesh_file("pipe"))));
}

TEST(ParallelRefine, OneElementSpreadsOverAllRanks) {
  const Communicator world;
  for (const int dimension : {1, 2, 3}) {
    const Box box{.elements = std::vector<Size>(dimension, 1), .periodic = {true}};
    const Mesh mesh = refined(box_mesh(world, box), 2);
    EXPECT_EQ(check_numbering(mesh, 3, {1}), 12 * power(13, dimension - 1));
    EXPECT_LE(world.max(mesh.elements()), 1.05 * divide_up(power(4, dimension), world.size()));
    expect_same_mesh(mesh, refined(box_mesh(Communicator(MPI_COMM_SELF), box), 2));
  }
}

TEST(ParallelRefine, TooManyLevelsAreRefusedBeforeAnyIsMade) {
  const Mesh mesh = box_mesh(Communicator(), {.elements = {2, 2, 2}});
  EXPECT_TRUE(fails_with([&] { refined(mesh, 30); }, {"the limit is"}));
  EXPECT_TRUE(fails_with([&] { refined(mesh, -1); }, {"-1 times"}));
}

}  // namespace kiln::testing
