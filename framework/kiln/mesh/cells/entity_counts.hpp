// The size of a mesh that is not made: one that is refined further, or whose cells are left whole.
#pragma once

#include <array>
#include <vector>

#include "kiln/basis/elements/cell_types.hpp"
#include "kiln/mesh/box.hpp"

namespace kiln::internal {

/// The numbers of a mesh's vertices, edges, faces and cells. They are doubles, since a forecast may pass any integer.
struct EntityCounts {
  /// Collective.
  static EntityCounts of(const Mesh& mesh);
  static EntityCounts of(const Box& box);

  CellTypes cells() const;
  double elements() const;
  double nodes(double degree) const;

  /// With negative `times`, those of the mesh that was refined to give this one.
  EntityCounts refined(int times) const;
  /// Those of the file whose cells were split to give this mesh. See MeshData::unsplit.
  EntityCounts before_splitting(const std::vector<double>& unsplit) const;

  int dimension;
  std::array<double, cell_kinds> counts;  ///< [CellKind]
};

}  // namespace kiln::internal
