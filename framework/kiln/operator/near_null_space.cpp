#include "kiln/operator/near_null_space.hpp"

#include <cmath>

#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/mesh/geometry.hpp"

namespace kiln {

// About the middle of the mesh's box, and in units of the spacing of nodes that filled it evenly.
std::vector<Vector> internal::rotation_vectors(const Space& space) {
  const Size nodes = space.nodes(), dimension = space.dimension();
  if (space.components() != dimension) {
    throw InputError("Rigid rotations need a component for each of the {} directions, and this space has {}.",
                     dimension, space.components());
  }
  const Bounds box = bounding_box(space.mesh());
  double volume_per_node = space.components() / static_cast<double>(space.global_size());
  for (int d = 0; d < dimension; ++d) volume_per_node *= box.upper[d] - box.lower[d];
  const double spacing = std::pow(volume_per_node, 1.0 / space.dimension());

  const Array<double> coordinates(space.runtime().device(), space.coordinates(), "coordinates");
  const auto set = [&](Vector& rotation, Size component, Size d, double sign) {
    const double middle = (box.lower[d] + box.upper[d]) / 2;
    for_each(
        space.runtime(), nodes,
        kernel::LeverArms{in(coordinates) + d * nodes, middle, sign * spacing, inout(rotation) + component * nodes});
  };
  std::vector<Vector> rotations;
  for (Size to = 1; to < dimension; ++to) {
    for (Size from = 0; from < to; ++from) {
      Vector& rotation = rotations.emplace_back(space.vector("rotation"));
      set(rotation, from, to, -1);
      set(rotation, to, from, 1);
    }
  }
  return rotations;
}

std::vector<std::vector<double>> rigid_rotations(const Space& space) {
  std::vector<std::vector<double>> rotations;
  for (const Vector& rotation : internal::rotation_vectors(space)) {
    rotations.emplace_back(rotation.read().begin(), rotation.read().end());
  }
  return rotations;
}

}  // namespace kiln
