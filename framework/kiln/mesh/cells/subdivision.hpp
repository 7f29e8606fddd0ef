// The ways to cut a cell into children.
#pragma once

#include <vector>

#include "kiln/basis/elements/cell_type.hpp"

namespace kiln::internal {

/// Two neighbours must cut their face alike, in any orientation in which they meet.
struct Subdivision {
  struct Child {
    const CellType* cell;
    std::vector<LatticePoint> corners;
  };

  /// Halves each edge. A tetrahedron's inner children lie round the line from the middle of edge 0-2 to that of edge
  /// 1-3, and are ordered after Bey, so that their shapes do not worsen from level to level.
  static Subdivision halves(const CellType& cell);
  /// Simplices round a cube's diagonal. Neighbours match only if their axes agree, as in a box.
  static Subdivision round_diagonal(const CellType& cube);

  const CellType* parent;
  int degree;  ///< The children's corners are the parent's nodes of this degree.
  std::vector<Child> children;
};

}  // namespace kiln::internal
