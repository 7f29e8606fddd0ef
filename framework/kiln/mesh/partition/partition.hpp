#pragma once

#include <span>
#include <vector>

#include "kiln/mesh/topology/arrange.hpp"

namespace kiln::internal {

/// A part for each element: even shares with few faces between them, by METIS.
std::vector<int> partition(const Neighbours& neighbours, std::span<const int> weights, int parts);

/// What a cell counts for when a mesh is shared out: its share of the unknowns of a cube that such cells fill.
int partition_weight(const CellTypes& cells, CellKind kind);

}  // namespace kiln::internal
