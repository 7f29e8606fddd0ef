// Which turn each element sees each of its entities through.
#pragma once

#include <span>

#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/entity_keys.hpp"

namespace kiln::internal {

/// Sets the turns of a connected mesh, if a link rotates. Only the first rank has links, and then it has all the
/// elements. Collective.
void find_turns(MeshData& data, std::span<const GlobalIndex> corners, const Periodicity& periodicity);

/// Whether the nodes were moved so that the turns no longer say how linked faces lie against each other. Ends of
/// different shapes do not count in a mesh without turns, since no rotation relates them. Collective.
bool has_stale_turns(const MeshData& data);

}  // namespace kiln::internal
