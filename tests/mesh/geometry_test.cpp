#include "kiln/mesh/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "kiln/mesh/box.hpp"
#include "kiln/mesh/locate.hpp"
#include "kiln/mesh/quality.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {
namespace {

// The unit cube becomes a quarter of a pipe with radii 1 and 2.
void bend(std::span<double> x) {
  for (std::size_t at = 0; at < x.size(); at += 3) {
    const double radius = 1 + x[at], angle = std::numbers::pi / 2 * x[at + 1];
    x[at] = radius * std::cos(angle);
    x[at + 1] = radius * std::sin(angle);
  }
}

Mesh bent_box(const Communicator& comm) { return moved(box_mesh(comm, {.elements = {2, 3, 2}}), 5, bend); }

}  // namespace

TEST(ParallelGeometry, AMapMovesEveryNode) {
  const Mesh mesh = bent_box(Communicator());
  EXPECT_NEAR(quality(mesh).volume, 0.75 * std::numbers::pi, 1e-9);
  EXPECT_NEAR(quality(mesh).worst_jacobian, 1 / 1.5, 1e-5);
  const auto wall = places_on(mesh, 5, mesh.boundary("xmax"));
  EXPECT_EQ(mesh.communicator().sum<Size>(std::ssize(wall)), 16 * 11);
  for (const auto& x : wall) EXPECT_NEAR(std::hypot(x[0], x[1]), 2, 1e-14);
  EXPECT_NEAR(bounding_box(mesh).upper[1], 2, 1e-14);
  expect_same_mesh(mesh, bent_box(Communicator(MPI_COMM_SELF)));
}

TEST(ParallelGeometry, APeriodicMeshKeepsBothOfItsEnds) {
  const Mesh mesh = moved(box_mesh(Communicator(), {.elements = {4}, .periodic = {true}}), 2, [](std::span<double> xs) {
    for (double& x : xs) x += x * x;
  });
  EXPECT_NEAR(quality(mesh).volume, 2, 1e-14);
}

TEST(ParallelGeometry, AnInvertedElementIsOneErrorOnAllRanks) {
  const Mesh line = box_mesh(Communicator(), {.elements = {10}});
  const auto moving_last_vertex_to = [&](double place) {
    return [=] { moved(line, 1, [=](std::span<double> xs) { std::ranges::replace(xs, 1.0, place); }); };
  };
  EXPECT_TRUE(fails_with(moving_last_vertex_to(0.8), {"Element 9 of the box after the map is inverted", "(0.9)"}));
  EXPECT_TRUE(fails_with(moving_last_vertex_to(0.9), {"Element 9", "flat"}));
  EXPECT_TRUE(fails_with(moving_last_vertex_to(NAN), {"Element 9", "not finite"}));
}

TEST(ParallelGeometry, FingerprintsTellMeshesApartButIgnoreRounding) {
  const Communicator world;
  const Mesh mesh = box_mesh(world, {.elements = {4, 3}});
  const auto scaled = [&](double factor) {
    return fingerprint(moved(mesh, 1, [=](std::span<double> xs) {
      for (double& x : xs) x *= factor;
    }));
  };
  EXPECT_EQ(scaled(1 - 1e-15), fingerprint(mesh));
  EXPECT_NE(scaled(1.00001), fingerprint(mesh));
  EXPECT_NE(scaled(2), fingerprint(mesh));
  EXPECT_NE(fingerprint(box_mesh(world, {.elements = {3, 4}})), fingerprint(mesh));
  EXPECT_NE(fingerprint(box_mesh(world, {.elements = {4, 3}, .periodic = {true}})), fingerprint(mesh));
}

TEST(ParallelLocate, FindsRandomPointsInCurvedElements) {
  const Communicator world;
  const Mesh mesh = bent_box(world);
  std::mt19937 random(2);
  std::vector<double> points(600);
  for (double& x : points) x = std::uniform_real_distribution()(random);
  points[0] = 1;  // On the true cylinder, which the mesh only approaches.
  bend(points);
  const std::vector<Location> found = locate(mesh, points);
  int mine = 0;
  for (std::size_t p = 0; p < found.size(); ++p) {
    EXPECT_EQ(found[p].element >= 0, found[p].rank == world.rank());
    if (found[p].element < 0) continue;
    ++mine;
    const auto x = position(mesh, found[p].element, {found[p].reference.begin(), found[p].reference.end()});
    for (int d = 0; d < 3; ++d) EXPECT_NEAR(x[d], points[3 * p + d], p == 0 ? 1e-6 : 1e-13);
  }
  EXPECT_EQ(world.sum(mine), 200);
}

TEST(ParallelLocate, ASharedPointGoesToTheLowestIdAndAnOuterOneIsRefused) {
  const Communicator world;
  const Mesh mesh = box_mesh(world, {.elements = {3, 3}});
  const Location at = locate(mesh, std::vector{2.0 / 3, 2.0 / 3})[0];
  EXPECT_EQ(world.max(at.element < 0 ? -1 : mesh.element_ids()[at.element]), 4);
  EXPECT_TRUE(fails_with([&] { locate(mesh, std::vector{0.5, 1.001}); }, {"(0.5, 1.001) lies outside", "to (1, 1)"}));
  EXPECT_TRUE(fails_with([&] { locate(bent_box(world), std::vector{0.7, 0.7, 0.5}); }, {"outside"}));
}

}  // namespace kiln::testing
