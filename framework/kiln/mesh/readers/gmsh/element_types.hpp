// Gmsh's kinds of element, and the order of their nodes.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace kiln::internal::gmsh {

using Place = std::array<int, 3>;

struct Shape {
  std::string plural;
  int dimension;
  /// So many of the first directions form a simplex; the shape is its product with lines.
  int simplex_directions;
  std::vector<Place> corners;
  /// By their corners, in Gmsh's order. Only solids list faces.
  std::vector<std::vector<int>> edges, faces;

  bool needs_splitting() const { return simplex_directions > 1; }
};

struct ElementType {
  const Shape* shape;
  int order;
  /// An incomplete element has nodes only on its edges.
  bool is_complete;
  /// On the reference element, scaled by the order. The corners come first.
  std::vector<Place> nodes;
};

/// Null for a type that Kiln does not read.
const ElementType* element_type(int number);

/// Why Kiln does not read the type, and what to do.
std::string refusal_of(int number);

}  // namespace kiln::internal::gmsh
