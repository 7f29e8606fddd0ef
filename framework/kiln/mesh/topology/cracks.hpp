#pragma once

#include <array>
#include <vector>

#include "kiln/mesh/topology/arrange.hpp"

namespace kiln::internal {

/// The middle of an outer face that lies on another element's outer face.
struct Crack {
  std::array<double, 3> place;
  GlobalIndex first, second;  ///< The two elements' numbers in the file.
};

/// One for each such face. Faces are taken as straight between their corners.
std::vector<Crack> find_cracks(const WholeMesh& whole, const Neighbours& neighbours);

}  // namespace kiln::internal
