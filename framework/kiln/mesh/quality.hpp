#pragma once

#include "kiln/mesh/mesh.hpp"

namespace kiln {

struct MeshQuality {
  double volume = 0;
  /// The lowest ratio of an element's smallest Jacobian determinant to its largest: 1 for parallelepipeds, and 0 for an
  /// element with a flat corner.
  double worst_jacobian = 1;
  /// That element's number in its file, or else its id.
  GlobalIndex worst_element = 0;
};

/// Collective.
MeshQuality quality(const Mesh& mesh);

namespace internal {

/// Samples `points` Gauss-Lobatto points in each direction, and reports the lowest-numbered element that is inverted or
/// flat. A determinant of zero at some points passes, since meshers leave such corners. Collective.
void require_positive_jacobians(const MeshData& data, int points);

/// Points a direction at which to look for an element's worst Jacobian.
int jacobian_samples(int geometry_degree);

}  // namespace internal
}  // namespace kiln
