#pragma once

#include <map>
#include <optional>
#include <vector>

#include "kiln/mesh/cells/subdivision.hpp"
#include "kiln/mesh/mesh.hpp"
#include "kiln/mesh/topology/lattice.hpp"

namespace kiln::internal {

/// Finds the owners of the entities of one type's children. One that lies inside an entity of the parent is mapped into
/// the parent that owns that, and belongs to the lowest child there.
class ChildLinks {
 public:
  struct Owner {
    int child;
    Alignment alignment;
  };

  explicit ChildLinks(const Subdivision& subdivision);

  /// The parent's entity inside which the child's lies.
  int holder(int child, int entity) const { return holders_[child][entity]; }
  /// The alignment is the holder's, and `owners` are the links of the type that owns it.
  Owner owner(int child, int entity, Alignment alignment, const ChildLinks& owners);
  /// [parent's entity]: the children and their entities that make it up.
  std::vector<std::vector<ElementPart>> pieces() const;

 private:
  /// Of a child's entity, in the order that the alignment gives them.
  std::vector<LatticePoint> corners_of(int child, Alignment alignment) const;
  /// The node at some steps along each axis of one of the parent's entities.
  LatticePoint node_at(const LatticePoint& steps, Alignment alignment) const;

  const Subdivision* subdivision_;
  std::vector<std::vector<int>> holders_;              ///< [child][entity]
  std::map<std::vector<LatticePoint>, Owner> lowest_;  ///< By an entity's corners, in each of their orders.
  /// [owner's kind][child][entity][alignment]
  std::array<std::vector<std::optional<Owner>>, cell_kinds> known_;
};

}  // namespace kiln::internal
