#pragma once

#include <array>
#include <set>
#include <vector>

#include "kiln/mesh/readers/whole_mesh.hpp"

namespace kiln::internal {

/// [element][face, as in CellType::faces]: the element across that face, or -1.
using Neighbours = std::vector<std::array<Index, 6>>;

struct Arrangement {
  Neighbours neighbours;
  Index pieces = 0;                  ///< Sets of elements that no face joins.
  std::set<GlobalIndex> inside_out;  ///< The file's numbers of the volumes that were mirrored.
};

/// Gives a mesh the memory order of a box as far as it can have it. Clockwise elements are mirrored, elements are
/// turned to agree with their neighbours' axes, and they are put in rows along x, which follow a space-filling curve.
/// In a mesh with other cells than cubes, all follow that curve one by one.
Arrangement arrange(WholeMesh& whole);

}  // namespace kiln::internal
