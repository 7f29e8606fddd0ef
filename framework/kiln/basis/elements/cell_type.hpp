// The reference cells of a mesh: their corners, and the vertices, edges and faces between these.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln::internal {

/// A point of a reference cell, in whole steps from its first corner.
using LatticePoint = std::array<int, 3>;

/// By dimension, and then by size.
enum class CellKind : std::uint8_t { point, line, triangle, quadrilateral, tetrahedron, pyramid, prism, hexahedron };
inline constexpr int cell_kinds = 8;

/// The number of nodes of a degree that lie inside a cell, and not on its boundary.
double inner_nodes(CellKind kind, double degree);

/// Every type is a part of the unit cube, and its nodes of degree p are a part of the cube's (p + 1)^dimension, with x
/// fastest. A prism stands on a triangle, and a pyramid's apex lies above its first corner. There is one object for
/// each type, so types compare by address.
///
/// Reference coordinates are those of that unit cube, except that a product's run from -1 to 1.
struct CellType {
  /// A vertex, edge, face or the inside.
  struct Entity {
    CellKind kind;
    int dimension;
    std::vector<int> corners;  ///< Ascending.
    /// Of a face: whether the outward normal and then its own axes are right-handed.
    bool is_right_handed = false;

    /// Which of its corners lies along an axis from its first.
    int end_of_axis(int axis) const;
  };

  /// Of any kind but a point.
  static const CellType& of(CellKind kind);
  /// A line, quadrilateral or hexahedron. See ElementPart for the entities' numbers.
  static const CellType& cube(int dimension);
  /// A triangle or tetrahedron. A line is a cube.
  static const CellType& simplex(int dimension);

  bool is_simplex() const { return kind == CellKind::triangle || kind == CellKind::tetrahedron; }
  int corner_count() const { return static_cast<int>(corners.size()); }
  int entity_count() const { return static_cast<int>(entities.size()); }
  /// The vertices (0), edges (1) or faces (2), ascending.
  const std::vector<int>& entities_of_dimension(int entity_dimension) const {
    return by_dimension.at(entity_dimension);
  }
  /// Whether `part` is the entity itself or lies on its boundary.
  bool in_closure(int part, int entity) const;
  /// Whether faces of this kind differ from the base, as a prism's quadrilaterals and a pyramid's triangles do.
  bool has_as_side(CellKind face) const;

  /// The nodes of a degree, with x fastest.
  std::vector<LatticePoint> lattice(int degree) const;
  Size node_count(int degree) const;
  /// Which of those nodes lies at the corner.
  Size corner_node(int corner, int degree) const;

  /// In reference coordinates.
  std::array<double, 3> centre() const;
  /// A point of the cell that is near the given one, and the same if that is inside.
  std::array<double, 3> clamped(std::array<double, 3> at) const;

  CellKind kind;
  std::string plural;
  int dimension;
  /// Whether it is a product of lines, so that a basis can be applied one direction at a time.
  bool is_product;
  double volume;
  std::vector<LatticePoint> corners;
  std::vector<Entity> entities;
  int inside;  ///< The entity that is the inside.
  /// Those of dimension - 1. A product's are [direction][end], and a simplex's lie opposite its corners in turn.
  std::vector<int> faces;
  std::array<std::vector<int>, 4> by_dimension;
};

}  // namespace kiln::internal
