#include "kiln/mesh/groups.hpp"

#include <algorithm>
#include <limits>

#include "kiln/core/error.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/lattice.hpp"

namespace kiln {

Mesh with_groups(const Mesh& mesh, std::vector<Group> groups) {
  auto data = std::make_shared<internal::MeshData>(mesh.data());
  for (Group& group : groups) {
    if (std::ranges::count(data->groups, group.name, &Group::name) > 0) {
      throw InputError("The mesh has a group '{}', and that name is needed for another. Rename it.", group.name);
    }
    // No mesh file numbers a group so.
    group.number = std::numeric_limits<int>::min();
    data->groups.push_back(std::move(group));
  }
  return Mesh(data);
}

std::vector<Bounds> bounding_boxes(const Mesh& mesh, const Group& group) {
  const auto closures = internal::closures_of(mesh.data().cells, mesh.geometry_degree());
  std::vector<Bounds> boxes;
  boxes.reserve(group.parts.size());
  for (const auto [element, entity] : group.parts) {
    Bounds& box = boxes.emplace_back();
    for (int d = 0; d < mesh.dimension(); ++d) {
      box.lower[d] = std::numeric_limits<double>::infinity();
      box.upper[d] = -box.lower[d];
      for (const int node : closures[mesh.data().cell(element).kind][entity]) {
        const double x = mesh.nodes(element)[node * mesh.dimension() + d];
        box.lower[d] = std::min(box.lower[d], x);
        box.upper[d] = std::max(box.upper[d], x);
      }
    }
  }
  return boxes;
}

}  // namespace kiln
