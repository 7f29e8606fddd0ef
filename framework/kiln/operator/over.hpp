#pragma once

#include <optional>
#include <string>

#include "kiln/basis/quadrature.hpp"

namespace kiln {

/// Where a QFunction acts.
struct Over {
  /// A group of elements, by name or number.
  std::string region = "all";
  /// A group of faces. If given, the QFunction acts on those of its faces that belong to the region's elements.
  std::string boundary;
  /// By default Gauss, with two points more than the highest degree. On a mesh with other cells than cubes it is exact
  /// to twice that degree, and for the volume of a curved cell.
  std::optional<Quadrature> quadrature;
};

}  // namespace kiln
