// The reference cells of a mesh: their corners, and the vertices, edges and faces between these.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln::internal {

/// A point of a reference cell, in whole steps from its first corner.
using LatticePoint = std::array<int, 3>;

/// Every type is a part of the unit cube, and its nodes of degree p are a part of the cube's (p + 1)^dimension, with x
/// fastest. There is one object for each type, so types compare by address.
struct CellType {
  /// A vertex, edge, face or the inside.
  struct Entity {
    int dimension;
    std::vector<int> corners;  ///< Ascending.

    bool is_simplex() const { return std::ssize(corners) == dimension + 1; }
    /// Which of its corners lies along an axis from its first.
    int end_of_axis(int axis) const { return is_simplex() ? 1 + axis : 1 << axis; }
    /// The number of nodes of a degree that lie inside it.
    double inner_nodes(double degree) const;
  };

  /// A line, quadrilateral or hexahedron, with coordinates in [-1, 1]. See ElementPart for the entities' numbers.
  static const CellType& cube(int dimension);
  /// A triangle or tetrahedron, whose corners are the origin and the unit vectors. A line is a cube.
  static const CellType& simplex(int dimension);

  int corner_count() const { return static_cast<int>(corners.size()); }
  int entity_count() const { return static_cast<int>(entities.size()); }
  /// The vertices (0), edges (1) or faces (2), ascending.
  std::vector<int> entities_of_dimension(int entity_dimension) const;
  /// Whether `part` is the entity itself or lies on its boundary.
  bool in_closure(int part, int entity) const;

  /// The nodes of a degree, with x fastest.
  std::vector<LatticePoint> lattice(int degree) const;
  Size node_count(int degree) const;
  /// Which of those nodes lies at the corner.
  Size corner_node(int corner, int degree) const;

  /// In reference coordinates.
  std::array<double, 3> centre() const;
  /// A point of the cell that is near the given one, and the same if that is inside.
  std::array<double, 3> clamped(std::array<double, 3> point) const;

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
};

}  // namespace kiln::internal
