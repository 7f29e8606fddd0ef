// Gmsh's kinds of element, and the order of their nodes.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace kiln::internal::gmsh {

/// A point of the reference element, in whole steps.
using LatticePoint = std::array<int, 3>;

struct ReferenceCell {
  std::string plural;
  int dimension;
  /// The shape is a simplex of this dimension times lines: 3 for a tetrahedron, 2 for a prism, 1 for a hexahedron.
  int simplex_directions;
  std::vector<LatticePoint> corners;
  /// By their corners, in Gmsh's order. Only solids list faces.
  std::vector<std::vector<int>> edges, faces;

  bool needs_splitting() const { return simplex_directions > 1; }
};

struct ElementType {
  const ReferenceCell* shape;
  int order;
  /// An incomplete element has nodes only on its edges.
  bool is_complete;
  /// On the reference element, scaled by the order. The corners come first.
  std::vector<LatticePoint> nodes;
};

/// Null for a type that Kiln does not read.
const ElementType* element_type(int number);

/// Why Kiln does not read the type, and what to do.
std::string refusal_of(int number);

}  // namespace kiln::internal::gmsh
