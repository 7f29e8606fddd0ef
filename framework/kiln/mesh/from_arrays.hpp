#pragma once

#include <vector>

#include "kiln/mesh/mesh.hpp"

namespace kiln {

/// One rank's elements of another code's mesh. Corners and nodes run with x fastest, not round the element.
struct MeshArrays {
  int dimension = 3;
  int geometry_degree = 1;
  /// [element][corner]: any ids from 0 up, equal where elements share a vertex, across ranks too.
  std::vector<GlobalIndex> corners;
  /// [element][node][dimension], at the Gauss-Lobatto points of the geometry's degree.
  std::vector<double> nodes;
  /// The same groups on every rank, with parts of its elements as they stand here.
  std::vector<Group> groups;
};

/// Elements stay on their ranks, and get ids in the order given, rank after rank. Their order on a rank may change:
/// element_ids() tells it. Collective.
Mesh mesh_from_arrays(const Communicator& comm, const MeshArrays& arrays);

}  // namespace kiln
