#pragma once

#include <span>

#include "kiln/basis/elements/element.hpp"

namespace kiln::internal {

/// Of an element's Jacobian, at some points.
struct Determinants {
  double least, most, integral;
};

/// Finds them in cells of any type, one element at a time.
class DenseDeterminants {
 public:
  /// At the points of a rule that gives the volume.
  explicit DenseDeterminants(const Element& geometry);
  /// At so many nodes along each edge, or as many as an element can have. Their mean stands for the integral.
  DenseDeterminants(const Element& geometry, int points);

  /// From [node][dimension].
  Determinants of(std::span<const double> nodes) const;

 private:
  std::vector<double> weights_;
  CellTable table_;
};

}  // namespace kiln::internal
