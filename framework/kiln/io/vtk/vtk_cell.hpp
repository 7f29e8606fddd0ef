// VTK's Lagrange cells.
#pragma once

#include <cstdint>
#include <vector>

#include "kiln/basis/elements/cell_type.hpp"

namespace kiln::internal {

std::uint8_t vtk_type(const CellType& cell);

/// [VTK's point]: the node of the cell's lattice.
std::vector<int> vtk_order(const CellType& cell, int degree);

}  // namespace kiln::internal
