#pragma once

#include <vector>

#include "kiln/space/item_arrays.hpp"

namespace kiln::internal {

/// What each of the mesh's turns does to the components of a space that turns: [turn][row][column].
std::vector<double> turn_matrices(const Space& space);

/// Turns stored values, [component][own and ghost node], into those that elements see.
void turn_on_host(const Space& space, std::vector<double>& values);

/// Turns the values at some nodes of an array on the device, in place.
class NodeTurns {
 public:
  NodeTurns() = default;
  /// Each `node` is the place of a first component in the array.
  NodeTurns(const Space& space, const std::vector<TurnedNode>& nodes);

  /// From stored values to those that elements see.
  void apply(Precision precision, void* values, Size stride) const { run(precision, values, stride, false); }
  /// From what elements add to what is stored.
  void apply_transpose(Precision precision, void* values, Size stride) const { run(precision, values, stride, true); }

 private:
  void run(Precision precision, void* values, Size stride, bool is_transposed) const;

  std::optional<Space> space_;
  Array<Index> places_, turns_;
  Array<double> matrices_;
};

/// A node of an element's part that a rotating link joins to others, or to itself.
struct LinkedNode {
  ElementPart part;
  int node;  ///< In the element.
  GlobalIndex id;
  int turn;  ///< Through which this element sees it.
};

/// Those of this rank's share of some parts. Collective.
std::vector<LinkedNode> linked_nodes(const Space& space, const std::vector<ElementPart>& parts);

}  // namespace kiln::internal
