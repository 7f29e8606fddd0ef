#pragma once

#include <array>
#include <vector>

#include "kiln/space/space.hpp"

namespace kiln::internal {

/// One element at a time, as the polynomial through the places of a space's nodes, on the host.
class ElementShape {
 public:
  using Direction = std::array<double, 3>;

  explicit ElementShape(const Space& space);

  /// Turns to this element. Returns its nodes' places, [node][dimension], which the caller may move.
  std::vector<double>& load(Index element);

  /// The volume at a node, for each unit of the reference element's. It is negative where the element is inside out.
  double volume_ratio(int node) const;
  /// The same for the area of a face that lies along these reference axes.
  double area_ratio(int node, const std::vector<int>& axes) const;

 private:
  Direction tangent(int node, int axis) const;

  Mesh mesh_;
  BasisTable geometry_, own_;
  std::vector<double> places_, work_;
};

}  // namespace kiln::internal
