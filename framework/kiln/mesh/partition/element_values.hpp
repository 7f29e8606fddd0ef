// Numbers for each element that involve other ranks. Both are collective.
#pragma once

#include <span>
#include <vector>

#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {

/// [element]: the sum of the counts of all elements with a lower id, on any rank.
std::vector<Size> counts_before(const MeshData& data, std::span<const Index> counts);

/// Extends a value for each element by those of the ghosts.
void append_ghost_elements(const MeshData& data, std::vector<Size>& values);

}  // namespace kiln::internal
