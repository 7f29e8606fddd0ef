#pragma once

#include <span>

#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/entity_keys.hpp"

namespace kiln::internal {

/// Checks elements that have ids, nodes and groups, and finds their links and outer faces from the ids of their
/// corners: [element][corner of the largest cell], with x fastest. Collective.
Mesh connect(MeshData data, std::span<const GlobalIndex> corners, const Periodicity& periodicity);

}  // namespace kiln::internal
