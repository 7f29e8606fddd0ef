#pragma once

#include <vector>

#include "kiln/mesh/mesh.hpp"

namespace kiln::internal {

/// The same mesh, with each of this rank's elements moved to the given rank. Collective.
Mesh redistributed(const Mesh& mesh, const std::vector<int>& destinations);

/// The same mesh, with elements passed on to neighbouring ranks if some rank has over 5% more than its share.
/// Collective.
Mesh balanced(const Mesh& mesh);

}  // namespace kiln::internal
