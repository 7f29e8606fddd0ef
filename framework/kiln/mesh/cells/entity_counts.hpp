// The size of a mesh that is not made: one that is refined further, or whose simplices are left whole.
#pragma once

#include <vector>

#include "kiln/basis/elements/cell_type.hpp"
#include "kiln/mesh/box.hpp"

namespace kiln::internal {

/// The numbers of a mesh's vertices, edges, faces and cells. They are doubles, since a forecast may pass any integer.
struct EntityCounts {
  /// Collective.
  static EntityCounts of(const Mesh& mesh);
  static EntityCounts of(const Box& box);

  double elements() const { return counts.back(); }
  double nodes(double degree) const;

  /// With negative `times`, those of the mesh that was refined to give this one.
  EntityCounts refined(int times) const;
  /// Those of the triangles or tetrahedra that were split to give this mesh.
  EntityCounts before_splitting() const;

  const CellType* cell;
  std::vector<double> counts;  ///< [dimension]
};

}  // namespace kiln::internal
