// Recognising a vertex, edge or face by the ids of its corners.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "kiln/mesh/topology/key_table.hpp"
#include "kiln/mesh/topology/lattice.hpp"
#include "kiln/mesh/topology/turns.hpp"

namespace kiln::internal {

/// The ids at the corners of one of an element's entities, with its first axis fastest.
Key entity_corners(const CellType& cell, std::span<const GlobalIndex> element_corners, int entity);

/// An entity's corners in an order that every element agrees on: the lowest id first, and then the lower of the two
/// next to it.
struct CanonicalForm {
  Key key;
  /// What takes the element's order to this one: bits 0 and 1 reverse the entity's axes, and then bit 2 exchanges them.
  /// For a triangle, the entry of triangle_orders that gives each corner's place.
  int orientation;
};

CanonicalForm canonical_form(const Key& corners);

/// How an entity lies against its owner's, from the orientation of each against the canonical form.
Alignment align(int orientation, const CellType& owner, int owner_entity, int owner_orientation);

/// Whether an element lies in front of the canonical form of one of its faces, or behind it.
bool side_of_face(const CellType& cell, int face, int orientation);

/// Pairs of vertices that are the same. Each link pairs the vertices of two boundaries.
class Periodicity {
 public:
  void add(int link, GlobalIndex vertex, GlobalIndex partner);
  bool empty() const { return partners_.empty(); }

  /// The rotation takes vectors at the link's partners to those at its vertices.
  void set_rotation(int link, const Matrix3& rotation);
  bool rotates() const { return !rotations_.empty(); }
  /// What the link of an Image does to a vector on its way to the image.
  Matrix3 rotation(int link) const { return rotations_.contains(link) ? rotations_.at(link) : no_rotation; }

  struct Image {
    int link;  ///< Negative against the link's direction.
    Key corners;
  };
  /// Where each link that holds all of the corners takes them.
  std::vector<Image> images(const Key& corners) const;

  /// The lowest canonical form of the entity and of its images. Joining whole entities, not just vertices, keeps apart
  /// the edges of a mesh that is only one or two elements wide.
  CanonicalForm canonical_form(const Key& corners) const;

  /// See MeshData.
  std::string vector_refusal;

 private:
  std::unordered_map<int, Matrix3> rotations_;
  std::unordered_map<GlobalIndex, std::vector<std::pair<int, GlobalIndex>>> partners_;
};

}  // namespace kiln::internal
