#pragma once

#include <array>
#include <vector>

#include "kiln/basis/elements/element.hpp"
#include "kiln/space/space.hpp"

namespace kiln::internal {

/// One element at a time, as the polynomial through the places of a space's nodes, on the host.
class ElementShape {
 public:
  using Direction = std::array<double, 3>;

  explicit ElementShape(const Space& space);

  /// Turns to this element. Returns its nodes' places, [node][dimension], which the caller may move.
  std::vector<double>& load(Index element);

  /// Its nodes, and then any more of Element::fold_samples, which lie beside the last node.
  int samples() const;
  /// The volume at one of those, for each unit of the reference element's. It is negative where the element is inside
  /// out.
  double volume_ratio(int node) const;
  /// The same for the area of one of its faces, at a node.
  double area_ratio(int node, int face) const;
  /// A node's x, which is the radius of a revolved mesh.
  double radius(int node) const { return places_[Size{node} * mesh_.dimension()]; }

 private:
  Direction tangent(int node, int axis) const;

  /// The derivatives at the nodes: along one line of a product, or of all the nodes of any other cell.
  struct Slopes {
    BasisTable on_line;
    CellTable on_cell;
  };
  static Slopes slopes_of(const Element& element);

  Mesh mesh_;
  PerCell<Resampling> geometry_;
  PerCell<Slopes> slopes_;
  const CellType* cell_ = nullptr;
  std::vector<double> places_, work_;
};

}  // namespace kiln::internal
