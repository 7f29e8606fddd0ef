#pragma once

#include <string>
#include <vector>

#include "kiln/core/log.hpp"
#include "kiln/mesh/from_arrays.hpp"
#include "kiln/mesh/topology/entity_keys.hpp"

namespace kiln::internal {

/// What a reader finds in a file, in any order. Only the groups of elements have parts; the others have patches.
/// Rows of corners and nodes are as wide as the largest cell needs.
struct WholeMesh : MeshArrays {
  /// A vertex, edge or face that belongs to a group.
  struct Patch {
    Key corners;
    int group;
  };

  Index elements() const { return static_cast<Index>(labels.size()); }
  const CellType& cell(Size element) const { return CellType::of(kinds[element]); }
  Size row_of_nodes() const { return cells.largest().node_count(geometry_degree) * dimension; }

  std::span<const GlobalIndex> corners_of(Size element) const {
    return {&corners[element * cells.largest().corner_count()], cell(element).corners.size()};
  }
  std::span<GlobalIndex> corners_of(Size element) {
    return {&corners[element * cells.largest().corner_count()], cell(element).corners.size()};
  }
  /// [node][dimension]
  std::span<const double> nodes_of(Size element) const {
    return std::span(nodes).subspan(element * row_of_nodes(), cell(element).node_count(geometry_degree) * dimension);
  }
  std::span<double> nodes_of(Size element) {
    return std::span(nodes).subspan(element * row_of_nodes(), cell(element).node_count(geometry_degree) * dimension);
  }

  CellTypes cells;
  std::vector<CellKind> kinds;      ///< [element]
  std::vector<double> unsplit;      ///< See MeshData.
  std::vector<GlobalIndex> labels;  ///< [element]: numbers in the file.
  std::vector<Patch> patches;
  Periodicity periodicity;
};

/// Orders, connects and partitions the mesh that the first rank gives; the others give an empty one. Collective.
Mesh distribute(const Communicator& comm, WholeMesh whole, const std::string& source, const Log& log);

}  // namespace kiln::internal
