// For programs that make groups of their own.
#pragma once

#include <vector>

#include "kiln/mesh/geometry.hpp"

namespace kiln {

/// The mesh with more groups, which need new names and no numbers. All ranks must list the same groups.
Mesh with_groups(const Mesh& mesh, std::vector<Group> groups);

/// For each of this rank's parts of the group, the box round its nodes.
std::vector<Bounds> bounding_boxes(const Mesh& mesh, const Group& group);

}  // namespace kiln
