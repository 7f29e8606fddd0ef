// Arithmetic on the reference element: its entities, its nodes, and how neighbours see them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kiln/basis/elements/cell_types.hpp"

namespace kiln::internal {

/// Of a line, quadrilateral or hexahedron, as are the next three.
constexpr int entity_count(int dimension) { return static_cast<int>(power(3, dimension)); }

/// The entity that is the inside of an element.
constexpr int inside(int dimension) { return entity_count(dimension) / 2; }

/// The entity at the lower (0) or upper (1) end of a direction.
constexpr int face(int dimension, int direction, int end) {
  return inside(dimension) + (2 * end - 1) * entity_count(direction);
}

/// A number's digits, least significant first: the coordinates of a node or an entity.
constexpr std::array<int, 3> digits(int number, int base) {
  return {number % base, number / base % base, number / (base * base)};
}

/// Every order of a triangle's corners.
inline constexpr std::array<std::array<int, 3>, 6> triangle_orders{
    {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}};

/// The number of ways in which an element may see an entity of another.
int orientation_count(const CellType& cell, int entity);

/// Which of its owner's entities an entity is, and how it is oriented against it.
class Alignment {
 public:
  static constexpr int orientations = 8, count = entity_count(3) * orientations;

  Alignment() = default;
  /// On an edge or a quadrilateral, bits 0 and 1 of the orientation say that an axis is reversed, and bit 2 that the
  /// two are exchanged. On a triangle it counts through triangle_orders.
  constexpr Alignment(CellKind owner, int entity, int orientation = 0)
      : owner_(owner), code_(orientations * entity + orientation) {}

  /// What the owner is.
  CellKind kind() const { return owner_; }
  int code() const { return code_; }
  int entity() const { return code_ / orientations; }
  /// The corner of the owner's cell at which the entity has its corner k.
  int corner_in_owner(int k) const;
  bool operator==(const Alignment&) const = default;

 private:
  CellKind owner_;
  std::uint8_t code_;
};

/// The nodes of an element, with x fastest, and which of them each entity has.
class Lattice {
 public:
  Lattice(const CellType& cell, int degree);

  int size() const { return static_cast<int>(nodes_.size()); }
  /// The entity inside which the node lies.
  int entity(int node) const { return nodes_[node].entity; }

  /// A node's coordinates on the axes of that entity.
  const LatticePoint& along(int node) const { return nodes_[node].along; }
  /// Which node of this element, as the owner, lies there for a neighbour that sees the entity so aligned.
  int node_at(const LatticePoint& along, Alignment alignment) const {
    const auto& [origin, steps] = frames_[alignment.code()];
    return numbers_[origin + along[0] * steps[0] + along[1] * steps[1] + along[2] * steps[2]];
  }

  /// The nodes inside an entity and on its boundary, ascending.
  std::vector<int> closure(int entity) const;

 private:
  struct Node {
    int entity = 0;
    LatticePoint along{};
  };
  /// Where an entity lies in the lattice of the whole cube: its first corner, and the step along each of its axes.
  struct Frame {
    int origin = 0;
    std::array<int, 3> steps{};
  };

  const CellType* cell_;
  std::vector<Node> nodes_;
  std::vector<int> numbers_;  ///< [node of the whole cube]
  std::array<Frame, Alignment::count> frames_;
};

inline PerCell<Lattice> lattices_of(const CellTypes& cells, int degree) {
  return {cells, [&](const CellType& cell) { return Lattice(cell, degree); }};
}

/// [entity]: Lattice::closure.
PerCell<std::vector<std::vector<int>>> closures_of(const CellTypes& cells, int degree);

}  // namespace kiln::internal
