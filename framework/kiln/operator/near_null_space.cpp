#include "kiln/operator/near_null_space.hpp"

#include <cmath>

#include "kiln/mesh/geometry.hpp"

namespace kiln {
namespace {

// The coordinates, from the middle of the mesh's box and in units of the spacing of nodes that filled it evenly.
std::vector<double> in_node_spacings(const Space& space) {
  std::vector<double> coordinates = space.coordinates();
  const auto [lower, upper] = bounding_box(space.mesh());
  double volume_per_node = space.components() / static_cast<double>(space.global_size());
  for (int d = 0; d < space.dimension(); ++d) volume_per_node *= upper[d] - lower[d];
  const double spacing = std::pow(volume_per_node, 1.0 / space.dimension());
  for (Size i = 0; i < std::ssize(coordinates); ++i) {
    const Size d = i / space.nodes();
    coordinates[i] = (coordinates[i] - (lower[d] + upper[d]) / 2) / spacing;
  }
  return coordinates;
}

}  // namespace

std::vector<std::vector<double>> rigid_rotations(const Space& space) {
  const Size nodes = space.nodes(), dimension = space.dimension();
  if (space.components() != dimension) {
    throw InputError("Rigid rotations need a component for each of the {} directions, and this space has {}.",
                     dimension, space.components());
  }
  const std::vector<double> coordinates = in_node_spacings(space);
  std::vector<std::vector<double>> rotations;
  for (Size to = 1; to < dimension; ++to) {
    for (Size from = 0; from < to; ++from) {
      std::vector<double>& values = rotations.emplace_back(space.size());
      for (Size node = 0; node < nodes; ++node) {
        values[from * nodes + node] = -coordinates[to * nodes + node];
        values[to * nodes + node] = coordinates[from * nodes + node];
      }
    }
  }
  return rotations;
}

}  // namespace kiln
