#pragma once

#include "kiln/mesh/cells/subdivision.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {

/// Cuts all elements of a type in the same way, without a search. The children's nodes lie on their parent's map. They
/// stay on its rank and in its groups. Collective.
Mesh subdivided(const MeshData& coarse, Subdivision (*way)(const CellType&));

}  // namespace kiln::internal
