#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::internal {

/// What spaces of one degree on one mesh share, whatever their components.
struct Nodes {
  Runtime runtime;
  std::optional<Mesh> mesh;
  CellTypes cells;
  PerCell<Element> elements;
  Numbering numbering;
  /// Between the components of a node, in a vector.
  Size component_stride;
  /// Own nodes are numbered below this. In a space made from arrays they are offsets, which may have gaps.
  Index node_limit;

  /// Elements that touch ghosts work in a copy of their nodes, the halo layer: these owned nodes, then the ghosts.
  std::vector<Index> layer;

  const Element& largest() const { return elements[cells.largest().kind]; }
  Index element_count() const { return static_cast<Index>(std::ssize(numbering.element_nodes) / numbering.width); }
  const Element& element(Index number) const { return mesh ? elements[mesh->data().kind(number)] : largest(); }
  const Index* of_element(Index number) const { return numbering.of_element(number); }
  Index in_layer(Index node) const {
    if (node >= numbering.owned) return static_cast<Index>(layer.size()) + node - numbering.owned;
    return static_cast<Index>(std::ranges::lower_bound(layer, node) - layer.begin());
  }
  bool has_neighbours() const { return !numbering.halo.owners.empty() || !numbering.halo.readers.empty(); }
};

}  // namespace kiln::internal
