// The kinds of element that mesh files hold. Every format numbers their corners alike, and their other nodes its own
// way.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/basis/elements/cell_type.hpp"

namespace kiln::internal {

struct ReferenceCell {
  CellKind kind;
  std::string plural;
  int dimension;
  /// The shape is a simplex of this dimension times lines: 3 for a tetrahedron, 2 for a prism, 1 for a hexahedron.
  /// A pyramid is no such product. It has 2, since its sides are triangles.
  int simplex_directions;
  std::vector<LatticePoint> corners;
  /// By their corners, in Gmsh's order. Only solids list faces.
  std::vector<std::vector<int>> edges, faces;

  /// What it is as a cell of a mesh, unless it is a point.
  const CellType& cell_type() const { return CellType::of(kind); }
  /// The faces of a solid, the edges of a surface or the ends of a line.
  const std::vector<std::vector<int>>& sides() const;
};

struct ElementType {
  const ReferenceCell* shape;
  int order;
  /// An incomplete element has nodes only on its edges.
  bool is_complete;
  /// On the reference element, scaled by the order. The corners come first.
  std::vector<LatticePoint> nodes;
};

struct ReferenceCells {
  ReferenceCell point, line, triangle, quadrilateral, tetrahedron, pyramid, prism, hexahedron;
};

const ReferenceCells& shapes();

/// With its nodes in Gmsh's order.
ElementType lagrange_type(const ReferenceCell& shape, int order, bool is_complete);

/// Of order 1: only the corners.
const ElementType& linear_type(const ReferenceCell& shape);

/// A type of order 2 whose nodes after the corners lie amid the corners that each word names, counting from 1 as the
/// formats' manuals do: "12 23 31" for a triangle.
ElementType quadratic_type(const ReferenceCell& shape, std::string_view middles);

/// [word][corner], counting from 0, from such words.
std::vector<std::vector<int>> corner_lists(std::string_view words);

/// The shape of a vertex, edge or face with this many corners.
const ReferenceCell& side_shape(std::size_t corners);

}  // namespace kiln::internal
