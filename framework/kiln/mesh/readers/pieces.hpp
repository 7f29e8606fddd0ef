#pragma once

#include <vector>

#include "kiln/mesh/readers/element_types.hpp"

namespace kiln::internal {

/// A cell that is all or part of a file's element.
struct SubElement {
  struct WeightedNode {
    int node;
    double weight;
  };

  /// [corner], with x fastest: each lies at the centre of these corners of the whole element.
  std::vector<std::vector<int>> corners;
  /// [node], with x fastest: its place as a sum over the whole element's nodes.
  std::vector<std::vector<WeightedNode>> nodes;
};

/// The element itself; or, split, a piece at each corner that reaches to the middles of its edges, faces and inside.
/// Split neighbours match; a pyramid has no such pieces. With a degree of at least the type's order, the pieces have
/// the element's shape exactly.
std::vector<SubElement> pieces_of(const ElementType& type, bool split, int degree);

}  // namespace kiln::internal
