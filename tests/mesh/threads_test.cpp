// Meshes that are large enough for several threads to share their making.
#include "tests/support/threads.hpp"

#include <algorithm>
#include <random>

#include "kiln/core/text.hpp"
#include "kiln/mesh/box.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/mesh/files.hpp"

namespace kiln::testing {
namespace {

// A square of triangles, in a random order.
std::string shuffled_triangles(int side) {
  std::vector<std::string> nodes, corners, elements;
  for (int n = 0; n < (side + 1) * (side + 1); ++n) {
    nodes.push_back(fmt::format("{} {} {} 0", n + 1, n % (side + 1), n / (side + 1)));
    if (n % (side + 1) == side || n / (side + 1) == side) continue;
    corners.push_back(fmt::format("{} {} {}", n + 1, n + 2, n + side + 2));
    corners.push_back(fmt::format("{} {} {}", n + 2, n + side + 2, n + side + 3));
  }
  std::ranges::shuffle(corners, std::mt19937(3));
  elements.reserve(corners.size());
  for (const std::string& three : corners) elements.push_back(fmt::format("{} 2 2 1 1 {}", elements.size() + 1, three));
  return msh2(nodes, elements);
}

template <class Make>
void expect_same_on_any_threads(const Make& make) {
  const auto on = [&](int count) {
    const ScopedThreads threads(count);
    const Mesh mesh = make();
    return std::pair(mesh, internal::number_nodes(mesh, 2));
  };
  const auto [alone, first] = on(1);
  const auto [shared, second] = on(5);
  EXPECT_EQ(first.element_nodes, second.element_nodes);
  EXPECT_EQ(first.global_ids, second.global_ids);
  EXPECT_EQ(first.halo.shared, second.halo.shared);
  EXPECT_EQ(node_coordinates(alone, 2, first), node_coordinates(shared, 2, second));
  EXPECT_EQ(places_on(alone, 1, alone.boundary("all")), places_on(shared, 1, shared.boundary("all")));
}

TEST(ParallelThreads, ChangeNothingOfAFile) {
  Sample file(shuffled_triangles(60));
  expect_same_on_any_threads([&] { return file.read(); });
}

TEST(ParallelThreads, ChangeNothingOfABox) {
  expect_same_on_any_threads(
      [] { return box_mesh(Communicator(), {.elements = {40, 30, 30}, .periodic = {false, true}}); });
}

}  // namespace
}  // namespace kiln::testing
