#pragma once

#include <vector>

#include "kiln/mesh/topology/arrange.hpp"

namespace kiln::internal {

/// A part for each element: even shares with few faces between them, by METIS.
std::vector<int> partition(const Neighbours& neighbours, int parts);

}  // namespace kiln::internal
