#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "kiln/basis/elements/element.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::internal {

/// What spaces of one degree on one mesh share, whatever their components.
struct Nodes {
  Runtime runtime;
  std::optional<Mesh> mesh;
  Element element;
  Numbering numbering;
  /// Between the components of a node, in a vector.
  Size component_stride;
  /// Own nodes are numbered below this. In a space made from arrays they are offsets, which may have gaps.
  Index node_limit;

  /// Elements that touch ghosts work in a copy of their nodes, the halo layer: these owned nodes, then the ghosts.
  std::vector<Index> layer;

  Size per_element() const { return element.size(); }
  Index elements() const { return static_cast<Index>(std::ssize(numbering.element_nodes) / per_element()); }
  const Index* of_element(Index number) const { return numbering.element_nodes.data() + number * per_element(); }
  Index in_layer(Index node) const {
    if (node >= numbering.owned) return static_cast<Index>(layer.size()) + node - numbering.owned;
    return static_cast<Index>(std::ranges::lower_bound(layer, node) - layer.begin());
  }
  bool has_neighbours() const { return !numbering.halo.owners.empty() || !numbering.halo.readers.empty(); }
};

}  // namespace kiln::internal
