#include "kiln/mesh/from_arrays.hpp"

#include <algorithm>
#include <numeric>

#include "kiln/mesh/topology/connect.hpp"

namespace kiln {
namespace {

void require_same_on_all_ranks(const Communicator& comm, const MeshArrays& arrays) {
  std::string header = fmt::format("{} {}", arrays.dimension, arrays.geometry_degree);
  for (const Group& group : arrays.groups)
    header += fmt::format(" {} {} {}", group.dimension, group.number, group.name);
  std::string of_first = header;
  comm.broadcast(of_first);
  if (comm.any(header != of_first)) {
    throw InputError("The mesh's dimension, geometry degree and list of groups must be the same on all ranks.");
  }
}

void validate(const MeshArrays& arrays, const internal::MeshData& data) {
  if (arrays.corners.size() % (1 << data.dimension) != 0 || arrays.nodes.size() != data.nodes.all().size()) {
    throw InputError("An element needs {} corner ids and {} coordinates, but there are {} and {} in all.",
                     1 << data.dimension, power(data.geometry_degree + 1, data.dimension) * data.dimension,
                     arrays.corners.size(), arrays.nodes.size());
  }
  if (std::ranges::any_of(arrays.corners, [](GlobalIndex id) { return id < 0; })) {
    throw InputError("The ids of a mesh's corners must not be negative.");
  }
  for (const Group& group : arrays.groups) {
    if (group.dimension < 0 || group.dimension > data.dimension) {
      throw InputError("Group '{}' cannot have dimension {}.", group.name, group.dimension);
    }
    const std::vector<int>& entities = data.cells.largest().entities_of_dimension(group.dimension);
    for (const auto [element, entity] : group.parts) {
      if (element >= 0 && element < data.elements && std::ranges::binary_search(entities, entity)) continue;
      throw InputError("Group '{}' of dimension {} cannot hold entity {} of element {}.", group.name, group.dimension,
                       entity, element);
    }
  }
}

}  // namespace

Mesh mesh_from_arrays(const Communicator& comm, const MeshArrays& arrays) {
  require_same_on_all_ranks(comm, arrays);
  if (arrays.dimension < 1 || arrays.dimension > 3) {
    throw InputError("A mesh has 1, 2 or 3 dimensions, not {}.", arrays.dimension);
  }
  internal::MeshData data(comm, internal::CellTypes(internal::CellType::cube(arrays.dimension)), arrays.geometry_degree,
                          std::ssize(arrays.corners) >> arrays.dimension);
  comm.agree([&] { validate(arrays, data); });
  if (data.global_elements == 0) throw InputError("A mesh needs at least one element.");
  data.source = "the mesh";
  data.groups = arrays.groups;
  std::iota(data.ids.all().begin(), data.ids.all().end(), comm.sum_before(data.elements));
  std::ranges::copy(arrays.nodes, data.nodes.all().begin());
  return connect(std::move(data), arrays.corners, {});
}

}  // namespace kiln
