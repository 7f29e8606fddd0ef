// Cutting every element into children in the same way, without a search or a message.
#pragma once

#include <vector>

#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {

/// Two neighbours must cut their face alike, in any orientation in which they meet.
struct Subdivision {
  /// Halves each edge. A tetrahedron's inner children lie round the line from the middle of edge 0-2 to that of edge
  /// 1-3, and are ordered after Bey, so that their shapes do not worsen from level to level.
  static Subdivision halves(const CellType& cell);
  /// Simplices round a cube's diagonal. Neighbours match only if their axes agree, as in a box.
  static Subdivision round_diagonal(int dimension);

  const CellType* cell;  ///< Of the children.
  int degree;            ///< Their corners are the parent's nodes of this degree.
  std::vector<std::vector<LatticePoint>> children;
};

/// The children follow their parent's map, and stay on its rank and in its groups. Collective.
Mesh subdivided(const MeshData& coarse, const Subdivision& subdivision);

}  // namespace kiln::internal
