// Arithmetic on the reference element: its entities, its nodes, and how neighbours see them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln::internal {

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

/// The directions along which an entity extends, ascending.
std::vector<int> axes_of(int entity);

/// An element's vertices (0), edges (1) or faces (2), ascending.
std::vector<int> entities_of_dimension(int entity_dimension, int element_dimension);

/// Whether `part` is the entity itself or lies on its boundary.
bool in_closure(int part, int entity);

/// Which of its owner's entities an entity is, and how it is oriented against it.
class Alignment {
 public:
  static constexpr int orientations = 8, count = entity_count(3) * orientations;

  Alignment() = default;
  /// A step along the entity's first and second axis changes the owner's node number by these amounts, in any lattice.
  /// Bits 0 and 1 of the orientation say that an axis is reversed, and bit 2 that the two are exchanged.
  constexpr explicit Alignment(int entity, int first_step = 0, int second_step = 0)
      : code_(orientations * entity + (first_step < 0 ? 1 : 0) + (second_step < 0 ? 2 : 0) +
              (second_step != 0 && first_step * first_step > second_step * second_step ? 4 : 0)) {}

  int code() const { return code_; }
  int entity() const { return code_ / orientations; }
  bool operator==(const Alignment&) const = default;

 private:
  std::uint8_t code_;
};

/// The (degree + 1)^dimension nodes of an element, with x fastest.
class Lattice {
 public:
  /// Where an entity lies among its owner's nodes: its first corner, and the step along each of its axes.
  struct Frame {
    int origin = 0;
    std::array<int, 3> steps{};
  };

  Lattice(int dimension, int degree);

  int size() const { return static_cast<int>(nodes_.size()); }
  /// The entity inside which the node lies.
  int entity(int node) const { return nodes_[node].entity; }
  const Frame& frame(Alignment alignment) const { return frames_[alignment.code()]; }

  /// The same node in the numbering of the owner of its entity.
  int in_owner(int node, Alignment alignment) const {
    const auto& [origin, steps] = frame(alignment);
    const auto& along = nodes_[node].along;
    return origin + along[0] * steps[0] + along[1] * steps[1] + along[2] * steps[2];
  }

  /// The nodes inside an entity and on its boundary, ascending.
  std::vector<int> closure(int entity) const;

 private:
  struct Node {
    int entity = 0;
    std::array<int, 3> along{};  ///< Its coordinates on the entity's axes.
  };
  std::vector<Node> nodes_;
  std::array<Frame, Alignment::count> frames_;
};

}  // namespace kiln::internal
