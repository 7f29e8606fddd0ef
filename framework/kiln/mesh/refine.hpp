#pragma once

#include "kiln/mesh/mesh.hpp"

namespace kiln {

/// Halves every edge of every element, so many times. The children follow their parent's curved faces exactly, and
/// stay in its groups. A pyramid's are six pyramids and four tetrahedra. Ranks end up with even shares, even if there
/// were fewer elements than ranks. Collective.
Mesh refined(const Mesh& mesh, int times = 1);

}  // namespace kiln
