#pragma once

#include <string>
#include <vector>

#include "kiln/core/log.hpp"
#include "kiln/mesh/readers/file_mesh.hpp"

namespace kiln::internal {

struct NodeSet {
  std::string name;  ///< May be empty.
  int number = 0;
  std::vector<Index> nodes;  ///< Places in FileMesh::nodes.
  bool is_numbered_in_file = false;
};

/// Kiln has more unknowns than the file has nodes, so a node set must stand for more than its nodes. If they are those
/// of some outer faces, it is those faces. If not, it is every element, face, edge and vertex whose nodes are all in
/// it. A set that only repeats the nodes of a group with its name and number is left out. Elements have order 1 or 2.
void add_node_sets(FileMesh& file, std::vector<NodeSet> sets, const Log& log);

}  // namespace kiln::internal
